import { type ReadFile, readInventory } from "@signalbox/inventory";
import { ChangeKind, type ImportInventoryRequest, type InventoryChange } from "@signalbox/proto/api";
import { fileName, readText } from "../kit/files.ts";
import { note, print, printJson, table } from "../kit/output.ts";
import type { Session } from "../kit/session.ts";
import { count, enumWords } from "../kit/text.ts";

/** A whole site's passwords are encrypted and stored within the one call. */
const IMPORT_DEADLINE_MS = 10 * 60_000;
const MAX_WARNINGS = 20;

const readFile: ReadFile = async (path, maxBytes) => ({ name: fileName(path), text: await readText(path, maxBytes) });

const kindWord = (kind: ChangeKind): string => enumWords(kind, "CHANGE_KIND_");

function summary(noun: string, changes: InventoryChange[]): string[] {
  const byKind = Map.groupBy(changes, ({ kind }) => kind);
  const parts = [ChangeKind.ADDED, ChangeKind.UPDATED, ChangeKind.UNCHANGED].map(
    (kind) => `${byKind.get(kind)?.length ?? 0} ${kindWord(kind)}`,
  );
  return changes.length > 0 ? [`${count(changes.length, noun)}: ${parts.join(", ")}`] : [];
}

function changeTable(racks: InventoryChange[], switches: InventoryChange[]): string[] {
  const rows = [
    ...racks.map((change) => ({ what: "rack", ...change })),
    ...switches.map((change) => ({ what: "switch", ...change })),
  ].filter(({ kind }) => kind !== ChangeKind.UNCHANGED);
  if (rows.length === 0) return [];
  const lines = table(rows, {
    KIND: ({ what }) => what,
    KEY: ({ key }) => key,
    CHANGE: ({ kind }) => kindWord(kind),
    FIELDS: ({ fields }) => fields.join(","),
  });
  return [...lines, ""];
}

export interface ImportOptions {
  dryRun?: boolean;
  adopt?: boolean;
  bringUp?: boolean;
}

/** From files, or from any other source. */
export interface Entries extends Pick<ImportInventoryRequest, "racks" | "switches"> {
  warnings: ReadonlySet<string>;
}

/** Sends the entries as one change, and prints what came of it. */
export async function importEntries(
  { options, api }: Session<ImportOptions>,
  { warnings: ofSource, ...entries }: Entries,
): Promise<void> {
  const { dryRun = false, adopt = false, bringUp = false, json } = options;
  const { racks, switches, ...reply } = await (await api()).inventory.importInventory(
    { ...entries, dryRun, adopt, bringUp },
    { deadline: Date.now() + IMPORT_DEADLINE_MS },
  );
  const warnings = [...reply.warnings.map(({ origin, message }) => `${origin}: ${message}`), ...ofSource];
  note(warnings.slice(0, MAX_WARNINGS).map((warning) => `warning: ${warning}`));
  if (warnings.length > MAX_WARNINGS) note(`warning: and ${warnings.length - MAX_WARNINGS} more`);
  if (json) return printJson({ dryRun, racks, switches, warnings: reply.warnings });
  if (dryRun) print(changeTable(racks, switches));
  print([...summary("rack", racks), ...summary("switch", switches)]);
  if (dryRun) print("This was a dry run: nothing has changed.");
}

export async function importFiles(session: Session<ImportOptions>): Promise<void> {
  await importEntries(session, await readInventory(session.args, readFile));
}
