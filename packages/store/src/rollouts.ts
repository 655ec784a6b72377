import { and, count, desc, eq, gt, inArray, lt, sql } from "drizzle-orm";
import { anyOf, fromNow, insertRows } from "./bulk.ts";
import type { Queryable } from "./database.ts";
import { enqueue, wakeUp } from "./outbox.ts";
import { rolloutRacks, rollouts } from "./schema/racks.ts";
import { siteOutbox } from "./schema/site.ts";

export type RolloutRecord = typeof rollouts.$inferSelect;
export type RolloutRack = typeof rolloutRacks.$inferSelect;
export type RolloutTally = Record<RolloutRack["state"], number>;

export async function openRollout(
  tx: Queryable,
  rollout: Pick<RolloutRecord, "id" | "requester" | "maxConcurrent" | "maxFailures">,
  entries: Pick<RolloutRack, "rackId" | "plan" | "state" | "message">[],
): Promise<void> {
  await tx.insert(rollouts).values({ ...rollout, state: "running", dueAt: sql`now()` });
  await insertRows(
    tx,
    rolloutRacks,
    entries.map((entry, position) => ({ ...entry, rolloutId: rollout.id, position })),
  );
  await enqueue(tx, siteOutbox, [wakeUp("rollout", rollout.id)]);
}

/** Whoever changes a rollout holds this lock, which is what makes its limit hold across replicas. */
export async function lockRollout(tx: Queryable, id: string): Promise<RolloutRecord | undefined> {
  return (await tx.select().from(rollouts).where(eq(rollouts.id, id)).for("no key update"))[0];
}

export async function cancelRollout(tx: Queryable, id: string, cancelledBy: string): Promise<void> {
  await tx.update(rollouts).set({ cancelledBy, dueAt: sql`now()` }).where(eq(rollouts.id, id));
  await enqueue(tx, siteOutbox, [wakeUp("rollout", id)]);
}

export async function saveRollout(
  tx: Queryable,
  id: string,
  { state, message }: Pick<RolloutRecord, "state" | "message">,
  dueInMs: number,
): Promise<void> {
  const timing = state === "running" ? { dueAt: fromNow(dueInMs) } : { dueAt: null, endedAt: sql`now()` };
  await tx
    .update(rollouts)
    .set({ state, message, ...timing })
    .where(eq(rollouts.id, id));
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

export async function saveRolloutRacks(tx: Queryable, id: string, entries: readonly RolloutRack[]): Promise<void> {
  if (entries.length === 0) return;
  const rows = entries.map(({ position, state, operationId, message }) => ({ position, state, operationId, message }));
  await tx.execute(sql`
    update ${rolloutRacks} as entry set state = given.state, operation_id = given."operationId", message = given.message
    from json_to_recordset(${JSON.stringify(rows)}) as given(position int, state text, "operationId" uuid, message text)
    where entry.rollout_id = ${id} and entry.position = given.position`);
}

export async function skipWaitingRacks(tx: Queryable, id: string, message: string): Promise<void> {
  await tx
    .update(rolloutRacks)
    .set({ state: "skipped", message })
    .where(and(eq(rolloutRacks.rolloutId, id), eq(rolloutRacks.state, "waiting")));
}
