import { and, count, desc, eq, gt, inArray, lt, sql } from "drizzle-orm";
import { anyOf } from "./bulk.ts";
import type { Queryable } from "./database.ts";
import { enqueue, wakeUp } from "./outbox.ts";
import { rolloutRacks, rollouts } from "./schema/racks.ts";
import { siteOutbox } from "./schema/site.ts";

export type RolloutRecord = typeof rollouts.$inferSelect;
export type RolloutRack = typeof rolloutRacks.$inferSelect;
export type RolloutTally = Record<RolloutRack["state"], number>;

/** Whoever changes a rollout holds this lock, which is what makes its limit hold across replicas. */
export async function lockRollout(tx: Queryable, id: string): Promise<RolloutRecord | undefined> {
  return (await tx.select().from(rollouts).where(eq(rollouts.id, id)).for("no key update"))[0];
}

export async function cancelRollout(tx: Queryable, id: string, cancelledBy: string): Promise<void> {
  await tx.update(rollouts).set({ cancelledBy, dueAt: sql`now()` }).where(eq(rollouts.id, id));
  await enqueue(tx, siteOutbox, [wakeUp("rollout", id)]);
}

/** Newest first. */
export function findRollouts(
  db: Queryable,
  { id, beforeSequence, rackId }: { id?: string; beforeSequence?: number; rackId?: string },
  limit: number,
): Promise<RolloutRecord[]> {
  const where = and(
    id ? eq(rollouts.id, id) : undefined,
    beforeSequence ? lt(rollouts.sequence, beforeSequence) : undefined,
    rackId
      ? inArray(
          rollouts.id,
          db.select({ id: rolloutRacks.rolloutId }).from(rolloutRacks).where(eq(rolloutRacks.rackId, rackId)),
        )
      : undefined,
  );
  return db.select().from(rollouts).where(where).orderBy(desc(rollouts.sequence)).limit(limit);
}

/** In the order in which they are taken. */
export function findRolloutRacks(
  db: Queryable,
  id: string,
  { state, afterPosition = -1 }: { state?: RolloutRack["state"]; afterPosition?: number } = {},
  limit: number = Number.MAX_SAFE_INTEGER,
): Promise<RolloutRack[]> {
  return db
    .select()
    .from(rolloutRacks)
    .where(
      and(
        eq(rolloutRacks.rolloutId, id),
        state && eq(rolloutRacks.state, state),
        gt(rolloutRacks.position, afterPosition),
      ),
    )
    .orderBy(rolloutRacks.position)
    .limit(limit);
}

export async function tallyRollouts(db: Queryable, ids: string[]): Promise<RolloutTally[]> {
  const { rolloutId, state } = rolloutRacks;
  const rows = await db
    .select({ rolloutId, state, total: count() })
    .from(rolloutRacks)
    .where(anyOf(rolloutId, ids))
    .groupBy(rolloutId, state);
  const tallies = new Map(ids.map((id) => [id, { waiting: 0, running: 0, succeeded: 0, failed: 0, skipped: 0 }]));
  for (const row of rows) Object.assign(tallies.get(row.rolloutId) ?? {}, { [row.state]: row.total });
  return ids.map((id) => tallies.get(id) as RolloutTally);
}
