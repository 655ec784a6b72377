import { type Command, Option } from "commander";
import { addHealthCommands } from "../health/commands.ts";
import { action } from "../kit/action.ts";
import {
  expectOption,
  list,
  milliseconds,
  OVERRIDE_HOLDS,
  oneValue,
  repeatable,
  replaceOption,
  selecting,
  waiting,
} from "../kit/options.ts";
import { addSwitchMetadataCommands } from "../metadata/commands.ts";
import type { MaintenanceVerb } from "./maintenance.ts";

const ONE_SWITCH = "an id or a unique prefix of one, a name, a serial number or a MAC";

function filtering(command: Command): Command {
  return selecting(command)
    .option("--phase <phases>", "only those in these phases, such as Running,Failed", list)
    .option("--paused", "only paused switches")
    .option("--attention", "only those that need a person to look at them");
}

export function addExplain(parent: Command): void {
  parent
    .command("explain")
    .description("say what a switch waits for or is stopped by, and what would help")
    .argument("[switch...]", "expected ones too; with none, everything that needs attention, by cause")
    .action(action(async () => (await import("./explain.ts")).explain));
}

function addViews(switches: Command): void {
  filtering(switches.command("list").alias("ls").description("list switches"))
    .option("--wide", "add full ids, serial numbers, addresses and labels")
    .action(action(async () => (await import("./list.ts")).list));
  switches
    .command("show")
    .description("show everything about one switch")
    .argument("<switch>", ONE_SWITCH)
    .action(action(async () => (await import("./show.ts")).show));
  switches
    .command("history")
    .description("list the states that a switch has been in")
    .argument("<switch>", "as for show; a removed switch too")
    .action(action(async () => (await import("./show.ts")).history));
  addExplain(switches);
  filtering(switches.command("watch").description("list switches, and then print each change")).action(
    action(async () => (await import("./watch.ts")).watch),
  );
  selecting(switches.command("inventory").description("show what the BMCs last reported of their trays")).action(
    action(async () => (await import("./hardware.ts")).inventory),
  );
  selecting(
    switches.command("refresh").description("read versions, BMC, NVOS and slot again, and say what could not be read"),
  )
    .option("--all", "every switch of the site")
    .option("-w, --wait", "wait for the readings, as it does by default; the status is 0 only if all were made")
    .option("--no-wait", "only ask for them")
    .option("--timeout <duration>", "stop waiting after this long, with status 2 (default: 5m)", milliseconds)
    .action(action(async () => (await import("./refresh.ts")).refresh));
}

function addMaintenance(switches: Command): void {
  const add = (verb: MaintenanceVerb, description: string): Command =>
    repeatable(waiting(selecting(switches.command(verb).description(description))))
      .option("--dry-run", "show what would be done, and do nothing")
      .action(action(async () => (await import("./maintenance.ts")).maintain(verb)));
  const disruptive = (verb: MaintenanceVerb, description: string): Command =>
    add(verb, description).option(...OVERRIDE_HOLDS);
  const direct = ["--direct", "go straight to the backend, and leave the switch's state alone"] as const;
  const graceful = ["--graceful", "let the operating system shut down first"] as const;

  disruptive("power-on", "power switches on").option(...direct);
  disruptive(
    "power-off",
    "cut the power of switches; with --direct it is the emergency power-off, which waits for nothing",
  )
    .option(...graceful)
    .option(...direct)
    .option("--bmc-username <name>", "with --direct: the BMC's user, so that the vault is not needed", oneValue)
    .option("--bmc-password-file <file>", "holds that user's password; - is standard input", oneValue)
    .option("--override-identity", "with --direct, for an admin: even if the switch's identity is in doubt");
  disruptive("reset", "restart switches")
    .alias("restart")
    .option(...graceful)
    .option(...direct);
  disruptive("power-cycle", "cut and restore the power of switches; always direct");
  add("renew-certificate", "install the switches' certificates again")
    .alias("certificate")
    .option(...direct)
    .option("--domain <name>", "with --direct: the set of certificate files on the RMS host", oneValue);
}

function addFirmware(switches: Command): void {
  const firmware = switches.command("firmware").description("update and inspect firmware");
  const component = "only these of bmc, cpld, bios and nvos";
  repeatable(
    waiting(
      selecting(
        firmware.command("update").description("update switches, through their rack if the site routes updates"),
      ),
    ),
  )
    .option("--manifest <file>", "for RMS: a firmware manifest (default: the rack profile's)", oneValue)
    .addOption(new Option("--bundle <name>", "for other backends: a bundle").argParser(oneValue).conflicts("manifest"))
    .option("--component <names>", component, list)
    .option("--token-file <file>", "holds the token for the manifest's downloads; - is standard input", oneValue)
    .option("--force", "flash even a version that is already installed")
    .option("--direct", "go straight to the backend, while the switches stay Ready; --bundle always does")
    .option(...OVERRIDE_HOLDS)
    .option("--dry-run", "show from and to, and do nothing")
    .action(action(async () => (await import("./firmware-update.ts")).updateFirmware));
  selecting(firmware.command("status").description("show how each switch's last update stands")).action(
    action(async () => (await import("./hardware.ts")).firmwareStatus),
  );
  selecting(firmware.command("versions").description("list the bundles that the backend offers")).action(
    action(async () => (await import("./hardware.ts")).firmwareVersions),
  );
}

