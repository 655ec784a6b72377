import type { Command } from "commander";
import { action } from "../kit/action.ts";
import { milliseconds, oneValue } from "../kit/options.ts";

const HOLDER = ["--holder <name>", "the workload, such as a job's id", oneValue] as const;
const DRY_RUN = ["--dry-run", "show what would be done, and do nothing"] as const;

export function addHoldCommands(racks: Command): void {
  racks
    .command("hold")
    .description("keep disruptive work off racks that a workload needs; all of them or none, and again to renew")
    .argument("<rack...>", "their ids")
    .requiredOption(...HOLDER)
    .requiredOption("--reason <text>", "why, for whoever is refused", oneValue)
    .option("--for <duration>", "end by itself after this long, such as 12h (default: until released)", milliseconds)
    .option("--before-import", "even if the inventory has no switch in such a rack yet")
    .option("--unless-draining", "refuse a new hold on a rack that maintenance is waiting for")
    .option(...DRY_RUN)
    .action(action(async () => (await import("./holds.ts")).hold));
  racks
    .command("release")
    .description("end a workload's holds")
    .argument("[rack...]", "their ids")
    .requiredOption(...HOLDER)
    .option("--all", "on every rack that it holds")
    .option(...DRY_RUN)
    .action(action(async () => (await import("./holds.ts")).release));
  racks
    .command("holds")
    .description("list holds, and the maintenance that waits for them")
    .argument("[rack...]", "only these")
    .action(action(async () => (await import("./holds.ts")).list));
}
