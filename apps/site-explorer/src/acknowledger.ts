import type { Reconciler } from "@signalbox/reconciler";
import { acknowledgeUnprobed, type Database, SUPPRESSIONS_WAKE_ID } from "@signalbox/store";
import { forgetLapsedProbes } from "./probe-records.ts";

/** A probe may be another replica's, and no event marks its end. So a suppression that waits for one is polled. */
const RECHECK_MS = 200;

interface AcknowledgerCalls {
  /** Gives whether any suppression still waits for a probe. */
  acknowledge(request: null): Promise<boolean>;
}

/**
 * Its one object is the set of suppressions that the explorer has yet to acknowledge. That set has no row, so it is due
 * at every sweep and there is nothing to commit.
 */
export function acknowledger(db: Database): Reconciler<object, never, AcknowledgerCalls> {
  return {
    kind: "suppressions",
    timers: { claim: async () => ({ ids: [SUPPRESSIONS_WAKE_ID], nextInMs: null }), renew: async () => {} },
    load: async (ids) => ids.map(() => ({})),
    decide: () => ({
      kind: "call",
      name: "acknowledge",
      request: null,
      onReply: (isWaiting) =>
        isWaiting ? { kind: "wait", reason: "a probe is under way", recheckMs: RECHECK_MS } : { kind: "idle" },
    }),
    calls: {
      async acknowledge() {
        await forgetLapsedProbes(db);
        return acknowledgeUnprobed(db);
      },
    },
    commit: async (changes) => changes.map(() => "committed"),
  };
}
