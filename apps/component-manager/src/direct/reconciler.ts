// Sees direct operations through, in any replica. An operation's plan is its whole state.
import type { Dispatched } from "@signalbox/api";
import type { Vault } from "@signalbox/bus";
import { actionName, currentStep, type DirectPlan, type Holder, needsOf, stepKey } from "@signalbox/model";
import { type ReconcilerHandle, startReconciler } from "@signalbox/reconciler";
import type { ServiceContext } from "@signalbox/service";
import {
  AWAITING_HOLD,
  advanceDirectOperations,
  awaitsHold,
  findOperations,
  inTransaction,
  later,
  nowMicros,
  type OperationRecord,
  operationTimers,
} from "@signalbox/store";
import type { Jobs } from "../jobs/jobs.ts";
import { withdraw } from "../jobs/ledger.ts";
import type { Target } from "../jobs/nodes.ts";
import { type DirectCalls, type DirectFacts, decide } from "./decide.ts";
import { forgetSecrets, readSecrets } from "./secrets.ts";
import type { Progress } from "./verify.ts";

export function holderOf({ id, kind, requester }: Pick<DirectFacts, "id" | "kind" | "requester">): Holder {
  return { id, kind, requester, owner: { kind: "operation", id } };
}

export async function sendStep(
  { dispatcher }: Jobs,
  operation: DirectFacts,
  target: Target,
  accessToken: string | undefined,
): Promise<Dispatched> {
  const { id, plan } = operation;
  const caller = { route: "direct" as const, holder: holderOf(operation), hasClaim: !plan.claimsPerCall };
  const order = { key: stepKey(id, plan), action: currentStep(plan), caller, targets: [target], accessToken };
  return Object.values(await dispatcher.send(order))[0] as Dispatched;
}

export function withdrawStep({ db }: Jobs, { id, target, plan }: DirectFacts): Promise<void> {
  const call = { key: stepKey(id, plan), bmcMac: plan.bmcMac, nodeId: target, action: actionName(currentStep(plan)) };
  return inTransaction(db, async (tx) => {
    // That the ledger lacks the call does not show yet that it was never sent (X35).
    if (await awaitsHold(tx)) throw new Error(AWAITING_HOLD);
    await withdraw(tx, call, { kind: "operation", id });
  });
}

function directCalls(jobs: Jobs, vault: Vault, timeoutMs: number): DirectCalls {
  const { backend, nodes, dispatcher } = jobs;
  return {
    // A step that a rack's cycle sent has a result for each of that rack's switches.
    getCall: async ({ id, target, plan }) => (await dispatcher.recorded(stepKey(id, plan)))?.[target],
    async send(facts) {
      const { id, plan } = facts;
      const { kind } = currentStep(plan);
      const unsupported = backend.cannot(kind);
      if (unsupported) return { outcome: "unsupported", message: unsupported };
      const endpoint = await nodes.find(plan.bmcMac);
      if (!endpoint) return { outcome: "incomplete", message: "the switch is no longer in the inventory" };
      const { token, ...logins } = await readSecrets(vault, id, plan);
      const target = await nodes.target(endpoint, needsOf(kind), logins);
      if (typeof target === "string") return { outcome: "rejected", message: target };
      // A switch that has been discovered meanwhile keeps the name under which the operation's calls are recorded.
      return sendStep(jobs, facts, { ...target, id: facts.target }, token?.password);
    },
    async readVersions({ plan }) {
      // The switch may have been discovered since the request.
      const record = plan.update?.wanted.length ? (await nodes.find(plan.bmcMac))?.record : undefined;
      const problem = plan.update?.wanted.length ? "the switch has no record" : undefined;
      const reading = record ? await jobs.readVersions(record.id) : { versions: {}, problem };
      return { reading, now: later(await nowMicros(jobs.db), 0), timeoutMs };
    },
    withdraw: (facts) => withdrawStep(jobs, facts),
    forgetSecrets: ({ id, plan }) => forgetSecrets(vault, id, plan),
  };
}

export function startDirectReconciler(
  { db, bus, log, settings }: ServiceContext,
  jobs: Jobs,
  vault: Vault,
): ReconcilerHandle {
  async function openOperations(ids: string[]): Promise<(OperationRecord | undefined)[]> {
    const byId = new Map((await findOperations(db, { ids, onlyOpen: true })).map((found) => [found.id, found]));
    return ids.map((id) => byId.get(id));
  }

  return startReconciler<DirectFacts, Progress, DirectCalls>(
    {
      kind: "operation",
      timers: operationTimers(db),
      decide,
      calls: directCalls(jobs, vault, settings.signalbox.versions.verify_timeout),
      deviceCalls: ["send", "readVersions"],
      traceparents: async (ids) => (await openOperations(ids)).map((found) => found?.traceparent ?? undefined),
      async load(ids) {
        const [found, now] = await Promise.all([openOperations(ids), nowMicros(db)]);
        return found.map(
          (one) => one && { ...one, plan: one.plan as DirectPlan, ageMs: now / 1000 - one.requestedAt.getTime() },
        );
      },
      async commit(changes) {
        const updates = changes.map(({ facts: { id, plan, message }, patch, dueInMs }) => ({
          ...(patch ?? { state: "running" as const, message, plan }),
          id,
          planBefore: plan,
          dueInMs,
        }));
        const advanced = await inTransaction(db, (tx) => advanceDirectOperations(tx, updates));
        return updates.map(({ id }) => (advanced.has(id) ? "committed" : "stale"));
      },
    },
    { log, wakeUps: { bus, kind: "operation" }, sweepMs: 2_000 },
  );
}
