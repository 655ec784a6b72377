import { type Command, InvalidArgumentError } from "commander";
import { action } from "../kit/action.ts";
import { timeoutOption } from "../kit/options.ts";

function limit(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError("It must be a whole number.");
  return Number(text);
}

export function addOperationCommands(program: Command): void {
  const operation = program.command("operation").alias("op").description("follow and cancel accepted requests");
  operation
    .command("list")
    .alias("ls")
    .description("list operations, newest first")
    .argument("[switch]", "only this switch's")
    .option("--open", "only those that have not ended")
    .option("--limit <n>", "at most this many; 0 is all", limit, 100)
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
}
