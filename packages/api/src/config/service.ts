import { cannot, effectiveServices, formatMicros, type Pause, resourceConditions } from "@signalbox/model";
import { whyPaused } from "@signalbox/paused";
import type {
  ConfigServiceService,
  Resource,
  ResourceChange,
  ResourceFilter,
  ResourceProblem,
} from "@signalbox/proto/api";
import type { RpcHandlers } from "@signalbox/proto/grpc";
import { KIND_NAMES, KINDS } from "@signalbox/resources";
import { deleteResources, inTransaction, later, nowMicros, type Queryable, type ResourceView } from "@signalbox/store";
import { noteTargets } from "../audit/notes.ts";
import type { ApiContext } from "../context.ts";
import { readText } from "../fields.ts";
import { pageOf, pageSize, readPageToken } from "../paging.ts";
import { invalid, notFound } from "../refusals.ts";
import { requesterOf } from "../requester.ts";
import {
  createResources,
  editResources,
  findResources,
  lockDeclarations,
  matchOwnerNames,
  type ResourceCriteria,
} from "../storage/resources.ts";
import { conditionMessage } from "../switches/messages.ts";
import { checkedReason } from "../switches/pause.ts";
import { chosen, parseLabelSelector } from "../switches/selection.ts";
import { groupChanges, type SingleChange } from "./changes.ts";
import { MAX_PROBLEMS, readDocuments, type WantedResource, whyNoOwner } from "./documents.ts";
import { conflicts, identity, planApply } from "./plan.ts";

const MAX_NAME_BYTES = 1024;

/** The pause is judged afresh, since a held resource is not woken when one cause gives way to another. */
function resourceMessage(view: ResourceView): Resource {
  const { kind, name, bmcMac, owner, generation, changedBy, changedAt, pause } = view;
  return {
    kind,
    name,
    switchId: view.device?.id ?? "",
    switchName: owner.name,
    bmcMac,
    rackId: owner.rackId ?? "",
    specJson: JSON.stringify(view.spec),
    generation,
    changedBy,
    changedAt,
    pause: pause ? { ...pause, at: new Date(pause.at) } : undefined,
    status: {
      appliedGeneration: view.appliedGeneration,
      conditions: resourceConditions(view, whyPaused(view), view.now).map(conditionMessage),
      checkedAt: view.checkedAt ?? undefined,
      detailsJson: JSON.stringify(view.details ?? {}),
    },
  };
}

async function criteriaOf(db: Queryable, filter: ResourceFilter | undefined): Promise<ResourceCriteria> {
  if (!filter) return {};
  const names = filter.switches.map((name) => readText("filter.switches", name, MAX_NAME_BYTES));
  if (names.some((name) => name.trim() === "")) throw invalid("filter.switches", "has an empty name");
  const matches = await matchOwnerNames(db, names);
  for (const [index, bmcMacs] of matches.entries()) {
    const problem = whyNoOwner(names[index] ?? "", bmcMacs);
    if (problem) throw bmcMacs.length === 0 ? notFound(problem) : invalid("filter.switches", problem);
  }
  const labels = parseLabelSelector(filter.labelSelector);
  return {
    bmcMacs: names.length > 0 ? matches.flat() : undefined,
    rackId: readText("filter.rack_id", filter.rackId, MAX_NAME_BYTES) || undefined,
    labels: labels.length > 0 ? labels : undefined,
    kind: chosen("filter.kind", filter.kind ? [filter.kind] : [], KIND_NAMES)?.[0],
    name: readText("filter.name", filter.name, MAX_NAME_BYTES) || undefined,
    notReady: filter.notReady || undefined,
  };
}

/** An empty filter selects every resource, so a change must set some part of it. */
async function selected(db: Queryable, filter: ResourceFilter | undefined): Promise<ResourceView[]> {
  const criteria = await criteriaOf(db, filter);
  if (Object.values(criteria).every((part) => part === undefined))
    throw invalid("filter", "must name a kind, a name, switches, a rack or labels");
  return findResources(db, criteria);
}

function storedBeside(db: Queryable, wanted: WantedResource[]): Promise<ResourceView[]> {
  return findResources(db, { bmcMacs: [...new Set(wanted.map(({ owner }) => owner.bmcMac))] });
}

