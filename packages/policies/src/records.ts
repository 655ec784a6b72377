// Policies as the API and the rack controller both read and lock them. A policy is locked before its rollout.
import { type Declaration, type PolicyRack, policyRequester } from "@signalbox/model";
import { anyOf, cancelRollout, lockRollout, type Queryable } from "@signalbox/store";
import { declarations, policies, policyRacks } from "@signalbox/store/site";
import { count, eq } from "drizzle-orm";
import type { PolicySpec } from "./spec.ts";

type PolicyRecord = typeof policies.$inferSelect;

export type Policy = PolicyRecord & Omit<Declaration, "spec"> & { spec: PolicySpec };

/** In order of name. Without ids, all of them. */
export async function findPolicies(db: Queryable, ids?: readonly string[]): Promise<Policy[]> {
  const rows = await db
    .select({ record: policies, declaration: declarations })
    .from(policies)
    .innerJoin(declarations, eq(declarations.id, policies.id))
    .where(ids && anyOf(policies.id, ids))
    .orderBy(policies.name);
  return rows.map(({ record, declaration }) => ({ ...declaration, ...record, spec: declaration.spec as PolicySpec }));
}

export async function lockPolicy(tx: Queryable, id: string): Promise<PolicyRecord | undefined> {
  return (await tx.select().from(policies).where(eq(policies.id, id)).for("no key update"))[0];
}

/** In order of rack. */
export async function findPolicyRacks(db: Queryable, id: string): Promise<PolicyRack[]> {
  const rows = await db.select().from(policyRacks).where(eq(policyRacks.policyId, id)).orderBy(policyRacks.rackId);
  return rows.map(({ policyId: _, ...rack }) => rack);
}

/** Gives how many racks of a policy match, differ and are unknown. */
export async function tallyPolicies(db: Queryable): Promise<(id: string) => Record<PolicyRack["match"], number>> {
  const { policyId, match } = policyRacks;
  const rows = await db.select({ policyId, match, total: count() }).from(policyRacks).groupBy(policyId, match);
  const byPolicy = Map.groupBy(rows, (row) => row.policyId);
  return (id) => {
    const found = (byPolicy.get(id) ?? []).map((row) => [row.match, row.total]);
    return { matches: 0, differs: 0, unknown: 0, ...Object.fromEntries(found) };
  };
}

/**
 * Cancels the policy's rollout in the policy's own name, or gives up one that has failed, which nobody can then resume.
 * A person's cancellation stays on record as theirs.
 */
export async function withdrawRollout(tx: Queryable, { name, rollout }: PolicyRecord): Promise<void> {
  const record = rollout && (await lockRollout(tx, rollout.id));
  if (record?.cancelledBy === null && (record.endedAt === null || record.state === "failed"))
    await cancelRollout(tx, record.id, policyRequester(name));
}
