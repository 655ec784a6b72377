// A rack is due by its own timer, or by the timer of a wake-up that no pass has answered yet.
import { anyOf, type Queryable, type Timers, timersOf } from "@signalbox/store";
import { racks, rackWakeUps } from "@signalbox/store/site";

export function rackTimers(db: Queryable): Timers {
  const own = timersOf(db, racks, racks.id);
  const woken = timersOf(db, rackWakeUps, rackWakeUps.rackId, rackWakeUps.id);
  return {
    async claim(limit, leaseMs) {
      const first = await own.claim(limit, leaseMs);
      const second = await woken.claim(limit - first.ids.length, leaseMs);
      const next = [first.nextInMs, second.nextInMs].filter((ms) => ms !== null);
      return { ids: [...first.ids, ...second.ids], nextInMs: next.length > 0 ? Math.min(...next) : null };
    },
    async renew(ids, leaseMs) {
      await own.renew(ids, leaseMs);
      await woken.renew(ids, leaseMs);
    },
  };
}

/** The ids of each rack's wake-ups. Read them before the racks, so that a pass sees every change whose wake-up it deletes. */
export async function readWakeUps(db: Queryable, rackIds: string[]): Promise<(rackId: string) => number[]> {
  const rows = await db.select().from(rackWakeUps).where(anyOf(rackWakeUps.rackId, rackIds));
  const byRack = Map.groupBy(rows, ({ rackId }) => rackId);
  return (rackId) => byRack.get(rackId)?.map(({ id }) => id) ?? [];
}

export async function deleteWakeUps(tx: Queryable, ids: number[]): Promise<void> {
  if (ids.length > 0) await tx.delete(rackWakeUps).where(anyOf(rackWakeUps.id, ids));
}
