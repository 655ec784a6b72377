import { type Command, InvalidArgumentError } from "commander";
import { action } from "../kit/action.ts";
import { limitOption, oneValue, repeatable, waiting } from "../kit/options.ts";
import { selectingRacks, upgrading } from "../rack/commands.ts";

function atLeastOne(text: string): number {
  if (!/^[1-9]\d{0,4}$/.test(text)) throw new InvalidArgumentError("It must be a whole number from 1 to 99999.");
  return Number(text);
}

const TOKEN_FILE = [
  "--token-file <file>",
  "holds the token for the manifest's downloads; - is standard input",
] as const;

/** The options that say how a rollout goes through its racks. A rollback takes its limits from the first rollout. */
function pacing(command: Command, limit?: number): Command {
  return command
    .option("--waves <sizes>", "go in waves and check each, such as 1,10%,rest", oneValue)
    .option("--soak <duration>", "how long a wave runs before it is checked (default with --waves: 5m)", oneValue)
    .option("--window <hours>", 'start racks only then, such as "Mon-Fri 22:00-04:00 Europe/Berlin"', oneValue)
    .option("--max-concurrent <n>", "racks in maintenance at once", atLeastOne, limit)
    .option("--max-failures <n>", "start no more racks once this many have failed", atLeastOne, limit)
    .option("--skip-unavailable", "leave out racks that cannot take part now, rather than refuse");
}

export function addRolloutCommands(program: Command): void {
  const rollouts = program.command("rollout").description("upgrade many racks, a few at a time");
  const one = (name: string, description: string): Command =>
    rollouts.command(name).description(description).argument("<rollout>", "its id");
  const start = upgrading(selectingRacks(rollouts.command("start").description("start a rollout")));
  pacing(start.option("--all", "every rack of the site"), 1).action(
    action(async () => (await import("./start.ts")).start),
  );
  waiting(rollouts.command("status").description("show how a rollout stands, rack by rack"))
    .argument("[rollout]", "its id; the newest by default")
    .action(action(async () => (await import("./rollouts.ts")).status));
  rollouts
    .command("list")
    .alias("ls")
    .description("list rollouts, newest first")
    .addOption(limitOption())
    .action(action(async () => (await import("./rollouts.ts")).list));
  waiting(one("cancel", "start no more racks; those under way finish")).action(
    action(async () => (await import("./rollouts.ts")).cancel),
  );
  one("pause", "start no more racks until it is resumed")
    .option("--reason <text>", "why, for whoever finds it paused", oneValue)
    .action(action(async () => (await import("./rollouts.ts")).pause));
  repeatable(waiting(one("resume", "go on over the racks that are left, after a pause or a stop")))
    .option("--retry-failed", "update the racks that failed again too")
    .option("--expect <id>", "only if its halt_id is still this one, as --json shows it", oneValue)
    .option(...TOKEN_FILE, oneValue)
    .action(action(async () => (await import("./rollouts.ts")).resume));
  pacing(repeatable(waiting(one("rollback", "take its racks back to the manifests that they had before"))))
    .option(
      "--manifest <file>",
      "for racks whose earlier manifest is not known; or sha256:DIGEST for a stored one",
      oneValue,
    )
    .option(...TOKEN_FILE, oneValue)
    .option("--dry-run", "show what would be done, and do nothing")
    .action(action(async () => (await import("./start.ts")).rollback));
}
