import { type Command, Option } from "commander";
import { action } from "../kit/action.ts";
import { list, oneValue, timeoutOption } from "../kit/options.ts";

export function addInventoryCommands(program: Command): void {
  program
    .command("import")
    .description("add or update expected switches and racks, all or nothing")
    .argument("[file...]", "JSON or CSV; - is standard input")
    .option("--dry-run", "show what would change, and change nothing")
    .option("--adopt", "they are in service: take them over with reads alone")
    .addOption(new Option("--bring-up", "they are not in service, whatever an earlier --adopt said").conflicts("adopt"))
    .addOption(
      new Option("-w, --wait", "wait for an adoption; the status is 0 only if all were adopted").conflicts("dryRun"),
    )
    .addOption(timeoutOption().implies({ wait: true }).conflicts("dryRun"))
    .option("--from-nico", "adopt what NICo's database has, in place of files; NICO_DATABASE_URL holds its URL")
    .option("--nico-url-file <file>", "with --from-nico: read that URL from this file", oneValue)
    .option("--rack <racks>", "with --from-nico: these racks; may be repeated", list)
    .addOption(new Option("--all", "with --from-nico: every rack, and the switches that are in none").conflicts("rack"))
    .option("--logins <file>", "with --from-nico: an inventory file with the logins that work now", oneValue)
    .option("--again", "with --from-nico: also what was taken over before, and removed since")
    .action(action(async () => (await import("./sources.ts")).importFromSource));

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
