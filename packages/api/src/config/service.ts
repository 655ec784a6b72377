import type { ConfigServiceService, ResourceChange } from "@signalbox/proto/api";
import type { RpcHandlers } from "@signalbox/proto/grpc";
import { inTransaction, later, lockDeclarations, nowMicros, type Queryable } from "@signalbox/store";
import { noteTargets } from "../audit/notes.ts";
import type { ApiContext } from "../context.ts";
import { pinManifests } from "../policies/manifests.ts";
import { invalid } from "../refusals.ts";
import { requesterOf } from "../requester.ts";
import { recordAnswer } from "../requests/work.ts";
import { checkedReason } from "../switches/pause.ts";
import { applyDocuments } from "./apply.ts";
import { type Changes, declarationChanges, groupChanges, NO_CHANGES } from "./changes.ts";
import { compareDocuments } from "./compare.ts";
import { checkedDeletion, deletions, namedBy, remove, withKeptResources } from "./delete.ts";
import { readDocuments } from "./documents.ts";
import { selected } from "./filter.ts";
import { listDeclarations, listResources } from "./lists.ts";
import { setPause } from "./pause.ts";
import { listDriftRepairs } from "./repairs.ts";
import { listUnready } from "./unready.ts";

type Told<Result> = Omit<Result, "changes"> & { changes: ResourceChange[]; declarationChanges: ResourceChange[] };

export function configHandlers(context: ApiContext): RpcHandlers<typeof ConfigServiceService> {
  const { db, log } = context;

  /** Makes one change in turn with all others, and audits it. */
  async function change<Result extends { changes: Changes }>(
    { requester, dryRun = false }: { requester: string; dryRun?: boolean },
    work: (tx: Queryable, author: { by: string; now: Date }) => Promise<Result>,
  ): Promise<Told<Result>> {
    const isDone = ({ action }: { action: string }): boolean => !dryRun && action !== "unchanged";
    const { told, done } = await inTransaction(db, async (tx) => {
      if (!dryRun) await lockDeclarations(tx);
      const result = await work(tx, { by: requester, now: later(await nowMicros(tx), 0) });
      const { resources, declarations } = result.changes;
      const told = {
        ...result,
        changes: groupChanges(resources),
        declarationChanges: declarationChanges(result.changes),
      };
      if (resources.some(isDone) || declarations.some(isDone)) await recordAnswer(tx, told);
      return { told, done: resources.filter(isDone) };
    });
    noteTargets({ switches: done.map(({ owner }) => owner.bmcMac) });
    for (const [what, group] of Map.groupBy(done, ({ action, kind }) => `${action} resources of the kind ${kind}`))
      log.info({ audit: true, requester, resources: group.length }, what);
    const byWhat = Map.groupBy(
      told.declarationChanges.filter(isDone),
      ({ action, kind }) => `${action} declarations of the kind ${kind}`,
    );
    for (const [what, group] of byWhat) log.info({ audit: true, requester, declarations: group.length }, what);
    return told;
  }

  return {
    async applyResources(request, call) {
      // A download may take long, so it is done before the lock is taken.
      const { documents, problems } = await pinManifests(db, request.documents);
      if (problems.length > 0)
        return { changes: [], declarationChanges: [], receipts: [], selectorsLeft: [], problems };
      return change({ requester: requesterOf(call), dryRun: request.dryRun }, async (tx, author) => ({
        ...(await applyDocuments(tx, context, { ...request, documents }, author)),
        appliedAt: author.now,
      }));
    },

    listResources: (request) => listResources(db, request),
    listDeclarations: (request) => listDeclarations(db, request),
    listDriftRepairs: (request) => listDriftRepairs(db, request),
    compareResources: (request, call) => compareDocuments(context, request, () => call.cancelled),
    listUnready: async (request) => ({ unready: await listUnready(db, request) }),

    async deleteResources({ filter, documents, dryRun, expected }, call) {
      if (filter && documents.length > 0) throw invalid("filter", "cannot be given together with documents");
      const wants =
        documents.length > 0 && (await readDocuments(db, documents, { allowUnmatched: true, skipSpecs: "all" }));
      return change({ requester: requesterOf(call), dryRun }, async (tx, { by, now }) => {
        if (wants && wants.problems.length > 0) return { changes: NO_CHANGES, problems: wants.problems };
        const gone = await withKeptResources(tx, wants ? await namedBy(tx, wants) : await selected(tx, filter));
        const deletionId = checkedDeletion(gone, expected);
        if (!dryRun) await remove(tx, gone, by, now);
        return { changes: deletions(gone), problems: [], deletionId: dryRun ? deletionId : undefined };
      });
    },

    pauseResources: async ({ filter, reason, expected }, call) =>
      change({ requester: requesterOf(call) }, async (tx, author) => {
        const pause = { ...author, reason: checkedReason(reason) };
        return setPause(tx, await selected(tx, filter), pause, expected);
      }),
    unpauseResources: async ({ filter, expected }, call) =>
      change({ requester: requesterOf(call) }, async (tx, author) => ({
        changes: (await setPause(tx, await selected(tx, filter), author, expected)).changes,
      })),
  };
}
