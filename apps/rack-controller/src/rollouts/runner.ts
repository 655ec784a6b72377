// A rollout only requests cycles, as an operator would. Its racks are chosen inside the commit, under the rollout's
// lock and theirs, so a crash or a second replica can neither pass its limit nor request a rack twice.
import { randomUUID } from "node:crypto";
import { vaultClient } from "@signalbox/bus";
import { newCycle, type Obstacles, rolloutTokenPath, whyNoCycle } from "@signalbox/model";
import {
  type Change,
  type Decision,
  type Reconciler,
  type ReconcilerHandle,
  startReconciler,
} from "@signalbox/reconciler";
import type { ServiceContext } from "@signalbox/service";
import {
  type CycleRequest,
  enqueue,
  findOperations,
  findRolloutRacks,
  findRollouts,
  inTransaction,
  lockCycleMembers,
  lockRollout,
  type Queryable,
  type RackSnapshot,
  type RolloutRack,
  type RolloutRecord,
  type RolloutTally,
  readRacks,
  requestCycles,
  siteOutbox,
  tallyRollouts,
  timersOf,
  wakeUp,
} from "@signalbox/store";
import { rollouts } from "@signalbox/store/site";
import { hasOpenRacks, rolloutStatus, roomForRacks, whyStopped } from "./limits.ts";
import { saveRollout, saveRolloutRacks, skipWaitingRacks } from "./writes.ts";

/**
 * A rollout is woken when one of its own cycles ends. Nothing wakes it when other work frees a rack, so it also polls.
 */
const RECHECK_MS = 2_000;

interface RolloutFacts {
  rollout: RolloutRecord;
  tally: RolloutTally;
}

interface Patch {
  mayEnd: true;
}

interface RolloutCalls {
  deleteToken(rolloutId: string): Promise<unknown>;
}

async function settleRunning(tx: Queryable, id: string): Promise<void> {
  const running = await findRolloutRacks(tx, id, { state: "running" });
  const operations = await findOperations(tx, { ids: running.flatMap(({ operationId }) => operationId ?? []) });
  const byId = new Map(operations.map((operation) => [operation.id, operation]));
  const ended = running.flatMap((row): RolloutRack[] => {
    const { state = "failed", message = "its operation is no longer on record" } =
      byId.get(row.operationId ?? "") ?? {};
    if (state === "pending" || state === "running") return [];
    return [{ ...row, state: state === "cancelled" ? "skipped" : state, message }];
  });
  await saveRolloutRacks(tx, id, ended);
}

function requestFor(
  rollout: RolloutRecord,
  row: RolloutRack,
  rack: RackSnapshot | undefined,
  obstacles: Obstacles,
): [RolloutRack, CycleRequest?] {
  if (!rack) return [{ ...row, state: "failed", message: "the rack has been removed" }];
  const scope = rack.members.map(({ id }) => id);
  const cycle = newCycle({
    id: randomUUID(),
    requestedAt: rack.now.toISOString(),
    rolloutId: rollout.id,
    plan: row.plan,
    scope,
  });
  const refusal = whyNoCycle(rack.record, rack.members, obstacles, cycle);
  if (refusal) return [{ ...row, state: refusal.isBusy ? "waiting" : "failed", message: refusal.message }];
  return [
    { ...row, state: "running", operationId: cycle.id, message: "" },
    { rackId: row.rackId, cycle, requester: rollout.requester, members: rack.members },
  ];
}

/** Takes racks in order while there is room, and passes over those that are busy. Keeps `tally` current. */
async function startRacks(tx: Queryable, rollout: RolloutRecord, tally: RolloutTally): Promise<void> {
  let afterPosition = -1;
  while (roomForRacks(rollout, tally) > 0) {
    const rows = await findRolloutRacks(
      tx,
      rollout.id,
      { state: "waiting", afterPosition },
      roomForRacks(rollout, tally),
    );
    if (rows.length === 0) return;
    const ids = rows.map(({ rackId }) => rackId);
    const obstacles = await lockCycleMembers(tx, ids);
    const racks = new Map((await readRacks(tx, ids)).map((rack) => [rack.record.id, rack]));

    const results: [RolloutRack, CycleRequest?][] = [];
    for (const row of rows) {
      if (whyStopped(rollout, tally)) break;
      const result = requestFor(rollout, row, racks.get(row.rackId), obstacles);
      tally.waiting--;
      tally[result[0].state]++;
      results.push(result);
      afterPosition = row.position;
    }
    await requestCycles(
      tx,
      results.flatMap(([, request]) => request ?? []),
      obstacles.now,
    );
    await saveRolloutRacks(
      tx,
      rollout.id,
      results.map(([row]) => row),
    );
  }
}

/** Takes a rollout one step on. It ends only if `mayEnd`, which says that its token has left the vault. */
async function advance(
  tx: Queryable,
  { facts, patch, dueInMs }: Change<RolloutFacts, never, Patch>,
): Promise<"committed"> {
  const { id } = facts.rollout;
  const rollout = await lockRollout(tx, id);
  if (rollout?.state !== "running") return "committed";
  await settleRunning(tx, id);
  const [tally] = (await tallyRollouts(tx, [id])) as [RolloutTally];
  await startRacks(tx, rollout, tally);

  const stopped = whyStopped(rollout, tally);
  if (stopped) {
    await skipWaitingRacks(tx, id, `the rollout was ${stopped}`);
    Object.assign(tally, { skipped: tally.skipped + tally.waiting, waiting: 0 });
  }
  const { state, message } = rolloutStatus(rollout, tally);
  await saveRollout(tx, id, { state: patch?.mayEnd ? state : "running", message }, dueInMs ?? RECHECK_MS);
  if (!hasOpenRacks(tally) && hasOpenRacks(facts.tally)) await enqueue(tx, siteOutbox, [wakeUp("rollout", id)]);
  return "committed";
}

function decide({ rollout, tally }: RolloutFacts): Decision<never, Patch, RolloutCalls> {
  if (hasOpenRacks(tally)) return { kind: "wait", reason: "racks are waiting or running", recheckMs: RECHECK_MS };
  // Nothing works on a rollout that has ended. So the token goes first, and a failure to delete it is retried.
  return {
    kind: "call",
    name: "deleteToken",
    request: rollout.id,
    onReply: () => ({ kind: "idle", patch: { mayEnd: true } }),
  };
}

async function loadRollout(db: Queryable, id: string): Promise<RolloutFacts | undefined> {
  const [rollout] = await findRollouts(db, { id }, 1);
  if (rollout?.state !== "running") return undefined;
  const [tally] = (await tallyRollouts(db, [id])) as [RolloutTally];
  return { rollout, tally };
}

export function startRollouts({ db, bus, log }: ServiceContext): ReconcilerHandle {
  const vault = vaultClient(bus);
  const reconciler: Reconciler<RolloutFacts, Patch, RolloutCalls> = {
    kind: "rollout",
    atOnce: 4,
    timers: timersOf(db, rollouts, rollouts.id),
    load: (ids) => Promise.all(ids.map((id) => loadRollout(db, id))),
    decide,
    calls: { deleteToken: (id) => vault.delete(rolloutTokenPath(id)) },
    // Each rollout has a transaction of its own, because two of them may lock the same racks.
    commit: (changes) =>
      Promise.all(
        changes.map((change) => inTransaction(db, (tx) => advance(tx, change)).catch((error: Error) => error)),
      ),
  };
  return startReconciler(reconciler, { log, wakeUps: { bus, kind: "rollout" }, sweepMs: RECHECK_MS });
}
