// A rollout only requests cycles, as an operator would. Each of its steps is one transaction under the rollout's lock,
// so a crash or a second replica can neither pass its limit nor request a rack twice.
import { randomUUID } from "node:crypto";
import { consumeWakeUps, vaultClient } from "@signalbox/bus";
import { newCycle, rolloutTokenPath, whyNoCycle } from "@signalbox/model";
import { startWorkLoop } from "@signalbox/reconciler";
import type { ServiceContext } from "@signalbox/service";
import {
  type CycleRequest,
  findOperations,
  findRolloutRacks,
  inTransaction,
  lockRacks,
  lockRollout,
  type Queryable,
  type RackSnapshot,
  type RolloutRack,
  type RolloutRecord,
  type RolloutTally,
  readRacks,
  requestCycles,
  rolloutTimers,
  saveRollout,
  saveRolloutRacks,
  skipWaitingRacks,
  tallyRollouts,
} from "@signalbox/store";
import { roomForRacks, standingOf, whyStopped } from "./verdict.ts";

/** The end of its own cycles wakes a rollout. This is for racks that are busy with somebody else's. */
const RECHECK_MS = 2_000;

async function settleRunning(tx: Queryable, id: string): Promise<void> {
  const running = await findRolloutRacks(tx, id, { state: "running" });
  const operations = await findOperations(tx, { ids: running.flatMap(({ operationId }) => operationId ?? []) });
  const byId = new Map(operations.map((operation) => [operation.id, operation]));
  const ended = running.flatMap((entry): RolloutRack[] => {
    const { state = "failed", message = "its operation is no longer on record" } =
      byId.get(entry.operationId ?? "") ?? {};
    if (state === "pending" || state === "running") return [];
    return [{ ...entry, state: state === "cancelled" ? "skipped" : state, message }];
  });
  await saveRolloutRacks(tx, id, ended);
}

function turnOf(
  rollout: RolloutRecord,
  entry: RolloutRack,
  rack: RackSnapshot | undefined,
): [RolloutRack, CycleRequest?] {
  if (!rack) return [{ ...entry, state: "failed", message: "the rack has been removed" }];
  const scope = rack.members.map(({ id }) => id);
  const cycle = newCycle({
    id: randomUUID(),
    requestedAt: rack.now.toISOString(),
    rolloutId: rollout.id,
    plan: entry.plan,
    scope,
  });
  const refusal = whyNoCycle(rack.record, rack.members, cycle);
  if (refusal) return [{ ...entry, state: refusal.isBusy ? "waiting" : "failed", message: refusal.reason }];
  return [
    { ...entry, state: "running", operationId: cycle.id, message: "" },
    { rackId: entry.rackId, cycle, requester: rollout.requester },
  ];
}

/** Takes racks in order while there is room, and passes over those that are busy. Keeps `tally` current. */
async function startRacks(tx: Queryable, rollout: RolloutRecord, tally: RolloutTally): Promise<void> {
  let afterPosition = -1;
  while (roomForRacks(rollout, tally) > 0) {
    const entries = await findRolloutRacks(
      tx,
      rollout.id,
      { state: "waiting", afterPosition },
      roomForRacks(rollout, tally),
    );
    if (entries.length === 0) return;
    const ids = entries.map(({ rackId }) => rackId);
    await lockRacks(tx, ids);
    const racks = new Map((await readRacks(tx, ids)).map((rack) => [rack.record.id, rack]));

    const turns: [RolloutRack, CycleRequest?][] = [];
    for (const entry of entries) {
      if (whyStopped(rollout, tally)) break;
      const turn = turnOf(rollout, entry, racks.get(entry.rackId));
      tally.waiting--;
      tally[turn[0].state]++;
      turns.push(turn);
      afterPosition = entry.position;
    }
    await requestCycles(
      tx,
      turns.flatMap(([, request]) => request ?? []),
    );
    await saveRolloutRacks(
      tx,
      rollout.id,
      turns.map(([entry]) => entry),
    );
  }
}

export function startRollouts({ db, bus, log, onStop }: ServiceContext): void {
  const vault = vaultClient(bus);

  const work = (id: string): Promise<number | null> =>
    inTransaction(db, async (tx) => {
      const rollout = await lockRollout(tx, id);
      if (rollout?.state !== "running") return null;
      await settleRunning(tx, id);
      const [tally] = (await tallyRollouts(tx, [id])) as [RolloutTally];
      await startRacks(tx, rollout, tally);

      const stopped = whyStopped(rollout, tally);
      if (stopped) {
        await skipWaitingRacks(tx, id, `the rollout was ${stopped}`);
        Object.assign(tally, { skipped: tally.skipped + tally.waiting, waiting: 0 });
      }
      const standing = standingOf(rollout, tally);
      await saveRollout(tx, id, standing, RECHECK_MS);
      if (standing.state === "running") return RECHECK_MS;
      // Should this fail, the rollout does not end yet, and so it is tried again.
      await vault.delete(rolloutTokenPath(id));
      return null;
    });

  const loop = startWorkLoop({
    log,
    timers: rolloutTimers(db),
    leaseMs: 5_000,
    capacity: 4,
    sweepMs: RECHECK_MS,
    work,
  });
  onStop(loop.stop);
  onStop(consumeWakeUps(bus, "rollout", loop.wake));
}
