import { type ApplyResourcesRequest, type ApplyResourcesResponse, Expected } from "@signalbox/proto/api";
import { CliError } from "../kit/errors.ts";
import type { WaitingOptions } from "../kit/options.ts";
import { note } from "../kit/output.ts";
import { confirm } from "../kit/prompt.ts";
import { unlessRepeated } from "../kit/repeating.ts";
import type { Session } from "../kit/session.ts";
import { withManifests } from "../policy/manifests.ts";
import { changeLines, longDeadline, printChanges, titleOf, totalOf } from "./describe.ts";
import { readResources, refuseProblems, type Source } from "./files.ts";
import { awaitReady } from "./wait.ts";

const MAX_LEFT_SHOWN = 3;

export interface ApplyOptions {
  file: string[];
  set?: string;
  prune?: boolean;
  allowUnmatched?: boolean;
}

export async function send(
  { options, api }: Session<ApplyOptions>,
  documents: Source[],
  how: Pick<ApplyResourcesRequest, "dryRun" | "withReceipts" | "expected">,
): Promise<ApplyResourcesResponse> {
  const { set: applySet, prune, allowUnmatched } = options;
  if (prune && applySet === undefined) throw new CliError("--prune needs --set, which says whose resources may go");
  const request = { documents, applySet, prune, allowUnmatched, ...how };
  const response = await (await api()).config.applyResources(request, longDeadline());
  refuseProblems(documents, response.problems);
  return response;
}

export function noteSelectorsLeft({ selectorsLeft }: ApplyResourcesResponse): void {
  const lines = selectorsLeft
    .slice(0, MAX_LEFT_SHOWN)
    .map(
      (one) =>
        `${titleOf(one)} stays live. If a new selector replaces it, run: signalbox delete --origin ${one.declarationId}`,
    );
  note(selectorsLeft.length > lines.length ? [...lines, "So do others. See: signalbox get --declared"] : lines);
}

async function confirmPruning(session: Session<ApplyOptions>, documents: Source[]): Promise<Expected> {
  const { changes, declarationChanges, deletionId } = await send(session, documents, { dryRun: true });
  const isDeleted = ({ action }: { action: string }): boolean => action === "deleted";
  const pruned = { changes: changes.filter(isDeleted), declarationChanges: declarationChanges.filter(isDeleted) };
  const lines = changeLines(pruned, "would be ");
  note(lines);
  if (lines.length > 0) await confirm(session.options, `delete ${totalOf(pruned)}`);
  return Expected.create({ deletionId });
}

export async function apply(session: Session<ApplyOptions & WaitingOptions & { dryRun?: boolean }>): Promise<void> {
  const { yes, file, prune, wait, timeout, dryRun = false } = session.options;
  const documents = await withManifests(await readResources(file));
  const expected = prune && !dryRun && !yes ? await unlessRepeated(confirmPruning(session, documents)) : undefined;
  const response = await send(session, documents, { dryRun, withReceipts: wait, expected });
  printChanges(session.options, response, dryRun ? "would be " : "");
  noteSelectorsLeft(response);
  if (response.changes.some(({ fields }) => fields.some(({ path }) => path === "origin")))
    note("Some resources are taken from a selector. If it stays, `signalbox get --declared` shows them as its gaps.");
  if (wait && !dryRun) await awaitReady(await session.api(), response, timeout);
}
