import { EXIT_FAILED } from "@signalbox/cli/kit/errors";
import { note } from "@signalbox/cli/kit/output";
import { buildProgram } from "./program.ts";

try {
  await buildProgram().parseAsync();
} catch (error) {
  note(`error: ${error instanceof Error ? error.message : error}`);
  process.exitCode = EXIT_FAILED;
}
