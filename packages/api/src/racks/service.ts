import { attentionOf, describePlan, RACK_STATE_TAGS, rackStateLabel, versionTime } from "@signalbox/model";
import type { Explanation, ListRacksRequest, Operation, RackFilter, RackServiceService } from "@signalbox/proto/api";
import type { RpcHandlers } from "@signalbox/proto/grpc";
import {
  findOperations,
  type OperationQuery,
  type Queryable,
  type RackView,
  readExpectedRackFacts,
  readHolds,
  readRacks,
} from "@signalbox/store";
import type { ApiContext } from "../context.ts";
import { readRackId } from "../fields.ts";
import { holdMessage } from "../holds/messages.ts";
import { overridesHolds } from "../holds/override.ts";
import { pageOf, pageSize, readPageToken } from "../paging.ts";
import { notFound, quoted } from "../refusals.ts";
import { requesterOf } from "../requester.ts";
import { readRackHistories } from "../storage/history.ts";
import { findExpectedRacks, findExpectedSwitches } from "../storage/inventory.ts";
import { RETIRED } from "../storage/racks.ts";
import { operationMessages } from "../switches/messages.ts";
import { chosen, parseLabelSelector, switchIdsOf } from "../switches/selection.ts";
import { callsUnderWay } from "../under-way.ts";
import { plannedUpdates, updateReport } from "../versions/reports.ts";
import { explainMissingRack } from "./explain.ts";
import { type RackSelection, selectRackIds } from "./judged.ts";
import { rackMessages } from "./messages.ts";
import { rackPauseHandlers } from "./pause.ts";
import { readRack, requestCycle, terminateCycle } from "./requests.ts";
import { rackWatch } from "./watch.ts";
import { ofSeenManifests, plannerFor, readWork } from "./work.ts";

export function rackCriteria(filter: RackFilter | undefined): RackSelection {
  const { rackIds = [], labelSelector = "", states = [], needsAttention } = filter ?? {};
  return {
    ids: rackIds.length > 0 ? rackIds : undefined,
    labels: parseLabelSelector(labelSelector),
    states: chosen("filter.states", states, [...RACK_STATE_TAGS, RETIRED]),
    needsAttention,
  };
}

export async function rackPage(
  context: ApiContext,
  request: ListRacksRequest,
): Promise<{ page: RackView[]; nextPageToken: string }> {
  const size = pageSize(request.pageSize);
  const afterId = readPageToken(request.pageToken, (key) => !/[\0\ufffd]/.test(key));
  const ids = await selectRackIds(context, { ...rackCriteria(request.filter), afterId }, size + 1);
  const { page, nextPageToken } = pageOf(ids, size, (id) => id);
  return { page: await readRacks(context.db, page), nextPageToken };
}

async function explainAbsent(db: Queryable, rackId: string): Promise<Explanation> {
  const [expected] = await findExpectedRacks(db, [rackId]);
  if (!expected) throw notFound(`there is no rack ${quoted(rackId)}`);
  const [first] = await findExpectedSwitches(db, { rackId }, 1);
  const [known] = await readExpectedRackFacts(db, [rackId]);
  return explainMissingRack(first, known && attentionOf(known.facts));
}

export function rackHandlers(context: ApiContext): RpcHandlers<typeof RackServiceService> {
  const { db } = context;
  const watch = rackWatch(context);
  const operations = async (query: OperationQuery): Promise<Operation[]> =>
    operationMessages(db, await findOperations(db, query));

  return {
    ...rackPauseHandlers(context),

    getRack: async ({ rackId }) => ({
      rack: (await rackMessages(context, [await readRack(db, readRackId("rack_id", rackId))]))[0],
    }),

    async listRacks(request) {
      const { page, nextPageToken } = await rackPage(context, request);
      return { racks: await rackMessages(context, page), nextPageToken };
    },

    async *watchRacks({ filter }, _call, ended) {
      yield* watch(rackCriteria(filter), ended);
    },

    async getRackHistory({ rackId }) {
      const history = (await readRackHistories(db, [readRackId("rack_id", rackId)])).get(rackId);
      if (!history) throw notFound(`there has never been a rack ${quoted(rackId)}`);
      const entries = history.map(({ state, version, note }) => ({
        state: rackStateLabel(state),
        stateJson: JSON.stringify(state),
        version,
        phase: "",
        note,
        enteredAt: versionTime(version),
      }));
      return { entries };
    },

    async explainRack({ rackId }) {
      const [rack] = await readRacks(db, [readRackId("rack_id", rackId)]);
      if (!rack) {
        const holds = ((await readHolds(db, [rackId])).get(rackId) ?? []).map(holdMessage);
        return { explanation: await explainAbsent(db, rackId), openOperations: [], holds };
      }
      const openOperations = await operations({ targets: [rackId], onlyOpen: true });
      const [message] = await rackMessages(context, [rack]);
      return { rack: message, explanation: message?.explanation, openOperations, holds: rack.holds.map(holdMessage) };
    },

    async requestRackMaintenance(request, call) {
      const rackId = readRackId("rack_id", request.rackId);
      const work = await readWork(context.db, request.work);
      const switchIds = request.switches.length > 0 ? await switchIdsOf(db, "switches", request.switches) : null;
      const cycleRequest = {
        rackId,
        switchIds,
        planner: ofSeenManifests(plannerFor(context, work), request.expected),
        accessToken: work.accessToken,
        joins: true,
      };
      const { cycle, joined, members, note } = await requestCycle(context, cycleRequest, {
        requester: requesterOf(call),
        dryRun: request.dryRun,
        overridesHolds: overridesHolds(request, call),
      });
      const [operation] = request.dryRun ? [] : await operations({ ids: [cycle.id] });
      const [planned = []] = request.dryRun ? await plannedUpdates(db, [{ ...cycle, members }]) : [];
      const plan = [cycle.plan && describePlan(cycle.plan), request.dryRun && note].filter(Boolean).join("; ");
      return { operation, joined, plan, update: updateReport(planned) };
    },

    async terminateRack({ rackId, expected }, call) {
      const { cycle } = await terminateCycle(context, readRackId("rack_id", rackId), requesterOf(call), expected);
      const [operation] = await operations({ ids: cycle ? [cycle.id] : [] });
      const [rack] = await readRacks(db, [rackId]);
      return { operation, inFlight: await callsUnderWay(db, rack?.members ?? []) };
    },
  };
}
