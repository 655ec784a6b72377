import { randomUUID } from "node:crypto";
import { status } from "@grpc/grpc-js";
import {
  describePlan,
  newCycle,
  type Obstacles,
  planCycle,
  type Refusal,
  rolloutTokenPath,
  whyNoCycle,
} from "@signalbox/model";
import type { Rollout, RolloutServiceService } from "@signalbox/proto/api";
import { RpcError, type RpcHandlers } from "@signalbox/proto/grpc";
import {
  cancelRollout,
  findRolloutRacks,
  findRollouts,
  inTransaction,
  lockRollout,
  type RackSnapshot,
  type RolloutRack,
  type RolloutRecord,
  readObstacles,
  readRacks,
  tallyRollouts,
} from "@signalbox/store";
import { noteTargets } from "../audit/notes.ts";
import type { ApiContext } from "../context.ts";
import { readUuid } from "../fields.ts";
import { pageOf, pageSize, readPageToken } from "../paging.ts";
import { failedPrecondition, invalid, notFound, quoted, readRefusal, refusalError } from "../refusals.ts";
import { requesterOf } from "../requester.ts";
import { recordWork } from "../requests/work.ts";
import { findRackIds } from "../storage/racks.ts";
import { openRollout } from "../storage/rollouts.ts";
import { rolloutReport } from "../versions/rollouts.ts";
import { type RackSelection, selectRackIds } from "./judged.ts";
import { rackProfile } from "./requests.ts";
import { rackCriteria } from "./service.ts";
import { type Planner, plannerFor, readWork } from "./work.ts";

/** `refusal` is why the rack is skipped. */
type PlannedRack = Pick<RolloutRack, "rackId" | "plan" | "state" | "message"> & { refusal?: Refusal };

const MAX_LIMIT = 100_000;
const RACKS_PER_READ = 500;
const OBSTACLES_SHOWN = 3;

function limitOf(field: string, given: number): number {
  if (given > MAX_LIMIT) throw invalid(field, `is at most ${MAX_LIMIT}`);
  return given || 1;
}

async function selectedIds(context: ApiContext, criteria: RackSelection): Promise<string[]> {
  const matching = await selectRackIds(context, {
    ...criteria,
    deleted: false,
    retired: criteria.ids ? undefined : false,
  });
  if (!criteria.ids) return matching;
  const known = new Set(await findRackIds(context.db, { ids: criteria.ids }));
  const unknown = criteria.ids.find((id) => !known.has(id));
  if (unknown !== undefined) throw notFound(`there is no rack ${quoted(unknown)}`);
  const wanted = new Set(matching);
  return criteria.ids.filter((id) => wanted.delete(id));
}

/** A rack that is only busy waits for its turn. */
async function planRack(
  { settings }: ApiContext,
  rack: RackSnapshot,
  obstacles: Obstacles,
  planner: Planner,
  id: string,
): Promise<PlannedRack> {
  const rackId = rack.record.id;
  try {
    const plan = await planner(rackProfile(settings, rack), rolloutTokenPath(id));
    const cycle = newCycle({ id, requestedAt: "", plan, scope: rack.members.map((member) => member.id) });
    const refusal = whyNoCycle(rack.record, rack.members, obstacles, cycle);
    if (refusal && !refusal.isBusy) return { rackId, plan, state: "skipped", message: refusal.message, refusal };
    return { rackId, plan, state: "waiting", message: describePlan(plan) };
  } catch (error) {
    if (!(error instanceof RpcError) || error.code !== status.FAILED_PRECONDITION) throw error;
    return {
      rackId,
      plan: planCycle({ selected: [] }),
      state: "skipped",
      message: error.message,
      refusal: readRefusal(error),
    };
  }
}

function rolloutMessage(
  record: Pick<
    RolloutRecord,
    "id" | "requester" | "state" | "message" | "maxConcurrent" | "maxFailures" | "requestedAt" | "endedAt"
  >,
  counts: Record<string, number>,
  racks: (PlannedRack & Partial<RolloutRack>)[],
): Rollout {
  const { id, requester, state, message, maxConcurrent, maxFailures, requestedAt, endedAt } = record;
  return {
    ...{ id, requester, state, message, maxConcurrent, maxFailures, requestedAt, counts },
    endedAt: endedAt ?? undefined,
    racks: racks.map((rack) => ({
      rackId: rack.rackId,
      state: rack.state,
      operationId: rack.operationId ?? "",
      message: rack.message,
    })),
  };
}

