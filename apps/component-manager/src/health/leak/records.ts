// What a leak's power-off leaves for people to read: audit entries, operations and a health report.
import { randomUUID } from "node:crypto";
import { type DirectRequest, type DirectResult, type Dispatched, findTargets, saveTargets } from "@signalbox/api";
import { isUnsent, type NewReport, newPlan, OWN_SOURCES, outcomeProblem } from "@signalbox/model";
import { openOperations, type Queryable } from "@signalbox/store";
import { auditEntries } from "@signalbox/store/audit";
import { eq } from "drizzle-orm";
import { POWER_OFF } from "../../direct/emergency.ts";
import type { LeakFacts, LeakPatch } from "./decide.ts";

export const REQUEST: DirectRequest = {
  kind: POWER_OFF.action,
  requester: "policy:on_leak",
  steps: [POWER_OFF],
  logins: {},
};

/** As for a call of the API, the entry comes first, and a crash leaves it with no result. */
export async function openAuditEntry(tx: Queryable, { id, bmcMac, leakSince }: LeakFacts): Promise<bigint> {
  const request = { switch: id, bmc_mac: bmcMac, leak_since: leakSince.toISOString() };
  const [entry] = await tx
    .insert(auditEntries)
    .values({
      requester: REQUEST.requester,
      via: "",
      role: "",
      method: "policy/PowerOffLeakingTray",
      request,
      isIndexed: true,
    })
    .returning({ id: auditEntries.id });
  await saveTargets(tx, entry?.id as bigint, await findTargets(tx, [{ switches: [id] }]));
  return entry?.id as bigint;
}

function statusOf({ outcome, isBackendDown }: Dispatched): string {
  if (outcome === "completed") return "OK";
  if (isBackendDown) return "UNAVAILABLE";
  return isUnsent(outcome) ? "FAILED_PRECONDITION" : "UNKNOWN";
}

export async function closeAuditEntry(db: Queryable, id: bigint, { answer, operationId }: DirectResult): Promise<void> {
  await db
    .update(auditEntries)
    .set({ result: statusOf(answer), message: answer.message, response: { operation_id: operationId } })
    .where(eq(auditEntries.id, id));
  if (operationId) await saveTargets(db, id, await findTargets(db, [{ operations: [operationId] }]));
}

/** For a power-off that was refused, or whose sender died. The emergency path records the others. */
export async function recordFailure(
  tx: Queryable,
  facts: LeakFacts,
  answer: Dispatched,
  requestedAt: Date = facts.now,
): Promise<string> {
  const id = randomUUID();
  await openOperations(tx, [
    {
      id,
      target: facts.id,
      slot: "direct",
      kind: REQUEST.kind,
      requester: REQUEST.requester,
      state: "failed",
      message: answer.message,
      code: answer.refusal?.code ?? outcomeProblem(answer.outcome),
      plan: newPlan(facts.bmcMac ?? "", [POWER_OFF]),
      requestedAt,
      endedAt: facts.now,
    },
  ]);
  return id;
}

export function powerOffReport({ state, problem }: LeakPatch): NewReport {
  const [source, probe] = [OWN_SOURCES.leakPowerOff, { id: "LeakPowerOff" }];
  if (state === "done") return { source, successes: [probe], alerts: [] };
  const message = `the tray leaks, and ${state === "owed" ? "has not" : "may not have"} been powered off: ${problem}`;
  return { source, successes: [], alerts: [{ ...probe, message, classifications: ["Hardware"] }] };
}
