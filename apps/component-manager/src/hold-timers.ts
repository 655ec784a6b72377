// Tells subscribers of a hold that has ended by itself, or a drain request that has lapsed. The gate does not wait for this.
import { startReconciler } from "@signalbox/reconciler";
import type { ServiceContext } from "@signalbox/service";
import { changeHolds, inTransaction, timersOf } from "@signalbox/store";
import { holdSubjects } from "@signalbox/store/site";

const SWEEP_MS = 2_000;

export function startHoldTimers({ db, log, onStop }: ServiceContext): void {
  const loop = startReconciler<{ rackId: string }, never, Record<never, never>>(
    {
      kind: "holds",
      isTraced: false,
      timers: timersOf(db, holdSubjects, holdSubjects.rackId),
      load: async (ids) => ids.map((rackId) => ({ rackId })),
      decide: () => ({ kind: "idle" }),
      calls: {},
      async commit(changes) {
        const rackIds = changes.map(({ facts }) => facts.rackId);
        await inTransaction(db, (tx) => changeHolds(tx, rackIds, async () => {}));
        return changes.map(() => "committed");
      },
    },
    { log, sweepMs: SWEEP_MS },
  );
  onStop(loop.stop);
}
