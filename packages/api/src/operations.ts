import { setTimeout as sleep } from "node:timers/promises";
import { createBatcher } from "@signalbox/batch";
import { hasDispatched, needsRackToken } from "@signalbox/model";
import type { Operation, OperationServiceService } from "@signalbox/proto/api";
import type { RpcHandlers } from "@signalbox/proto/grpc";
import {
  advanceOperations,
  editRacks,
  editSwitches,
  findOperations,
  inTransaction,
  lockRacks,
  lockSwitches,
  type OperationRecord,
  type Queryable,
  readClaimsOf,
} from "@signalbox/store";
import type { ApiContext } from "./context.ts";
import { readUuid } from "./fields.ts";
import { pageOf, pageSize, readPageToken } from "./paging.ts";
import { dropToken } from "./racks/tokens.ts";
import { failedPrecondition, invalid, notFound, refusalError, requireKnownState } from "./refusals.ts";
import { requesterOf } from "./requester.ts";
import { cancelReplacement, cancelRetirement } from "./retirement/cancel.ts";
import { switchEverKnown } from "./switches/former.ts";
import { operationMessages } from "./switches/messages.ts";
import { checkedReason } from "./switches/pause.ts";
import { checkLength } from "./switches/selection.ts";

const MAX_IDS = 1_000;
const DEFAULT_WAIT_MS = 30_000;
const MAX_WAIT_MS = 300_000;
const LOOK_EVERY_MS = { first: 20, last: 500 };

/** Those from before a switch was discovered go by its BMC MAC. */
async function targetsOf(db: Queryable, name: string): Promise<string[]> {
  const { id, bmcMac } = await switchEverKnown(db, name);
  return [id ?? [], bmcMac ?? []].flat();
}

const WITHDRAWN = {
  maintenance: { maintenanceRequested: null },
  resume: { resumeRequested: null },
  decommission: { decommissionRequested: false },
};

/** Read again under its object's lock. Undefined when it has been cancelled already. */
async function stillOpen(tx: Queryable, id: string): Promise<OperationRecord | undefined> {
  const [operation] = await findOperations(tx, { ids: [id] });
  if (!operation || operation.state === "cancelled") return undefined;
  if (operation.endedAt) throw failedPrecondition("tooLate", `the operation has already ${operation.state}`);
  return operation;
}

async function cancel(tx: Queryable, { id, target }: OperationRecord, requester: string): Promise<void> {
  const [record] = await lockSwitches(tx, [target]);
  const operation = await stillOpen(tx, id);
  if (!operation) return;
  const { slot, state } = operation;
  const tooLate = failedPrecondition(
    "tooLate",
    "it is too late to cancel: a call for this operation may have reached the switch",
  );
  if (!record || !(slot === "maintenance" || slot === "resume" || slot === "decommission")) throw tooLate;
  if (state === "running") requireKnownState(record, "the switch");
  if (state === "running" && (slot !== "maintenance" || hasDispatched(record))) throw tooLate;

  await advanceOperations(tx, [{ target, slot, state: "cancelled", message: `cancelled by ${requester}` }]);
  await editSwitches(tx, [{ id: target, ...WITHDRAWN[slot] }]);
}

async function cancelCycle(context: ApiContext, { id, target }: OperationRecord, requester: string): Promise<void> {
  const hadToken = await inTransaction(context.db, async (tx) => {
    const [rack] = await lockRacks(tx, [target]);
    const operation = await stillOpen(tx, id);
    if (!operation || !rack) return false;
    if (operation.state === "running")
      throw failedPrecondition(
        "tooLate",
        "it is too late to cancel: the cycle has begun; terminate the rack's maintenance instead",
        { kind: "terminate-rack", rackId: target },
      );
    await advanceOperations(tx, [{ target, slot: "rack", state: "cancelled", message: `cancelled by ${requester}` }]);
    await editRacks(tx, [{ id: target, maintenanceRequested: null }]);
    return needsRackToken(rack);
  });
  if (hadToken) await dropToken(context, target);
}

