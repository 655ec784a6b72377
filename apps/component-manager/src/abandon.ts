// Gives up a job that never ends, or whose outcome is unknown, and frees its switch (X32).

import { randomUUID } from "node:crypto";
import { type Abandonment, changed } from "@signalbox/api";
import type { Vault } from "@signalbox/bus";
import {
  type Claim,
  type Claims,
  type DirectPlan,
  describeCall,
  isManualWait,
  leavesPasswordUnsent,
  passwordPlan,
  type Refusal,
  type SwitchRecord,
  unsettledCall,
} from "@signalbox/model";
import type { UnsettledJob } from "@signalbox/proto/api";
import {
  abandonOperations,
  type Database,
  editRacks,
  editSwitches,
  findOperations,
  inTransaction,
  lockClaimsOf,
  lockRacks,
  lockSwitches,
  type OperationRecord,
  openDirectOperations,
  openOperations,
  type Queryable,
  readClaimsOf,
} from "@signalbox/store";
import { forgetSecrets } from "./direct/secrets.ts";
import { announceResults, findCalls, type NewResult, saveResults } from "./jobs/ledger.ts";
import { countEndedJobs } from "./jobs/metrics.ts";

const nothingToAbandon = (message: string): Refusal => ({ code: "wrongState", message });

function unsettledCalls({ byMac, now }: Claims): { bmcMac: string; call: NonNullable<Claim["call"]> }[] {
  return [...byMac].flatMap(([bmcMac, claim]) => {
    const call = claim.holder.kind !== "configuration" && unsettledCall(claim, now);
    return call ? { bmcMac, call } : [];
  });
}

/** For an operation that has no unsettled call. Only one that would otherwise stay open for good can be abandoned. */
function whyNotStuck(operation: OperationRecord, record: SwitchRecord | undefined): Refusal | undefined {
  const { slot, state, endedAt } = operation;
  if (endedAt)
    return nothingToAbandon(
      `the operation has already ${state === "cancelled" ? "been " : ""}${state}, and holds no switch`,
    );
  if (slot === "replacement") return nothingToAbandon("a replacement has no job of its own; cancel it instead");
  if (state === "pending") return nothingToAbandon("the operation has not started; cancel it instead");
  if (slot === "direct" || (slot === "decommission" && isManualWait(record?.outcome ?? null))) return undefined;
  const instead = slot === "rack" ? "; terminate the rack's maintenance instead" : "";
  return nothingToAbandon(`the operation has no job that is running, and none whose outcome is unknown${instead}`);
}

/** Takes back the request that a controller is working on, so that it sends nothing more for it. */
async function stopController(tx: Queryable, { slot, target }: OperationRecord, requester: string): Promise<void> {
  if (slot === "maintenance") await editSwitches(tx, [{ id: target, maintenanceRequested: null }]);
  if (slot === "rack") await editRacks(tx, [{ id: target, terminationRequested: requester }]);
}

/** Abandoning an image does not undo it, so its password job still follows (X31). */
async function owePasswords(tx: Queryable, ended: OperationRecord[], { byMac, now }: Claims): Promise<void> {
  const opened = ended.flatMap(({ id: parentId, slot, target, requester, plan: stored }) => {
    const plan = stored as DirectPlan;
    if (slot !== "direct" || !leavesPasswordUnsent(plan, byMac.get(plan.bmcMac)?.call)) return [];
    return {
      id: randomUUID(),
      target,
      kind: "password" as const,
      requester,
      parentId,
      plan: passwordPlan(plan.bmcMac),
    };
  });
  await openDirectOperations(tx, opened, now);
}

/** The operation, and those that took over its switches when it ended, as far as they are still open. */
async function familyOf(
  db: Queryable,
  id: string,
): Promise<{ operation?: OperationRecord; open: OperationRecord[]; ids: string[] }> {
  const [operation] = await findOperations(db, { ids: [id] });
  const successors = await findOperations(db, { parentIds: [id], onlyOpen: true });
  const open = [
    ...(operation && !operation.endedAt ? [operation] : []),
    ...successors.filter(({ kind }) => kind !== "password"),
  ];
  return { operation, open, ids: [id, ...open.map((one) => one.id)] };
}

/** Gives the operations that it ended and their jobs, or why it changed nothing. */
async function abandonIn(
  tx: Queryable,
  { id, requester, reason, jobIds, dryRun }: Abandonment,
  target: string | undefined,
): Promise<{ ended: OperationRecord[]; jobs: UnsettledJob[] } | Refusal> {
  await lockRacks(tx, target ? [target] : []);
  const [record] = await lockSwitches(tx, target ? [target] : []);
  const { operation, open, ids } = await familyOf(tx, id);
  const claims = await lockClaimsOf(tx, ids);
  const unsettled = unsettledCalls(claims);
  const inFlight = unsettled.find(({ call }) => call.outcome === "in_flight");
  if (inFlight) {
    const message = `${describeCall(inFlight.call)} has no answer yet; try again when it has one, or its time is up`;
    return { code: "claimed", message };
  }
  if (unsettled.length === 0 && !open.some((one) => one.id !== id)) {
    const refusal = operation ? whyNotStuck(operation, record) : nothingToAbandon(`the claim ${id} holds no switch`);
    if (refusal) return refusal;
  }
  const jobs = [
    ...new Map(unsettled.map(({ call }) => [call.key, { id: call.key, description: describeCall(call) }])).values(),
  ];
  const unseen = jobIds && jobs.find((job) => !jobIds.includes(job.id));
  if (unseen) return changed(`the operation has gone on to ${unseen.description}`, { operationId: id });
  if (dryRun) return { ended: [], jobs };

  const message = `abandoned by ${requester}: ${reason}`;
  const results = unsettled.map(
    ({ bmcMac, call }): NewResult => ({ key: call.key, bmcMac, result: { outcome: "abandoned", message } }),
  );
  const saved = await saveResults(tx, results, ["queued", "running", "verifying", "unknown"]);
  await announceResults(tx, saved);
  countEndedJobs(saved.filter(({ jobId }) => jobId));
  for (const one of open) await stopController(tx, one, requester);
  await abandonOperations(tx, ids, message);
  await owePasswords(tx, open, claims);
  if (!operation) {
    // Bring-up and a rotation have no operation. This one lets the caller, and the switch's history, show what was done.
    const { kind, owner } = ([...claims.byMac.values()][0] as Claim).holder;
    const ended = { state: "failed" as const, code: "abandoned" as const, message, endedAt: claims.now };
    await openOperations(tx, [
      {
        id,
        target: owner.id,
        slot: "direct",
        kind: kind === "rotation" ? "password" : "bring-up",
        requester,
        ...ended,
      },
    ]);
  }
  return { ended: open, jobs };
}

export async function abandon(db: Database, vault: Vault, request: Abandonment): Promise<Refusal | UnsettledJob[]> {
  const { operation, ids } = await familyOf(db, request.id);
  // Reading a call whose sender has died turns it from in flight into unknown.
  await findCalls(
    db,
    unsettledCalls(await readClaimsOf(db, ids)).map(({ call }) => call.key),
  );
  const done = await inTransaction(db, (tx) => abandonIn(tx, request, operation?.target));
  if ("code" in done) return done;
  const direct = done.ended.filter(({ slot }) => slot === "direct");
  await Promise.all(direct.map(({ id, plan }) => forgetSecrets(vault, id, plan as DirectPlan)));
  return done.jobs;
}
