import { type Command, Option } from "commander";
import { action } from "../kit/action.ts";
import { oneValue, timeoutOption } from "../kit/options.ts";

export function addInventoryCommands(program: Command): void {
  program
    .command("import")
    .description("add or update expected switches and racks, all or nothing")
    .argument("<file...>", "JSON or CSV; - is standard input")
    .option("--dry-run", "show what would change, and change nothing")
    .option("--adopt", "they are in service: take them over with reads alone")
    .addOption(new Option("--bring-up", "withdraw an earlier --adopt").conflicts("adopt"))
    .addOption(
      new Option("-w, --wait", "wait for an adoption; the status is 0 only if all were adopted").conflicts("dryRun"),
    )
    .addOption(timeoutOption().implies({ wait: true }).conflicts("dryRun"))
    .action(action(async () => (await import("./import.ts")).importFiles));

  const expected = program.command("expected").description("see and remove the switches that the inventory names");
  expected
    .command("list")
    .alias("ls")
    .description("list expected switches, and why any has not appeared")
    .option("--missing", "only those that have not appeared")
    .option("--rack <rack>", "only those in this rack", oneValue)
    .action(action(async () => (await import("./expected.ts")).listExpected));
  expected
    .command("delete")
    .description("remove expected switches that have no switch record, with their logins")
    .argument("<expected...>", "a BMC MAC, a name or a serial number")
    .action(action(async () => (await import("./expected.ts")).deleteExpected));
}
