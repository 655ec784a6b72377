import type { ResourceChange, ResourceComparison } from "@signalbox/proto/api";
import { note, print, printJson } from "../kit/output.ts";
import type { Session } from "../kit/session.ts";
import { withManifests } from "../policy/manifests.ts";
import { type ApplyOptions, noteSelectorsLeft, send } from "./apply.ts";
import { entriesOf, fieldLines, longDeadline, switchesText, titleOf } from "./describe.ts";
import { readResources, refuseProblems } from "./files.ts";

/** Status 1 already means an error, so a difference gets a status of its own. */
const EXIT_DIFFERS = 2;

function diffLines(change: ResourceChange): string[] {
  const { action, switches, fields } = change;
  const where = switches.length > 0 ? `: ${switchesText(switches)}` : "";
  return [`${titleOf(change)} would be ${action}${where}`, ...fieldLines(fields)];
}

function comparisonLines(one: ResourceComparison): string[] {
  const { result, switches, fields, reason, message } = one;
  if (result === "differs") return [`${titleOf(one)} differs: ${switchesText(switches)}`, ...fieldLines(fields)];
  return result === "unknown"
    ? [`${titleOf(one)} is unknown: ${switchesText(switches)}`, `? ${reason}: ${message}`]
    : [];
}

type DiffSession = Session<ApplyOptions & { exitCode?: boolean; live?: boolean; timeout?: number }>;

/** Returns whether all is known to be the same. */
async function diffLive({ options, api }: DiffSession): Promise<boolean> {
  const { json, file, timeout, allowUnmatched = false } = options;
  const documents = await readResources(file);
  const timeoutMs = timeout === undefined ? 0 : Math.min(Math.max(1, Math.ceil(timeout)), 2 ** 31);
  const { comparisons, problems } = await (await api()).config.compareResources(
    { documents, timeoutMs, allowUnmatched },
    longDeadline(),
  );
  refuseProblems(documents, problems);
  const having = (result: string): ResourceComparison[] => comparisons.filter((one) => one.result === result);
  const [same, differs, unknown] = ["same", "differs", "unknown"].map(
    (result) => having(result).flatMap(({ switches }) => switches).length,
  );
  if (json) printJson(comparisons);
  else print(comparisons.flatMap(comparisonLines));
  note([
    ...having("skipped").map((one) => `${titleOf(one)} is not compared. See: signalbox get ${one.kind} ${one.name}`),
    `Resources: ${same} the same, ${differs} different, ${unknown} unknown.`,
  ]);
  return differs === 0 && unknown === 0;
}

async function diffStored(session: DiffSession): Promise<boolean> {
  const planned = await send(session, await withManifests(await readResources(session.options.file)), { dryRun: true });
  const changes = entriesOf(planned, session.options).filter(({ action }) => action !== "unchanged");
  const listed = new Set(changes);
  const unlisted = planned.declarationChanges.filter((one) => one.action !== "unchanged" && !listed.has(one));
  if (session.options.json) printJson(changes);
  else if (changes.length === 0) note(unlisted.length > 0 ? "No resource would change." : "Nothing would change.");
  else print(changes.flatMap(diffLines));
  note(unlisted.map((one) => `The selector of ${titleOf(one)} would be ${one.action}.`));
  noteSelectorsLeft(planned);
  return changes.length === 0;
}

export async function diff(session: DiffSession): Promise<void> {
  const isSame = await (session.options.live ? diffLive : diffStored)(session);
  if (session.options.exitCode && !isSame) process.exitCode = EXIT_DIFFERS;
}
