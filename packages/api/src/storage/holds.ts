// What the API reads in order to judge and to list holds.
import { claimOn, type HoldFacts } from "@signalbox/model";
import { anyOf, findOperations, lockClaims, lockRacks, lockSwitches, type Queryable } from "@signalbox/store";
import { claims, drainRequests, expectedSwitches, holds, switches } from "@signalbox/store/site";
import { and, eq, gt, isNotNull, type SQL, sql } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";

interface Tray {
  rackId: string | null;
  id: string | null;
  bmcMac: string | null;
}

/** By rack, the switches that are recorded or expected in it. A rack without any is left out. */
export async function findTrays(db: Queryable, rackIds: readonly string[]): Promise<Map<string | null, Tray[]>> {
  const trays: Tray[] = await db
    .select({
      rackId: expectedSwitches.rackId,
      id: switches.id,
      bmcMac: sql<string | null>`${expectedSwitches.bmcMac}`,
    })
    .from(expectedSwitches)
    .leftJoin(switches, eq(switches.bmcMac, expectedSwitches.bmcMac))
    .where(anyOf(expectedSwitches.rackId, rackIds))
    .union(
      db
        .select({ rackId: switches.rackId, id: switches.id, bmcMac: switches.bmcMac })
        .from(switches)
        .where(anyOf(switches.rackId, rackIds)),
    );
  return Map.groupBy(trays, ({ rackId }) => rackId);
}

/** By rack, the trays that were removed from it while a call of theirs was unsettled. */
async function findRemovedTrays(db: Queryable, rackIds: readonly string[]): Promise<Map<string, { bmcMac: string }[]>> {
  const rackId = sql<string>`rack_id`;
  const removed = await db
    .select({ rackId, bmcMac: claims.bmcMac })
    .from(claims)
    .crossJoinLateral(sql`jsonb_array_elements_text(${claims.call}->'rackIds') as rack_id`)
    .where(and(isNotNull(claims.holderId), anyOf(rackId, rackIds)));
  return Map.groupBy(removed, (tray) => tray.rackId);
}

export type RackWork = Omit<HoldFacts, "drainRequests" | "unlessDraining"> & { isEmpty: boolean };

/**
 * The work on each of these racks. Whatever accepts work or admits a call locks one of the same rows, so it is either
 * seen here, or will see the holds that this transaction takes.
 */
export async function lockRackWork(tx: Queryable, rackIds: readonly string[]): Promise<RackWork[]> {
  await lockRacks(tx, rackIds);
  const byRack = await findTrays(tx, rackIds);
  const all = [...byRack.values()].flat();
  const ids = all.flatMap(({ id }) => id ?? []);
  const removed = await findRemovedTrays(tx, rackIds);
  const macs = [...all, ...[...removed.values()].flat()].flatMap(({ bmcMac }) => bmcMac ?? []);
  const records = new Map((await lockSwitches(tx, ids)).map((record) => [record.id, record]));
  const locked = await lockClaims(tx, macs);
  const open = await findOperations(tx, { targets: [...rackIds, ...ids, ...macs], onlyOpen: true });
  const byTarget = Map.groupBy(open, ({ target }) => target);
  return rackIds.map((rackId) => {
    const trays = byRack.get(rackId) ?? [];
    const targets = [rackId, ...trays.flatMap(({ id, bmcMac }) => [id, bmcMac])];
    return {
      rackId,
      isEmpty: trays.length === 0,
      operations: targets.flatMap((target) => byTarget.get(target ?? "") ?? []),
      claims: [...trays, ...(removed.get(rackId) ?? [])].flatMap(({ bmcMac }) => claimOn(locked, bmcMac).claim ?? []),
      switches: trays.flatMap(({ id }) => records.get(id ?? "") ?? []),
      now: locked.now,
    };
  });
}

export async function findRacksHeldBy(db: Queryable, holder: string): Promise<string[]> {
  const rows = await db.select({ rackId: holds.rackId }).from(holds).where(eq(holds.holder, holder));
  return rows.map(({ rackId }) => rackId);
}

/** In order, the racks that have a hold or a drain request, which may just have ended. */
export async function findHeldRackIds(
  db: Queryable,
  { ids, afterId }: { ids?: string[]; afterId?: string },
  limit: number,
): Promise<string[]> {
  const wanted = (column: PgColumn): SQL | undefined =>
    and(ids && anyOf(column, ids), afterId === undefined ? undefined : gt(column, afterId));
  const rows = await db
    .select({ rackId: holds.rackId })
    .from(holds)
    .where(wanted(holds.rackId))
    .union(db.select({ rackId: drainRequests.rackId }).from(drainRequests).where(wanted(drainRequests.rackId)))
    .orderBy(sql`1`)
    .limit(limit);
  return rows.map(({ rackId }) => rackId);
}