function countsOf(racks: PlannedRack[]): Record<string, number> {
  const counts = { waiting: 0, running: 0, succeeded: 0, failed: 0, skipped: 0 };
  for (const { state } of racks) counts[state]++;
  return counts;
}

export function rolloutHandlers(context: ApiContext): RpcHandlers<typeof RolloutServiceService> {
  const { db, vault, log } = context;

  async function reply(id: string, withUpdate = false): Promise<{ rollout: Rollout }> {
    const [record] = await findRollouts(db, { id }, 1);
    if (!record) throw notFound(`there is no rollout ${id}`);
    const racks = await findRolloutRacks(db, id);
    const update = withUpdate ? await rolloutReport(db, racks) : undefined;
    return { rollout: { ...rolloutMessage(record, countsOf(racks), racks), update } };
  }

  return {
    async startRollout(request, call) {
      if (!request.filter) throw invalid("filter", "is required; an empty one means every rack");
      const work = readWork(request.work);
      const rollout = {
        id: randomUUID(),
        requester: requesterOf(call),
        maxConcurrent: limitOf("max_concurrent", request.maxConcurrent),
        maxFailures: limitOf("max_failures", request.maxFailures),
      };
      const ids = await selectedIds(context, rackCriteria(request.filter));
      if (ids.length === 0) throw failedPrecondition("incomplete", "the filter selects no rack");

      const planner = plannerFor(context, work);
      const planned: PlannedRack[] = [];
      for (let from = 0; from < ids.length; from += RACKS_PER_READ) {
        const racks = await readRacks(db, ids.slice(from, from + RACKS_PER_READ));
        const obstacles = await readObstacles(
          db,
          racks.flatMap(({ members }) => members.map(({ bmcMac }) => bmcMac)),
        );
        for (const rack of racks) {
          planned.push(await planRack(context, rack, obstacles, planner, rollout.id));
        }
      }
      const unfit = planned.filter(({ state }) => state === "skipped");
      const first = unfit[0]?.refusal;
      if (first && (!request.skipUnavailable || unfit.length === planned.length)) {
        const shown = unfit.slice(0, OBSTACLES_SHOWN).map(({ rackId, message }) => `${quoted(rackId)}: ${message}`);
        throw refusalError({
          ...first,
          message: `${unfit.length} of ${planned.length} racks cannot take part: ${shown.join("; ")}`,
        });
      }
      if (request.dryRun) {
        const unsaved = {
          id: "",
          sequence: 0,
          cancelledBy: null,
          message: "",
          requestedAt: new Date(),
          endedAt: null,
          dueAt: null,
        };
        const message = rolloutMessage({ ...rollout, ...unsaved, state: "running" }, countsOf(planned), planned);
        return { rollout: { ...message, update: await rolloutReport(db, planned) } };
      }

      await inTransaction(db, async (tx) => {
        await openRollout(
          tx,
          rollout,
          planned.map(({ refusal: _, ...stored }) => stored),
        );
        await recordWork(tx, [[rollout.id, rollout.id]]);
        if (work.accessToken)
          await vault.write(rolloutTokenPath(rollout.id), { username: "access_token", password: work.accessToken });
      });
      noteTargets({ rollouts: [rollout.id] });
      log.info({ audit: true, ...rollout, racks: planned.length }, "a rollout was started");
      return reply(rollout.id, true);
    },

    getRollout: ({ id, withUpdate }) => reply(readUuid("id", id), withUpdate),

    async listRollouts(request) {
      const size = pageSize(request.pageSize);
      const before = readPageToken(request.pageToken, (key) => /^\d{1,15}$/.test(key));
      const found = await findRollouts(db, { beforeSequence: Number(before ?? 0), rackId: request.rackId }, size + 1);
      const { page, nextPageToken } = pageOf(found, size, ({ sequence }) => String(sequence));
      const tallies = await tallyRollouts(
        db,
        page.map(({ id }) => id),
      );
      return { rollouts: page.map((record, index) => rolloutMessage(record, tallies[index] ?? {}, [])), nextPageToken };
    },

    async cancelRollout(request, call) {
      const id = readUuid("id", request.id);
      await inTransaction(db, async (tx) => {
        const rollout = await lockRollout(tx, id);
        if (!rollout || rollout.cancelledBy !== null) return;
        if (rollout.state !== "running")
          throw failedPrecondition("tooLate", `the rollout has already ${rollout.state}`);
        await cancelRollout(tx, id, requesterOf(call));
      });
      return reply(id);
    },
  };
}
