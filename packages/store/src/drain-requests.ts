// The racks that rollouts, policies and replacements wait for. Each has the condition DrainRequested (X43).
import { DRAIN_LEASE_MS, type Waiter } from "@signalbox/model";
import { and, eq, sql } from "drizzle-orm";
import { anyOf, fromNow, insertRows, later, nowMicros } from "./bulk.ts";
import type { Queryable } from "./database.ts";
import { changeHolds } from "./hold-changes.ts";
import { drainRequests } from "./schema/holds.ts";

/** A request is written again only when this much of its lease has gone. */
const RENEW_AFTER_MS = DRAIN_LEASE_MS / 3;

/**
 * Says which racks the waiter waits for now, in place of those that it named before. An empty list withdraws them all.
 *
 * A scheduler takes such a rack out of use. So name only racks that the waiter would start on now if they were free: none while
 * it is paused or its window is closed, and no more than it has room for. Go on naming a rack until its work is accepted.
 *
 * Call it at least once a minute, or the requests lapse; a call that changes nothing costs one read. Call it once in a
 * transaction, after every rack, switch, operation and claim has been locked.
 */
export async function requestDrain(tx: Queryable, waiter: Waiter, rackIds: readonly string[]): Promise<void> {
  const { kind: waiterKind, id: waiterId, requester } = waiter;
  const isOwn = and(eq(drainRequests.waiterKind, waiterKind), eq(drainRequests.waiterId, waiterId));
  const stored = await tx
    .select({
      rackId: drainRequests.rackId,
      isFresh: sql<boolean>`${drainRequests.lapsesAt} > ${fromNow(DRAIN_LEASE_MS - RENEW_AFTER_MS)}`,
    })
    .from(drainRequests)
    .where(isOwn);
  const wanted = new Set(rackIds);
  const dropped = stored.map(({ rackId }) => rackId).filter((rackId) => !wanted.has(rackId));
  const fresh = new Set(stored.filter(({ isFresh }) => isFresh).map(({ rackId }) => rackId));
  const due = [...wanted].filter((rackId) => !fresh.has(rackId));
  if (dropped.length + due.length === 0) return;

  await changeHolds(tx, [...dropped, ...due], async () => {
    const now = await nowMicros(tx);
    const times = { since: later(now, 0), lapsesAt: later(now, DRAIN_LEASE_MS) };
    await tx.delete(drainRequests).where(and(isOwn, anyOf(drainRequests.rackId, dropped)));
    await insertRows(
      tx,
      drainRequests,
      due.map((rackId) => ({ rackId, waiterKind, waiterId, requester, ...times })),
      sql`on conflict (rack_id, waiter_kind, waiter_id) do update set lapses_at = excluded.lapses_at`,
    );
  });
}
