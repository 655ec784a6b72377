// Sees replacements through (X49). A cycle is requested in the commit that notes its id, under the operation's lock
// and the rack's, so neither a crash nor a second replica can request one twice.
import { randomUUID } from "node:crypto";
import { vaultClient } from "@signalbox/bus";
import {
  newCycle,
  nextMove,
  type Replacement,
  type ReplacementFacts,
  type ReplacementMove,
  replacementTokenPath,
} from "@signalbox/model";
import { type Decision, type Reconciler, type ReconcilerHandle, startReconciler } from "@signalbox/reconciler";
import type { ServiceContext } from "@signalbox/service";
import {
  findOperations,
  inTransaction,
  lockCycleMembers,
  lockOpenOperation,
  type OperationRecord,
  operationTimers,
  type Queryable,
  readReplacementFacts,
  requestCycles,
  requestDrain,
  saveFollowed,
} from "@signalbox/store";

/** It waits for the explorer, both controllers, readings and holds, none of which knows of it. So it polls. */
const RECHECK_MS = 1_000;

interface Facts extends ReplacementFacts {
  id: string;
}

interface Calls {
  deleteToken(operationId: string): Promise<unknown>;
}

function decide(facts: Facts): Decision<never, ReplacementMove, Calls> {
  const move = nextMove(facts);
  if (move.kind !== "end") return { kind: "wait", reason: move.step, recheckMs: RECHECK_MS, patch: move };
  // Nothing works on one that has ended. So the token goes first, and a failure to delete it is retried.
  const hasToken = Object.values(facts.plan.plans).some(
    ({ tokenPath }) => tokenPath === replacementTokenPath(facts.id),
  );
  const end = { kind: "idle", patch: move } as const;
  return hasToken ? { kind: "call", name: "deleteToken", request: facts.id, onReply: () => end } : end;
}

/** Decides again under the locks, and gives the id of the cycle if it is still the one to request. */
async function requestCycle(
  tx: Queryable,
  { plan, requester }: OperationRecord,
  step: string,
): Promise<string | undefined> {
  const { rackId } = plan as Replacement;
  const obstacles = await lockCycleMembers(tx, [rackId]);
  const facts = await readReplacementFacts(tx, plan as Replacement);
  const move = nextMove({ ...facts, obstacles });
  if (move.kind !== "request" || move.step !== step) return undefined;
  const cycle = newCycle({
    id: randomUUID(),
    requestedAt: facts.now.toISOString(),
    replacing: facts.plan.bmcMac,
    plan: move.plan,
    scope: move.scope,
  });
  await requestCycles(tx, [{ rackId, cycle, requester, members: facts.members }], obstacles.now);
  return cycle.id;
}

async function advance(tx: Queryable, facts: Facts, move: ReplacementMove | undefined): Promise<"committed"> {
  const { id, now } = facts;
  const operation = await lockOpenOperation(tx, id);
  if (!operation) return "committed";
  const stored = operation.plan as Replacement;
  const running = { state: "running", message: "", dueInMs: RECHECK_MS } as const;
  // Another replica may have requested a cycle since these facts were read.
  const isStale = Object.keys(stored.cycleIds).length !== Object.keys(facts.plan.cycleIds).length;
  if (!move || isStale) {
    await saveFollowed(tx, id, running);
    return "committed";
  }

  if (move.kind === "end") await saveFollowed(tx, id, move);
  else {
    const { step } = move;
    const cycleId = move.kind === "request" ? await requestCycle(tx, operation, step) : undefined;
    const cycleIds = cycleId ? { ...stored.cycleIds, [step]: cycleId } : stored.cycleIds;
    const since = step === stored.step ? stored.since : now.toISOString();
    const needsOperator = move.kind === "wait" && move.needsOperator === true;
    const hasChanged = cycleId || step !== stored.step || needsOperator !== stored.needsOperator;
    const plan = hasChanged ? { ...stored, cycleIds, step, since, needsOperator } : undefined;
    await saveFollowed(tx, id, { ...running, plan });
  }
  // The request stands between its cycles too, so that no job starts on a rack that is half done.
  const wantsRack = move.kind === "request" || (move.kind === "wait" && move.wantsRack);
  await requestDrain(tx, { kind: "replacement", id, requester: operation.requester }, wantsRack ? [stored.rackId] : []);
  return "committed";
}

export function startReplacements({ db, bus, log }: ServiceContext): ReconcilerHandle {
  const vault = vaultClient(bus);
  async function load(id: string): Promise<Facts | undefined> {
    const [open] = await findOperations(db, { ids: [id], onlyOpen: true });
    return open && { id, ...(await readReplacementFacts(db, open.plan as Replacement)) };
  }
  const reconciler: Reconciler<Facts, ReplacementMove, Calls> = {
    kind: "replacement",
    atOnce: 4,
    timers: operationTimers(db, "replacement"),
    load: (ids) => Promise.all(ids.map(load)),
    decide,
    calls: { deleteToken: (id) => vault.delete(replacementTokenPath(id)) },
    // Each has a transaction of its own, because two of them may lock the same rack.
    commit: (changes) =>
      Promise.all(
        changes.map(({ facts, patch }) =>
          inTransaction(db, (tx) => advance(tx, facts, patch)).catch((error: Error) => error),
        ),
      ),
  };
  return startReconciler(reconciler, { log, sweepMs: RECHECK_MS });
}