function addRecovery(switches: Command): void {
  repeatable(
    waiting(selecting(switches.command("resume").description("take stuck switches back to the step that failed"))),
  )
    .option("--all", "every stuck switch of the site")
    .option("--dry-run", "show what would be done, and do nothing")
    .action(action(async () => (await import("./resume.ts")).resume));
  selecting(switches.command("pause").description("hold back every call that would change these switches"))
    .requiredOption("--reason <text>", "why, for whoever finds them paused", oneValue)
    .addOption(replaceOption())
    .action(action(async () => (await import("./pause.ts")).pause));
  selecting(switches.command("unpause").description("let paused switches go on"))
    .option("--all", "every paused switch of the site")
    .addOption(expectOption("the pause's id"))
    .action(action(async () => (await import("./pause.ts")).unpause));
  switches
    .command("trust-bmc")
    .description("accept a BMC's new certificate, and try its logins again")
    .argument("<switch...>", "expected ones too")
    .addOption(expectOption("each doubt's id"))
    .action(action(async () => (await import("./identity.ts")).trustBmc));
  switches
    .command("trust-nvos")
    .description("forget the serial number on record from NVOS, and read it again")
    .argument("<switch...>", ONE_SWITCH)
    .addOption(expectOption("each doubt's id"))
    .action(action(async () => (await import("./identity.ts")).trustNvos));
  switches
    .command("override-identity")
    .description("let calls through to a switch whose identity is in doubt, or whose BMC cannot confirm it")
    .argument("<switch>", "an expected one too")
    .option("--reason <text>", "how you know that its addresses are right", oneValue)
    .option("--for <duration>", "how long, such as 30m; at most 24h (default: 1h)", milliseconds)
    .addOption(new Option("--lift", "end the override now").conflicts(["reason", "for"]))
    .action(action(async () => (await import("./identity.ts")).overrideIdentity));
  selecting(switches.command("delete").description("remove switch records; the hardware is left as it is"))
    .option("--force", "remove them at once, whatever is under way")
    .option("--expected", "remove them from the inventory too, so that they stay away")
    .addOption(new Option("--keep-expected", "keep them in the inventory, without asking").conflicts("expected"))
    .action(action(async () => (await import("./delete.ts")).deleteSwitches));
}

function addRetirement(switches: Command): void {
  repeatable(
    waiting(
      switches
        .command("replace")
        .description("retire a dead tray's record; bring a new one up, level it, and join it to the fabric"),
    ),
  )
    .argument("<old>", ONE_SWITCH)
    .argument("[file]", "the new tray's entry, as for import; without it, continue the switch's replacement")
    .option("--manifest <file>", "the rack's firmware manifest (default: its last, or its profile's)", oneValue)
    .option("--token-file <file>", "holds the token for the manifest's downloads; - is standard input", oneValue)
    .option("--without-manifest", "go on although no manifest has the rack's versions")
    .option("--force", "go on although the old tray answers, is the primary, is paused, or has a job running")
    .option("--dry-run", "show what would be done, and do nothing")
    .action(action(async () => (await import("./replace.ts")).replace));
  repeatable(
    waiting(selecting(switches.command("decommission").description("wipe switches, and delete their credentials"))),
  )
    .option(...OVERRIDE_HOLDS)
    .option("--dry-run", "show what would be done, and do nothing")
    .action(action(async () => (await import("./decommission.ts")).decommission));
  repeatable(
    waiting(switches.command("resolve").description("settle a step of decommissioning that cannot settle itself")),
  )
    .argument("<switch>", ONE_SWITCH)
    .option("--happened", "the reset or restart that is in doubt did happen")
    .option("--again", "send it again")
    .option("--waive", "go on without an acknowledgement that is overdue")
    .option("--early", "with --waive: even if it is not overdue yet")
    .action(action(async () => (await import("./decommission.ts")).resolve));
}

export function addSwitchCommands(program: Command): void {
  const switches = program.command("switch").alias("sw").description("inspect, maintain and recover switches");
  addViews(switches.commandsGroup("Inspect:"));
  addHealthCommands(switches.commandsGroup("Health:"), "switch", selecting);
  addMaintenance(switches.commandsGroup("Maintain:"));
  addFirmware(switches);
  addSwitchMetadataCommands(switches.commandsGroup("Name and label:"));
  addRecovery(switches.commandsGroup("Recover:"));
  addRetirement(switches.commandsGroup("Retire:"));
}
