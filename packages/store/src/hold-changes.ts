// The one way to change a rack's holds or drain requests, so that each change has its event and its timer.
import { isDeepStrictEqual } from "node:util";
import { formatVersion, nextVersion, rackHoldsFields, stamp, UNHELD } from "@signalbox/model";
import { and, not, sql } from "drizzle-orm";
import { anyOf, insertRows, nowMicros, updateRows } from "./bulk.ts";
import type { Queryable } from "./database.ts";
import { DRAIN_IN_FORCE, HOLD_IN_FORCE, readRackHolds } from "./holds.ts";
import { enqueue, objectEvent } from "./outbox.ts";
import { wakeRacks } from "./racks.ts";
import { drainRequests, holdSubjects, holds } from "./schema/holds.ts";
import { racks } from "./schema/racks.ts";
import { siteOutbox } from "./schema/site.ts";

/** Those of these racks whose controller looks at holds, because their first ingestion is still to come. */
export async function findAwaitingIngestion(db: Queryable, rackIds: readonly string[]): Promise<string[]> {
  const rows = await db
    .select({ id: racks.id })
    .from(racks)
    .where(and(anyOf(racks.id, rackIds), sql`${racks.state}->>'state' in ('created', 'discovering')`));
  return rows.map(({ id }) => id);
}

async function publish(tx: Queryable, rackIds: string[]): Promise<void> {
  // The timer comes first. Whatever ends after it is set is then either left out below, or makes it due.
  const subjects = await tx
    .update(holdSubjects)
    .set({
      dueAt: sql`least(
        (select min(ends_at) from ${holds} as own where own.rack_id = ${holdSubjects.rackId}),
        (select min(lapses_at) from ${drainRequests} as own where own.rack_id = ${holdSubjects.rackId}))`,
    })
    .where(anyOf(holdSubjects.rackId, rackIds))
    .returning();
  const current = await readRackHolds(tx, rackIds);
  const now = await nowMicros(tx);
  const news = subjects.flatMap(({ rackId, published: before, version }) => {
    const published = rackHoldsFields(rackId, current.get(rackId) ?? UNHELD);
    return isDeepStrictEqual(published, before) ? [] : { rackId, published, version: nextVersion(version, now) };
  });
  await updateRows(tx, holdSubjects, "rackId", news);
  await enqueue(
    tx,
    siteOutbox,
    news.map(({ published, version }) => objectEvent("holds", { ...published, ...stamp(version) })),
  );
  const free = news.filter(({ published }) => published.holds.length === 0).map(({ rackId }) => rackId);
  if (free.length > 0) await wakeRacks(tx, await findAwaitingIngestion(tx, free));
}

/**
 * Removes what has ended on these racks, runs `change`, and publishes the result. Its locks come after all others of
 * a transaction.
 */
export async function changeHolds<Result>(
  tx: Queryable,
  named: readonly string[],
  change: () => Promise<Result>,
): Promise<Result> {
  const rackIds = [...new Set(named)].sort();
  // A conflict whose condition is false locks the row without writing it.
  await insertRows(
    tx,
    holdSubjects,
    rackIds.map((rackId) => ({ rackId, version: formatVersion(0, 0) })),
    sql`on conflict (rack_id) do update set due_at = null where false`,
  );
  await tx.delete(holds).where(and(anyOf(holds.rackId, rackIds), not(HOLD_IN_FORCE)));
  await tx.delete(drainRequests).where(and(anyOf(drainRequests.rackId, rackIds), not(DRAIN_IN_FORCE)));
  const result = await change();
  await publish(tx, rackIds);
  return result;
}

/** For a stream that has lost its events, or is ahead of the database. Each rack's timer sends its event again. */
export async function republishHolds(db: Queryable): Promise<void> {
  await db.update(holdSubjects).set({ published: null, dueAt: sql`now()` });
}
