// Tells whether the database is still the one that has every commit (X35). A promoted standby begins a new timeline, and
// a copy in another cluster has another system identifier. Nothing is cached, since any transaction may reach another
// server than the last one did.
import { type SQL, sql } from "drizzle-orm";
import type { Queryable } from "./database.ts";
import { timeline } from "./schema/timeline.ts";

/**
 * `SYSTEM_IDENTIFIER/TIMELINE`, or null on a standby, which commits nothing. The name of a WAL file begins with the
 * timeline. The control file has it too, but only after a checkpoint.
 */
const CURRENT: SQL<string | null> = sql`case when not pg_is_in_recovery() then
  (pg_control_system()).system_identifier || '/' || ('x' || left(pg_walfile_name(pg_current_wal_lsn()), 8))::bit(32)::int
  end`;

/** True from a failover until the work that it could repeat has been held. */
export const AWAITS_HOLD: SQL<boolean> = sql`exists (select from ${timeline} where known <> ${CURRENT})`;

export const AWAITING_HOLD = "the database has failed over, and the work that this could repeat has not been held yet";

/** Ask before reading anything that the hold changes. If the answer is no, later statements see the whole hold. */
export async function awaitsHold(db: Queryable): Promise<boolean> {
  const { rows } = await db.execute<{ awaits: boolean }>(sql`select ${AWAITS_HOLD} as awaits`);
  return rows[0]?.awaits === true;
}

export interface TimelineChange {
  from: string;
  to: string;
}

/** Records the present timeline in place of another. Of transactions that try together, one gets the change. */
export async function acceptTimeline(tx: Queryable): Promise<TimelineChange | undefined> {
  const [change] = await tx
    .select({ from: timeline.known, to: sql<string>`${CURRENT}` })
    .from(timeline)
    .where(sql`known <> ${CURRENT}`)
    .for("update");
  if (change) await tx.update(timeline).set({ known: change.to });
  return change;
}

/** Begins to watch for a failover, from the present timeline, or ends that. It writes only if that is a change. */
export async function watchTimeline(db: Queryable, isWanted: boolean): Promise<void> {
  const isWatched = (await db.select().from(timeline)).length > 0;
  if (isWatched === isWanted) return;
  if (isWanted) await db.insert(timeline).values({ known: CURRENT }).onConflictDoNothing();
  else await db.delete(timeline);
}
