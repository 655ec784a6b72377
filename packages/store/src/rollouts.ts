import { and, count, desc, eq, gt, inArray, isNotNull, isNull, lt, type SQL, sql } from "drizzle-orm";
import { anyOf } from "./bulk.ts";
import type { Queryable } from "./database.ts";
import { enqueue, wakeUp } from "./outbox.ts";
import { rolloutRacks, rollouts } from "./schema/racks.ts";
import { siteOutbox } from "./schema/site.ts";

export type RolloutRecord = typeof rollouts.$inferSelect;
export type RolloutRack = typeof rolloutRacks.$inferSelect;
export type RolloutTally = Record<RolloutRack["state"], number>;
export type RackCount = Pick<RolloutRack, "wave" | "state" | "reason" | "isAccepted"> & { total: number };

/** Whoever changes a rollout holds this lock, which is what makes its limit hold across replicas. */
export async function lockRollout(tx: Queryable, id: string): Promise<RolloutRecord | undefined> {
  return (await tx.select().from(rollouts).where(eq(rollouts.id, id)).for("no key update"))[0];
}

/** For a change from outside the runner, which is woken unless the rollout has ended and stays so. */
export async function editRollout(tx: Queryable, id: string, edit: Partial<RolloutRecord>): Promise<void> {
  const dueAt = edit.state === "running" ? sql`now()` : sql`case when ${rollouts.endedAt} is null then now() end`;
  await tx
    .update(rollouts)
    .set({ ...edit, dueAt })
    .where(eq(rollouts.id, id));
  await enqueue(tx, siteOutbox, [wakeUp("rollout", id)]);
}

export function cancelRollout(tx: Queryable, id: string, cancelledBy: string): Promise<void> {
  return editRollout(tx, id, { cancelledBy, waitingFor: null });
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
  { state, wave, afterPosition = -1 }: { state?: RolloutRack["state"]; wave?: number; afterPosition?: number } = {},
  limit: number = Number.MAX_SAFE_INTEGER,
): Promise<RolloutRack[]> {
  return db
    .select()
    .from(rolloutRacks)
    .where(
      and(
        eq(rolloutRacks.rolloutId, id),
        state && eq(rolloutRacks.state, state),
        wave === undefined ? undefined : eq(rolloutRacks.wave, wave),
        gt(rolloutRacks.position, afterPosition),
      ),
    )
    .orderBy(rolloutRacks.position)
    .limit(limit);
}

/** For each rollout, its racks that fare alike. */
export async function countRolloutRacks(db: Queryable, ids: string[]): Promise<RackCount[][]> {
  const { rolloutId, wave, state, reason, isAccepted } = rolloutRacks;
  const rows = await db
    .select({ rolloutId, wave, state, reason, isAccepted, total: count() })
    .from(rolloutRacks)
    .where(anyOf(rolloutId, ids))
    .groupBy(rolloutId, wave, state, reason, isAccepted);
  const byRollout = Map.groupBy(rows, (row) => row.rolloutId);
  return ids.map((id) => byRollout.get(id) ?? []);
}

/** Writes what changes of a rack as its rollout goes on. The caller has locked the rollout. */
export async function saveRolloutRacks(tx: Queryable, id: string, entries: readonly RolloutRack[]): Promise<void> {
  if (entries.length === 0) return;
  const rows = entries.map(({ position, state, operationId, message, wave, reason, askedAt, before, isAccepted }) => ({
    ...{ position, state, message, wave, reason, before },
    ...{ operation_id: operationId, asked_at: askedAt, is_accepted: isAccepted },
  }));
  await tx.execute(sql`
    update ${rolloutRacks} as entry set (state, operation_id, message, wave, reason, asked_at, before, is_accepted) =
      (given.state, given.operation_id, given.message, given.wave, given.reason, given.asked_at, given.before, given.is_accepted)
    from json_populate_recordset(null::${rolloutRacks}, ${JSON.stringify(rows)}) as given
    where entry.rollout_id = ${id} and entry.position = given.position`);
}

/** A rollout that stopped, and that nobody has resumed, cancelled or rolled back. */
export const IS_STOPPED: SQL | undefined = and(isNotNull(rollouts.stop), isNull(rollouts.cancelledBy));

/** Oldest first. */
export function findStoppedRollouts(db: Queryable, limit: number): Promise<RolloutRecord[]> {
  return db.select().from(rollouts).where(IS_STOPPED).orderBy(rollouts.sequence).limit(limit);
}