export function configHandlers({ db, log, settings, hardware }: ApiContext): RpcHandlers<typeof ConfigServiceService> {
  const bindsNvue = effectiveServices(settings.switch_state_controller.switch_mtls_services).includes("nvue_api");
  const noCertificates =
    cannot(hardware.devices?.backend.name, "certificate") ??
    (bindsNvue ? undefined : "switch_mtls_services leaves out nvue_api");

  function unsupported(wanted: WantedResource[]): ResourceProblem[] {
    if (!noCertificates) return [];
    const documents = new Set(wanted.filter(({ kind }) => KINDS[kind].needsCertificates).map((one) => one.document));
    const message = `cannot work at this site: ${noCertificates}`;
    return [...documents].map((document) => ({ document, path: ["kind"], message }));
  }

  /** Makes one change in turn with all others, and audits it. */
  async function change(
    { requester, dryRun = false }: { requester: string; dryRun?: boolean },
    work: (tx: Queryable) => Promise<SingleChange[]>,
  ): Promise<ResourceChange[]> {
    const changes = await inTransaction(db, async (tx) => {
      if (!dryRun) await lockDeclarations(tx);
      return work(tx);
    });
    const done = dryRun ? [] : changes.filter(({ action }) => action !== "unchanged");
    noteTargets({ switches: done.map(({ owner }) => owner.bmcMac) });
    for (const [what, group] of Map.groupBy(done, ({ action, kind }) => `${action} resources of the kind ${kind}`))
      log.info({ audit: true, requester, resources: group.length }, what);
    return groupChanges(changes);
  }

  function setPause(filter: ResourceFilter | undefined, requester: string, reason?: string): Promise<ResourceChange[]> {
    return change({ requester }, async (tx) => {
      const views = await selected(tx, filter);
      const now = formatMicros(await nowMicros(tx));
      const isChanged = ({ pause }: ResourceView): boolean => reason !== undefined || pause !== null;
      const pauseOf = ({ pause }: ResourceView): Pause | null =>
        reason === undefined ? null : { by: requester, reason, at: pause?.at ?? now };
      await editResources(
        tx,
        views.filter(isChanged).map((view) => ({ id: view.id, pause: pauseOf(view), isAnnotated: false })),
      );
      const action = reason === undefined ? "unpaused" : "paused";
      return views.map((view) => ({ ...view, action: isChanged(view) ? action : "unchanged" }));
    });
  }

  return {
    async applyResources({ documents, dryRun }, call) {
      const requester = requesterOf(call);
      const { wanted, problems: faults } = await readDocuments(db, documents);
      let problems = [...faults, ...unsupported(wanted)].slice(0, MAX_PROBLEMS);
      if (problems.length > 0) return { changes: [], problems };
      const changes = await change({ requester, dryRun }, async (tx) => {
        const stored = await storedBeside(tx, wanted);
        problems = conflicts(wanted, stored);
        if (problems.length > 0) return [];
        const { changes, create, edit } = planApply(wanted, stored, requester, later(await nowMicros(tx), 0));
        if (dryRun) return changes;
        await createResources(tx, create);
        await editResources(tx, edit);
        return changes;
      });
      return { changes, problems };
    },

    async listResources(request) {
      const size = pageSize(request.pageSize);
      const after = readPageToken(request.pageToken, (key) => /^[\w:]+ \w+ [\w.-]+$/.test(key))?.split(" ");
      const criteria = { ...(await criteriaOf(db, request.filter)), after: after as ResourceCriteria["after"] };
      const views = await findResources(db, criteria, size + 1);
      const { page, nextPageToken } = pageOf(views, size, (view) => identity(view.bmcMac, view));
      return { resources: page.map(resourceMessage), nextPageToken };
    },

    async deleteResources({ filter, documents, dryRun }, call) {
      if (filter && documents.length > 0) throw invalid("filter", "cannot be given together with documents");
      const read = documents.length > 0 ? await readDocuments(db, documents) : undefined;
      if (read?.problems.length) return { changes: [], problems: read.problems };
      const named = new Set(read?.wanted.map((one) => identity(one.owner.bmcMac, one)));
      const changes = await change({ requester: requesterOf(call), dryRun }, async (tx) => {
        const views = read
          ? (await storedBeside(tx, read.wanted)).filter((view) => named.has(identity(view.bmcMac, view)))
          : await selected(tx, filter);
        if (!dryRun) await deleteResources(tx, { ids: views.map(({ id }) => id) });
        return views.map((view) => ({ ...view, action: "deleted" }));
      });
      return { changes, problems: [] };
    },

    pauseResources: async ({ filter, reason }, call) => ({
      changes: await setPause(filter, requesterOf(call), checkedReason(reason)),
    }),
    unpauseResources: async ({ filter }, call) => ({ changes: await setPause(filter, requesterOf(call)) }),
  };
}
