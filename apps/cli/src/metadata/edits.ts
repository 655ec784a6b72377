// Each command sends only what it changes, and the API applies that to the record as it is then.
import { rpcFailure } from "@signalbox/client";
import { type EditedMetadata, MetadataEdit } from "@signalbox/proto/api";
import { forEachObject } from "../kit/each.ts";
import { CliError } from "../kit/errors.ts";
import type { SelectionOptions } from "../kit/options.ts";
import { note, print, printJson } from "../kit/output.ts";
import { NO_MATCH, narrowFilterOf } from "../kit/selection.ts";
import type { Session } from "../kit/session.ts";
import { naturalOrder } from "../kit/text.ts";

export interface EditOptions extends SelectionOptions {
  set?: string[];
  remove?: string[];
  dryRun?: boolean;
}

type EditSession = Session<EditOptions>;

function labelEdit({ set = [], remove = [] }: EditOptions): Partial<MetadataEdit> {
  if (set.length + remove.length === 0) throw new CliError("say what to change, with --set KEY=VALUE or --remove KEY");
  const labels = new Map<string, string>();
  for (const label of set) {
    const [, key, value = ""] = /^\s*([^=,!]*[^=,!\s])\s*=(.*)$/s.exec(label) ?? [];
    if (!key) throw new CliError(`--set: ${JSON.stringify(label)} is not KEY=VALUE, with no comma or ! in the key`);
    if (labels.has(key)) throw new CliError(`--set: the label ${key} is given twice`);
    labels.set(key, value.trim());
  }
  return { setLabels: Object.fromEntries(labels), removeLabels: remove };
}

/** `title` is what the user knows the object by. */
function resultLine(title: string, edit: Partial<MetadataEdit>, after: EditedMetadata, dryRun = false): string {
  const labels = Object.entries(after.labels).map(([key, value]) => `${key}=${value}`);
  let what = labels.length > 0 ? `the labels ${labels.sort().join(", ")}` : "no labels";
  if (edit.name !== undefined) what = `the name ${after.name}`;
  if (edit.description !== undefined)
    what = after.description ? `the description "${after.description}"` : "no description";
  const verb = after.changed ? (dryRun ? "would have" : "now has") : "already has";
  return `${title} ${verb} ${what}`;
}

async function editSwitches({ options, api }: EditSession, args: string[], edit: Partial<MetadataEdit>): Promise<void> {
  const { json, dryRun = false } = options;
  const request = { filter: narrowFilterOf({ args, options }), edit: MetadataEdit.create(edit), dryRun };
  const { switches } = await (await api()).metadata.editSwitchMetadata(request);
  if (switches.length === 0) throw new CliError(NO_MATCH);
  const compare = naturalOrder();
  switches.sort((a, b) => compare(a.name, b.name));
  const titleOf = ({ name }: EditedMetadata): string => (edit.name === undefined ? name : (args[0] ?? name));
  if (json) printJson(switches);
  else print(switches.map((one) => resultLine(titleOf(one), edit, one, dryRun)));
}

async function editRacks({ options, api }: EditSession, ids: string[], edit: Partial<MetadataEdit>): Promise<void> {
  const { dryRun = false } = options;
  const client = await api();
  const racks = [...new Set(ids)].map((name) => ({ name }));
  await forEachObject(options, racks, async ({ name: rackId }) => {
    const { rack } = await client.metadata.editRackMetadata({ rackId, edit: MetadataEdit.create(edit), dryRun });
    return { data: rack as EditedMetadata, text: resultLine(rackId, edit, rack as EditedMetadata, dryRun) };
  });
}

export async function renameSwitch(session: EditSession): Promise<void> {
  const [which = "", name = ""] = session.args;
  await editSwitches(session, [which], { name });
  if (session.options.dryRun) return;
  await (await session.api()).switches.getSwitch({ switch: name }).catch((error: unknown) => {
    if (rpcFailure(error)?.code === "INVALID_ARGUMENT")
      note(`warning: another switch also goes by ${name}, so commands need an id, a serial number or a MAC for each`);
  });
}

export function describeSwitch(session: EditSession): Promise<void> {
  return editSwitches(session, session.args.slice(0, 1), { description: session.args[1] });
}

export async function labelSwitches(session: EditSession): Promise<void> {
  await editSwitches(session, session.args, labelEdit(session.options));
}

export function renameRack(session: EditSession): Promise<void> {
  return editRacks(session, session.args.slice(0, 1), { name: session.args[1] });
}

export function describeRack(session: EditSession): Promise<void> {
  return editRacks(session, session.args.slice(0, 1), { description: session.args[1] });
}

export async function labelRacks(session: EditSession): Promise<void> {
  await editRacks(session, session.args, labelEdit(session.options));
}
