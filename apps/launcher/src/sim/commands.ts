import { action } from "@signalbox/cli/kit/action";
import type { Command } from "commander";
import { wholeNumber } from "../arguments.ts";
import type * as actions from "./actions.ts";

function run(name: keyof typeof actions): (this: Command) => Promise<void> {
  return action<object>(async () => (await import("./actions.ts"))[name]);
}

export function addSimCommands(program: Command): void {
  const sim = program
    .command("sim")
    .description("break and inspect the simulated hardware")
    .option("--simulator <address>", "the control address of `serve simulator` (default: the demo's)");
  sim.command("kinds").description("list the faults that can be injected").action(run("listKinds"));
  sim
    .command("inject")
    .description("make something go wrong, until it is cleared")
    .argument("<fault>", "as `sim kinds` lists them")
    .argument("[switch]", "only this switch")
    .option("--job <kind>", "only jobs of this kind, such as certificate")
    .option("--call <name>", "only this call, such as GetJobStatus")
    .option("--times <n>", "strike only this often", wholeNumber(1, 1_000_000))
    .option("--message <text>", "what a failed job says")
    .action(run("inject"));
  sim
    .command("faults")
    .alias("list")
    .description("list the injected faults, and how often each has struck")
    .action(run("listFaults"));
  sim
    .command("clear")
    .description("remove faults, and release the jobs and calls that they hold")
    .argument("[fault]", "only this kind")
    .argument("[switch]", "only those injected for this switch")
    .action(run("clear"));
  sim
    .command("job-time")
    .description("set how long jobs take from now on")
    .argument("<duration>", "such as 0.5s, 30s or 5m")
    .option("--job <kind>", "only jobs of this kind, such as certificate")
    .action(run("setJobTime"));
  sim.command("restart-rms").description("restart RMS, which forgets every job").action(run("restartRms"));
  sim
    .command("show")
    .description("show a simulated switch, and count what has really been done to it")
    .argument("<switch>")
    .action(run("show"));
}
