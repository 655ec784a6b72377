// The loop of policies. Too much bears on one for anybody to wake it, so it runs on its timer alone.
import { type Reconciler, type ReconcilerHandle, startReconciler } from "@signalbox/reconciler";
import type { ServiceContext } from "@signalbox/service";
import { inTransaction, timersOf } from "@signalbox/store";
import { policies } from "@signalbox/store/site";
import { commitPolicy } from "./commit.ts";
import { judgePolicy, type Verdict } from "./decide.ts";
import { type LoadedPolicy, loadPolicy } from "./load.ts";

const SWEEP_MS = 1_000;
/** A pass reads every switch of its racks. So a larger policy has fewer passes, and is no greater a load. */
const RECHECK = { leastMs: 2_000, perObjectMs: 2 };

export function startPolicies({ db, log, settings }: ServiceContext): ReconcilerHandle {
  const reconciler: Reconciler<LoadedPolicy, Verdict, Record<never, never>> = {
    kind: "policy",
    atOnce: 2,
    timers: timersOf(db, policies, policies.id),
    load: (ids) => Promise.all(ids.map((id) => loadPolicy(db, settings, id).catch((error: Error) => error))),
    decide: (facts) => ({
      kind: "wait",
      reason: "the next comparison",
      recheckMs: Math.max(RECHECK.leastMs, facts.size * RECHECK.perObjectMs),
      patch: judgePolicy(facts),
    }),
    calls: {},
    commit: (changes) =>
      Promise.all(
        changes.map((change) => inTransaction(db, (tx) => commitPolicy(tx, change)).catch((error: Error) => error)),
      ),
    describe: ({ policy }) => ({ policy: policy.name }),
  };
  return startReconciler(reconciler, { log, sweepMs: SWEEP_MS });
}
