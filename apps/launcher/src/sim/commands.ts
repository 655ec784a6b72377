import { action } from "@signalbox/cli/kit/action";
import { Argument, type Command, Option } from "commander";
import { wholeNumber } from "../arguments.ts";
import type * as actions from "./actions.ts";
import type * as health from "./health.ts";

function run(name: keyof typeof actions): (this: Command) => Promise<void> {
  return action<object>(async () => (await import("./actions.ts"))[name]);
}

function runHealth(name: Exclude<keyof typeof health, "describeHealth">): (this: Command) => Promise<void> {
  return action<object>(async () => (await import("./health.ts"))[name]);
}

function addHealthCommands(sim: Command): void {
  const about = (name: string, description: string): Command =>
    sim.command(name).description(description).argument("<switch>");
  const aboutDetectors = (name: string, description: string, unnamed: string): Command =>
    about(name, description)
      .option("--detector <name>", `LEAKAGE-1 to LEAKAGE-6 (default: ${unnamed})`)
      .addOption(new Option("--seen-by <side>", "only this side sees it").choices(["bmc", "nvue"]));
  about("heat", "make a switch overheat, or cool down")
    .addArgument(new Argument("<level>").choices(["normal", "warning", "critical", "fatal", "out-of-range"]))
    .option("--sensor <id>", "a temperature sensor (default: the first ASIC's, or all for normal)")
    .action(runHealth("setHeat"));
  aboutDetectors("leak", "wet a leak detector", "the first").action(runHealth("leak"));
  aboutDetectors("dry", "dry the leak detectors", "all").action(runHealth("dry"));
  aboutDetectors("detectors", "break the leak detectors, or mend them", "all")
    .addArgument(new Argument("<mode>").choices(["working", "disabled", "unreadable", "absent"]))
    .action(runHealth("setDetectors"));
  about("ports-down", "take NVLink ports down")
    .argument("<count>", "0 brings them all up", wholeNumber(0, 1_000_000))
    .action(runHealth("setPortsDown"));
  about("power", "cut or restore a switch's power behind Signalbox's back")
    .addArgument(new Argument("<state>").choices(["on", "off"]))
    .action(runHealth("setPower"));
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
    .command("move")
    .description("put a tray in another rack or slot, as a technician would; the inventory is not told")
    .argument("<switch>")
    .option("--rack <rack>", "the rack that it goes to")
    .requiredOption("--slot <n>", "its slot there", wholeNumber(0, 1_000))
    .option("--tray <n>", "its place among the rack's switch trays", wholeNumber(0, 1_000))
    .action(run("move"));
  sim
    .command("wipe")
    .description("return a tray's NVOS to its factory state and login, behind Signalbox's back")
    .argument("<switch>")
    .action(run("wipe"));
  sim
    .command("swap")
    .description("put a factory-fresh tray in a switch's place, and print the new tray's inventory file")
    .argument("<switch>")
    .action(action<object>(async () => (await import("./swap.ts")).swap));
  addHealthCommands(sim);
  sim
    .command("show")
    .description("show a simulated switch, and count what has really been done to it")
    .argument("<switch>")
    .action(run("show"));
}
