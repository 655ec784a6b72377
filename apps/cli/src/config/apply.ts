import type { ResourceChange } from "@signalbox/proto/api";
import { note, print, printJson } from "../kit/output.ts";
import type { Session } from "../kit/session.ts";
import { longDeadline, printChanges, switchesText } from "./describe.ts";
import { readResources, refuseProblems } from "./files.ts";

/** Status 1 already means an error, so a difference gets a status of its own. */
const EXIT_DIFFERS = 2;

async function send({ options, api }: Session<{ file: string[] }>, dryRun: boolean): Promise<ResourceChange[]> {
  const documents = await readResources(options.file);
  const { changes, problems } = await (await api()).config.applyResources({ documents, dryRun }, longDeadline());
  refuseProblems(documents, problems);
  return changes;
}

export async function apply(session: Session<{ file: string[] }>): Promise<void> {
  printChanges(session.options.json, await send(session, false));
}

function diffLines({ kind, name, action, switches, fields }: ResourceChange): string[] {
  return [
    `${kind}/${name} would be ${action}: ${switchesText(switches)}`,
    ...fields.flatMap(({ path, beforeJson, afterJson }) => [
      ...(beforeJson ? [`- ${path}: ${beforeJson}`] : []),
      ...(afterJson ? [`+ ${path}: ${afterJson}`] : []),
    ]),
  ];
}

export async function diff(session: Session<{ file: string[]; exitCode?: boolean }>): Promise<void> {
  const { json, exitCode } = session.options;
  const changes = (await send(session, true)).filter(({ action }) => action !== "unchanged");
  if (json) printJson(changes);
  else if (changes.length === 0) note("Nothing would change.");
  else print(changes.flatMap(diffLines));
  if (exitCode && changes.length > 0) process.exitCode = EXIT_DIFFERS;
}
