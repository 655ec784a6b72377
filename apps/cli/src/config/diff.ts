import type { ResourceChange } from "@signalbox/proto/api";
import { note, print, printJson } from "../kit/output.ts";
import type { Session } from "../kit/session.ts";
import { withManifests } from "../policy/manifests.ts";
import { type ApplyOptions, send } from "./apply.ts";
import { fieldLines, switchesText, titleOf } from "./describe.ts";
import { readResources } from "./files.ts";

/** Status 1 already means an error, so a difference gets a status of its own. */
const EXIT_DIFFERS = 2;

function diffLines(change: ResourceChange): string[] {
  const { action, switches, fields } = change;
  const where = switches.length > 0 ? `: ${switchesText(switches)}` : "";
  return [`${titleOf(change)} would be ${action}${where}`, ...fieldLines(fields)];
}

export async function diff(session: Session<ApplyOptions & { exitCode?: boolean }>): Promise<void> {
  const { json, exitCode, file } = session.options;
  const planned = await send(session, await withManifests(await readResources(file)), { dryRun: true });
  const changes = [...planned.changes, ...planned.declarationChanges].filter(({ action }) => action !== "unchanged");
  if (json) printJson(changes);
  else if (changes.length === 0) note("Nothing would change.");
  else print(changes.flatMap(diffLines));
  if (exitCode && changes.length > 0) process.exitCode = EXIT_DIFFERS;
}
