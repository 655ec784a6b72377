import { EXIT_FAILED } from "./kit/errors.ts";
import { note } from "./kit/output.ts";
import { buildProgram } from "./program.ts";

try {
  await buildProgram().parseAsync();
} catch (error) {
  note(`error: ${error instanceof Error ? error.message : error}`);
  process.exitCode = EXIT_FAILED;
}
