import { startWorkLoop, type WorkLoop } from "@signalbox/reconciler";
import type { ServiceContext } from "@signalbox/service";
import { acknowledgeUnprobed, forgetLapsedProbes, SUPPRESSIONS_WAKE_ID } from "@signalbox/store";

/** While a suppression waits for a probe, which may be another replica's. */
const RECHECK_MS = 200;

/** A loop with one object, always due: all the suppressions that the explorer has yet to acknowledge. */
export function startAcknowledger({ db, log }: ServiceContext): WorkLoop {
  return startWorkLoop({
    log,
    timers: { claim: async () => ({ ids: [SUPPRESSIONS_WAKE_ID], nextInMs: null }), renew: async () => {} },
    leaseMs: 5_000,
    capacity: Number.POSITIVE_INFINITY,
    sweepMs: 5_000,
    async work() {
      await forgetLapsedProbes(db);
      return (await acknowledgeUnprobed(db)) ? RECHECK_MS : null;
    },
  });
}
