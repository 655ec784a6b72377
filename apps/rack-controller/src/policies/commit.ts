// Stores a pass. Its rollout is created in the same transaction, and only at the revision that was loaded, so neither a
// crash nor a second replica can make two.
import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { type PolicyRack, type PolicyRollout, policyRequester, strategySchema } from "@signalbox/model";
import { lockPolicy, sourceOf, withdrawRollout } from "@signalbox/policies";
import type { Change } from "@signalbox/reconciler";
import { createRollout } from "@signalbox/rollouts";
import { anyOf, fromNow, insertRows, type Queryable } from "@signalbox/store";
import { policies, policyRacks } from "@signalbox/store/site";
import { and, eq, not, or, sql } from "drizzle-orm";
import type { Verdict } from "./decide.ts";
import type { LoadedPolicy } from "./load.ts";

async function saveRacks(tx: Queryable, { policy, racks: loaded }: LoadedPolicy, racks: PolicyRack[]): Promise<void> {
  const changed = racks.filter((rack, index) => !isDeepStrictEqual(rack, loaded[index]?.earlier));
  const among = (some: PolicyRack[]) =>
    anyOf(
      policyRacks.rackId,
      some.map(({ rackId }) => rackId),
    );
  await tx.delete(policyRacks).where(and(eq(policyRacks.policyId, policy.id), or(among(changed), not(among(racks)))));
  await insertRows(
    tx,
    policyRacks,
    changed.map((rack) => ({ ...rack, policyId: policy.id })),
  );
}

async function startRollout(tx: Queryable, { policy, plans }: LoadedPolicy, rackIds: string[]): Promise<PolicyRollout> {
  const { name, spec } = policy;
  const id = randomUUID();
  await createRollout(tx, {
    id,
    requester: policyRequester(name),
    strategy: strategySchema.parse(spec.rollout ?? {}),
    racks: rackIds.flatMap((rackId) => plans.get(rackId) ?? []),
  });
  return { id, digest: spec.manifest.digest, source: sourceOf(spec) };
}

export async function commitPolicy(
  tx: Queryable,
  { facts, patch, dueInMs }: Change<LoadedPolicy, never, Verdict>,
): Promise<"committed" | "stale"> {
  const { policy, rollback, now } = facts;
  if ((await lockPolicy(tx, policy.id))?.revision !== policy.revision) return "stale";
  if (patch) await saveRacks(tx, facts, patch.racks);
  if (patch?.withdraw) await withdrawRollout(tx, policy);
  const found = patch && {
    stop: patch.stop,
    readiness: patch.readiness,
    rollout: patch.start.length > 0 ? await startRollout(tx, facts, patch.start) : policy.rollout,
    checkedDigest: policy.spec.manifest.digest,
    checkedAt: now,
    seenRollback: Math.max(policy.seenRollback, rollback?.sequence ?? 0),
  };
  await tx
    .update(policies)
    .set({ ...found, revision: sql`${policies.revision} + 1`, dueAt: fromNow(dueInMs ?? 0) })
    .where(eq(policies.id, policy.id));
  return "committed";
}
