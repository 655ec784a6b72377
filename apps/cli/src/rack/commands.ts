import { type Command, Option } from "commander";
import { addHealthCommands } from "../health/commands.ts";
import { action } from "../kit/action.ts";
import { expectOption, list, OVERRIDE_HOLDS, oneValue, repeatable, replaceOption, waiting } from "../kit/options.ts";
import { addRackMetadataCommands } from "../metadata/commands.ts";
import { addHoldCommands } from "./hold-commands.ts";

const DRY_RUN = ["--dry-run", "show what would be done, and do nothing"] as const;

/** The options that choose racks. */
export function selectingRacks(command: Command): Command {
  return command
    .argument("[rack...]", "their ids")
    .option("-l, --selector <labels>", "only those whose labels match: key=value, key!=value, key or !key", list)
    .option("--state <states>", "only those in these top-level states, such as ready,error", list);
}

/** The options that say what an upgrade does. */
export function upgrading(command: Command): Command {
  return repeatable(waiting(command))
    .option(
      "--manifest <file>",
      "a firmware manifest, or sha256:DIGEST for a stored one (default: the rack profile's)",
      oneValue,
    )
    .option("--activity <names>", "only these of firmware, nvos and fabric (default: all)", list)
    .option("--component <names>", "only this firmware: bmc, cpld or bios", list)
    .option("--token-file <file>", "holds the token for the manifest's downloads; - is standard input", oneValue)
    .option("--nvos-first", "update NVOS before the firmware, which is safer when both are new")
    .option("--force", "flash even a version that is already installed")
    .option(...DRY_RUN);
}

export function addRackCommands(program: Command): void {
  const racks = program.command("rack").description("inspect and upgrade racks, and configure their fabric");
  const one = (name: string, description: string): Command =>
    racks.command(name).description(description).argument("<rack>", "its id");

  selectingRacks(racks.command("list").alias("ls").description("list racks"))
    .option("--attention", "only those that need a person to look at them")
    .action(action(async () => (await import("./views.ts")).list));
  one("show", "show a rack, its switches and its last cycle").action(
    action(async () => (await import("./views.ts")).show),
  );
  one("history", "list the states that a rack has been in").action(
    action(async () => (await import("./views.ts")).history),
  );
  one("explain", "say what a rack waits for or is stopped by, and what would help").action(
    action(async () => (await import("./views.ts")).explain),
  );
  addHealthCommands(racks, "rack", selectingRacks);

  upgrading(one("upgrade", "update firmware and NVOS, then configure the fabric"))
    .option("--switch <switch>", "update only these switches; the fabric still takes all", list)
    .option(...OVERRIDE_HOLDS)
    .action(action(async () => (await import("./maintenance.ts")).upgrade));
  repeatable(waiting(one("configure-fabric", "install certificates, and have RMS configure the NVLink fabric")))
    .option(...OVERRIDE_HOLDS)
    .option(...DRY_RUN)
    .action(action(async () => (await import("./maintenance.ts")).configureFabric));
  addRackMetadataCommands(racks);
  addHoldCommands(racks);
  one("pause", "stop a rack at its step; its switches are not paused with it, and `rack hold` protects a job")
    .requiredOption("--reason <text>", "why, for whoever finds it paused", oneValue)
    .addOption(replaceOption())
    .action(action(async () => (await import("./pause.ts")).pause));
  one("unpause", "let a paused rack go on")
    .addOption(expectOption("the pause's id"))
    .action(action(async () => (await import("./pause.ts")).unpause));
  one("terminate", "end a rack's maintenance, and release its switches")
    .addOption(expectOption("the id of the cycle's operation"))
    .action(action(async () => (await import("./maintenance.ts")).terminate));
  repeatable(waiting(one("decommission", "wipe all of a rack's switches, and delete their credentials")))
    .option(...OVERRIDE_HOLDS)
    .option(...DRY_RUN)
    .action(action(async () => (await import("./retirement.ts")).decommission));
  one("delete", "remove a rack's record; its switches stay")
    .option("--force", "remove it at once, without its controller")
    .addOption(
      new Option("--expected", "remove it from the inventory too; no switch or hold may name it").conflicts("force"),
    )
    .addOption(
      new Option("--with-switches", "as --expected, with the records of a retired rack's switches")
        .implies({ expected: true })
        .conflicts("force"),
    )
    .action(action(async () => (await import("./maintenance.ts")).deleteRack));
}
