import type { Command } from "commander";
import { action } from "../kit/action.ts";
import { limitOption, oneValue, timeoutOption } from "../kit/options.ts";

export function addOperationCommands(program: Command): void {
  const operation = program
    .command("operation")
    .alias("op")
    .description("follow, cancel and abandon accepted requests");
  operation
    .command("list")
    .alias("ls")
    .description("list operations, newest first")
    .argument("[switch]", "only this switch's")
    .option("--rack <rack>", "only this rack's own", oneValue)
    .option("--open", "only those that have not ended")
    .addOption(limitOption())
    .action(action(async () => (await import("./operations.ts")).list));
  operation
    .command("show")
    .description("show one operation")
    .argument("<operation>", "its id")
    .action(action(async () => (await import("./operations.ts")).show));
  operation
    .command("wait")
    .description("wait for operations; the status is 0 only if all succeeded")
    .argument("<operation...>", "their ids")
    .addOption(timeoutOption())
    .action(action(async () => (await import("./operations.ts")).wait));
  operation
    .command("cancel")
    .description("withdraw operations that have not reached their switch")
    .argument("<operation...>", "their ids")
    .action(action(async () => (await import("./operations.ts")).cancel));
  operation
    .command("abandon")
    .description("give up a job that never ends, or whose outcome is unknown, and free its switch")
    .argument("<operation>", "its id")
    .requiredOption("--reason <text>", "why, for the operation's result and the audit record", oneValue)
    .action(action(async () => (await import("./operations.ts")).abandon));
}