export function operationHandlers(
  context: ApiContext,
  stopping: AbortSignal,
): RpcHandlers<typeof OperationServiceService> {
  const { db } = context;
  // Every waiting caller polls its operation, so their reads are batched into one query.
  const find = createBatcher({
    maxSize: MAX_IDS,
    async run(ids: string[]) {
      const byId = new Map((await findOperations(db, { ids })).map((operation) => [operation.id, operation]));
      return ids.map((id) => byId.get(id) ?? notFound(`there is no operation ${id}`));
    },
  });
  const reply = async (found: OperationRecord): Promise<{ operation?: Operation }> => ({
    operation: (await operationMessages(db, [found]))[0],
  });
  const load = (id: string): Promise<OperationRecord> => find(readUuid("id", id)) as Promise<OperationRecord>;

  return {
    getOperation: async ({ id }) => reply(await load(id)),

    async listOperations(request) {
      checkLength("ids", request.ids, MAX_IDS);
      const ids = request.ids.length > 0 ? request.ids.map((id) => readUuid("ids", id)) : undefined;
      if (request.switch && request.rackId) throw invalid("rack_id", "cannot be given together with switch");
      const ofRack = request.rackId ? [request.rackId] : undefined;
      const targets = request.switch ? await targetsOf(db, request.switch) : ofRack;
      const size = pageSize(request.pageSize);
      const before = readPageToken(request.pageToken, (key) => /^\d{1,15}$/.test(key));
      const query = { ids, targets, onlyOpen: request.onlyOpen, beforeSequence: before ? Number(before) : undefined };
      const found = await findOperations(db, { ...query, limit: size + 1 });
      const { page, nextPageToken } = pageOf(found, size, ({ sequence }) => String(sequence));
      return { operations: await operationMessages(db, page), nextPageToken };
    },

    async waitOperation({ id, timeout }, call) {
      const timeoutMs = timeout ? Number(timeout.seconds) * 1000 + timeout.nanos / 1e6 : DEFAULT_WAIT_MS;
      if (timeoutMs < 0 || timeoutMs > MAX_WAIT_MS)
        throw invalid("timeout", `must be from 0 to ${MAX_WAIT_MS / 1000} s`);
      const until = performance.now() + timeoutMs;
      for (let pauseMs = LOOK_EVERY_MS.first; ; pauseMs = Math.min(pauseMs * 1.5, LOOK_EVERY_MS.last)) {
        const operation = await load(id);
        const leftMs = until - performance.now();
        if (operation.endedAt || leftMs <= 0 || call.cancelled || stopping.aborted) return reply(operation);
        await sleep(Math.min(pauseMs, leftMs));
      }
    },

    async abandonOperation({ id: given = "", reason = "", expected, dryRun }, call) {
      const request = {
        id: readUuid("id", given),
        reason: dryRun ? "" : checkedReason(reason),
        requester: requesterOf(call),
      };
      const { id, requester } = request;
      // A job of bring-up has a claim, but no operation.
      if ((await readClaimsOf(db, [id])).byMac.size === 0) await load(id);
      const jobs = await context.hardware.abandon({ ...request, jobIds: expected?.jobIds, dryRun });
      if (!Array.isArray(jobs)) throw refusalError(jobs);
      if (dryRun) return { operation: (await operationMessages(db, await findOperations(db, { ids: [id] })))[0], jobs };
      context.log.warn({ audit: true, operation: id, requester }, "an operation was abandoned");
      return { ...(await reply(await load(id))), jobs: [] };
    },

    async cancelOperation({ id }, call) {
      const operation = await load(id);
      const by = requesterOf(call);
      if (operation.slot === "rack") await cancelCycle(context, operation, by);
      else if (operation.slot === "replacement") await cancelReplacement(context, operation.id, by);
      else if (operation.slot === "retirement")
        await inTransaction(db, (tx) => cancelRetirement(tx, operation.id, by, (own) => cancel(tx, own, by)));
      else await inTransaction(db, (tx) => cancel(tx, operation, by));
      return reply(await load(id));
    },
  };
}
