// Ends the decommissioning of a rack when that of each of its switches has ended.
import { type Retirement, type RetirementResult, type RetiringSwitch, retirementResult } from "@signalbox/model";
import { type Reconciler, type ReconcilerHandle, startReconciler } from "@signalbox/reconciler";
import type { ServiceContext } from "@signalbox/service";
import {
  findOperations,
  inTransaction,
  lockOpenOperation,
  operationTimers,
  readRetiringSwitches,
  saveFollowed,
} from "@signalbox/store";

const RECHECK_MS = 1_000;

interface Facts {
  id: string;
  switches: RetiringSwitch[];
}

export function startRetirements({ db, log }: ServiceContext): ReconcilerHandle {
  async function load(id: string): Promise<Facts | undefined> {
    const [open] = await findOperations(db, { ids: [id], onlyOpen: true });
    return open && { id, switches: await readRetiringSwitches(db, open.plan as Retirement) };
  }
  const save = (id: string, result: RetirementResult | undefined): Promise<"committed"> =>
    inTransaction(db, async (tx) => {
      if (result && (await lockOpenOperation(tx, id))) await saveFollowed(tx, id, { ...result, dueInMs: RECHECK_MS });
      return "committed" as const;
    });
  const reconciler: Reconciler<Facts, RetirementResult, object> = {
    kind: "retirement",
    atOnce: 4,
    timers: operationTimers(db, "retirement"),
    load: (ids) => Promise.all(ids.map(load)),
    decide({ switches }) {
      const patch = retirementResult(switches);
      if (patch.state !== "running") return { kind: "idle", patch };
      return { kind: "wait", reason: patch.message, recheckMs: RECHECK_MS, patch };
    },
    calls: {},
    commit: (changes) =>
      Promise.all(changes.map(({ facts, patch }) => save(facts.id, patch).catch((error: Error) => error))),
  };
  return startReconciler(reconciler, { log, sweepMs: RECHECK_MS });
}
