import type { Command } from "commander";
import { action } from "../kit/action.ts";
import { list, selecting } from "../kit/options.ts";
import type * as edits from "./edits.ts";

const DRY_RUN = ["--dry-run", "show what would be done, and do nothing"] as const;

function run(name: keyof typeof edits): (this: Command) => Promise<void> {
  return action<edits.EditOptions>(async () => (await import("./edits.ts"))[name]);
}

/** A value may hold commas, so each label has an option of its own. */
const repeated = (text: string, earlier: string[] = []): string[] => [...earlier, text];

function labelling(command: Command): Command {
  return command
    .option("--set <key=value>", "give them this label; may be repeated", repeated)
    .option("--remove <keys>", "take these labels off", list)
    .option(...DRY_RUN);
}

function addTextEdits(parent: Command, kind: "switch" | "rack", which: string): void {
  const [rename, describe] =
    kind === "switch" ? (["renameSwitch", "describeSwitch"] as const) : (["renameRack", "describeRack"] as const);
  parent
    .command("rename")
    .description(`give a ${kind} another name; the inventory stays as it is`)
    .argument(`<${kind}>`, which)
    .argument("<name>", "from 2 to 256 ASCII characters")
    .option(...DRY_RUN)
    .action(run(rename));
  parent
    .command("describe")
    .description(`set a ${kind}'s description`)
    .argument(`<${kind}>`, which)
    .argument("<text>", '"" removes it')
    .option(...DRY_RUN)
    .action(run(describe));
}

export function addSwitchMetadataCommands(switches: Command): void {
  addTextEdits(switches, "switch", "an id or a unique prefix of one, a name, a serial number or a MAC");
  labelling(selecting(switches.command("label").description("set or remove labels of switches"))).action(
    run("labelSwitches"),
  );
}

export function addRackMetadataCommands(racks: Command): void {
  addTextEdits(racks, "rack", "its id");
  labelling(
    racks.command("label").description("set or remove labels of racks").argument("<rack...>", "their ids"),
  ).action(run("labelRacks"));
}
