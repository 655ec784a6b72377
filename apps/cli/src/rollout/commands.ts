import { type Command, InvalidArgumentError } from "commander";
import { action } from "../kit/action.ts";
import { limitOption, waiting } from "../kit/options.ts";
import { selectingRacks, upgrading } from "../rack/commands.ts";

function atLeastOne(text: string): number {
  if (!/^[1-9]\d{0,4}$/.test(text)) throw new InvalidArgumentError("It must be a whole number from 1 to 99999.");
  return Number(text);
}

export function addRolloutCommands(program: Command): void {
  const rollouts = program.command("rollout").description("upgrade many racks, a few at a time");
  upgrading(selectingRacks(rollouts.command("start").description("start a rollout")))
    .option("--all", "every rack of the site")
    .option("--max-concurrent <n>", "racks in maintenance at once", atLeastOne, 1)
    .option("--max-failures <n>", "start no more racks once this many have failed", atLeastOne, 1)
    .option("--skip-unavailable", "leave out racks that cannot take part now, rather than refuse")
    .action(action(async () => (await import("./rollouts.ts")).start));
  waiting(rollouts.command("status").description("show how a rollout stands, rack by rack"))
    .argument("[rollout]", "its id; the newest by default")
    .action(action(async () => (await import("./rollouts.ts")).status));
  rollouts
    .command("list")
    .alias("ls")
    .description("list rollouts, newest first")
    .addOption(limitOption())
    .action(action(async () => (await import("./rollouts.ts")).list));
  waiting(rollouts.command("cancel").description("start no more racks; those under way finish"))
    .argument("<rollout>", "its id")
    .action(action(async () => (await import("./rollouts.ts")).cancel));
}
