import { type ReadFile, readInventory } from "@signalbox/inventory";
import { ChangeKind, type ImportInventoryRequest, type InventoryChange } from "@signalbox/proto/api";
import { CliError } from "../kit/errors.ts";
import { fileName, readText } from "../kit/files.ts";
import type { WaitingOptions } from "../kit/options.ts";
import { note, print, printJson, table } from "../kit/output.ts";
import type { Session } from "../kit/session.ts";
import { count, enumWords } from "../kit/text.ts";
import {
  adoptionLines,
  awaitAdoptions,
  readAdoptions,
  refusalLines,
  requireAdoption,
  surveyWarnings,
} from "./adoption.ts";

/** A whole site's passwords are encrypted and stored within the one call. */
export const IMPORT_DEADLINE_MS = 10 * 60_000;
const MAX_WARNINGS = 20;

export const readFile: ReadFile = async (path, maxBytes) => ({
  name: fileName(path),
  text: await readText(path, maxBytes),
});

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

export function noteWarnings(warnings: string[]): void {
  note(warnings.slice(0, MAX_WARNINGS).map((warning) => `warning: ${warning}`));
  if (warnings.length > MAX_WARNINGS) note(`warning: and ${warnings.length - MAX_WARNINGS} more`);
}

export interface ImportOptions extends WaitingOptions {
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
  const { dryRun = false, adopt = false, bringUp = false, wait, json } = options;
  if (wait && !adopt) throw new CliError("--wait needs --adopt; to follow a bring-up, use: signalbox switch watch");
  const client = await api();
  if (adopt) await requireAdoption(client);
  const { racks, switches, survey, ...reply } = await client.inventory.importInventory(
    { ...entries, dryRun, adopt, bringUp, survey: dryRun && !adopt },
    { deadline: Date.now() + IMPORT_DEADLINE_MS },
  );
  const warnings = [...reply.warnings.map(({ origin, message }) => `${origin}: ${message}`), ...ofSource];
  noteWarnings(warnings);
  if (!json)
    print([...(dryRun ? changeTable(racks, switches) : []), ...summary("rack", racks), ...summary("switch", switches)]);
  if (survey) note(surveyWarnings(survey));

  const keys = { bmcMacs: switches.map(({ key }) => key), rackIds: racks.map(({ key }) => key) };
  const adoptions = wait ? await awaitAdoptions(client, keys, options.timeout) : undefined;
  if (adopt && !wait) {
    const known = switches.flatMap(({ key, kind }) => (kind === ChangeKind.ADDED ? [] : key));
    note(refusalLines((await readAdoptions(client, "switches", known)).filter(({ code }) => code === "tooLate")));
  }
  if (json)
    return printJson({
      dryRun,
      racks,
      switches,
      warnings: reply.warnings,
      ...(survey && { survey }),
      ...(adoptions && { adoptions }),
    });
  if (adoptions) print(["", ...adoptionLines(adoptions)]);
  if (dryRun) print("This was a dry run: nothing has changed.");
  else if (adopt && !wait) print("They are being adopted. The same command with --wait says what has come of it.");
}

export async function importFiles(session: Session<ImportOptions>): Promise<void> {
  await importEntries(session, await readInventory(session.args, readFile));
}
