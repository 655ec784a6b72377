import type { Command } from "commander";
import { action } from "../kit/action.ts";
import { limitOption, milliseconds, oneValue } from "../kit/options.ts";

export function addAuditCommand(program: Command): void {
  program
    .command("audit")
    .description("list who asked for which change, and the result, newest first")
    .argument("[text]", "only entries that mention this, such as a method or a reason")
    .option(
      "--switch <switch>",
      "all that was done to this switch, by any route, even if it has been removed",
      oneValue,
    )
    .option("--rack <rack>", "all that was done to this rack or to its switches", oneValue)
    .option("--by <requester>", "only this person's or program's", oneValue)
    .option("--since <duration>", "only those this recent, such as 12h", milliseconds)
    .addOption(limitOption())
    .action(action(async () => (await import("./audit.ts")).audit));
}
