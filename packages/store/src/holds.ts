// Reading the holds and drain requests that are in force, by the database's clock (X43).
import type { Hold, Obstacles, RackHolds } from "@signalbox/model";
import { and, eq, isNull, type SQL, sql } from "drizzle-orm";
import { anyOf } from "./bulk.ts";
import type { Queryable } from "./database.ts";
import { drainRequests, holds } from "./schema/holds.ts";
import { expectedSwitches, operations, switches } from "./schema/site.ts";
import { selectByKeys } from "./select-by-keys.ts";

export const HOLD_IN_FORCE: SQL = sql`(${holds.endsAt} is null or ${holds.endsAt} > clock_timestamp())`;
export const DRAIN_IN_FORCE: SQL = sql`${drainRequests.lapsesAt} > clock_timestamp()`;

const selectHolds = selectByKeys((db, keys) =>
  db
    .select()
    .from(holds)
    .where(and(anyOf(holds.rackId, keys), HOLD_IN_FORCE))
    .orderBy(holds.takenAt, holds.holder),
);

const selectDrainRequests = selectByKeys((db, keys) =>
  db
    .select()
    .from(drainRequests)
    .where(and(anyOf(drainRequests.rackId, keys), DRAIN_IN_FORCE))
    .orderBy(drainRequests.since, drainRequests.waiterId),
);

/** By rack id. A rack that is not held is left out. */
export async function readHolds(db: Queryable, rackIds: readonly string[]): Promise<Map<string, Hold[]>> {
  return Map.groupBy(await selectHolds(db, rackIds), ({ rackId }) => rackId);
}

/** By rack id. A rack that is neither held nor waited for is left out. */
export async function readRackHolds(db: Queryable, rackIds: readonly string[]): Promise<Map<string, RackHolds>> {
  const held = await readHolds(db, rackIds);
  const requests = (await selectDrainRequests(db, rackIds)).map(
    ({ rackId, waiterKind: kind, waiterId: id, requester, since }) => ({
      rackId,
      waiter: { kind, id, requester },
      since,
    }),
  );
  const waited = Map.groupBy(requests, ({ rackId }) => rackId);
  return new Map(
    [...held.keys(), ...waited.keys()].map((id) => [
      id,
      { holds: held.get(id) ?? [], drainRequests: waited.get(id) ?? [] },
    ]),
  );
}

// While a tray moves, nobody knows which of its two racks it is in, so the holds of both cover it.
const selectCovering = selectByKeys((db, keys) =>
  db
    .select({ bmcMac: expectedSwitches.bmcMac, hold: holds })
    .from(expectedSwitches)
    .leftJoin(switches, eq(switches.bmcMac, expectedSwitches.bmcMac))
    .innerJoin(holds, sql`${holds.rackId} in (${expectedSwitches.rackId}, ${switches.rackId})`)
    .where(and(anyOf(expectedSwitches.bmcMac, keys), HOLD_IN_FORCE))
    .orderBy(holds.takenAt, holds.holder),
);

/** The gate's facts about holds, for these switches. */
export async function readCoveringHolds(
  db: Queryable,
  bmcMacs: readonly string[],
): Promise<Pick<Obstacles, "holds" | "overriding">> {
  const rows = await selectCovering(db, bmcMacs);
  if (rows.length === 0) return { holds: new Map(), overriding: new Set() };
  const overriding = await db
    .select({ id: operations.id })
    .from(operations)
    .where(and(operations.overridesHolds, isNull(operations.endedAt)));
  const byMac = [...Map.groupBy(rows, ({ bmcMac }) => bmcMac)];
  return {
    holds: new Map(byMac.map(([bmcMac, own]) => [bmcMac, own.map(({ hold }) => hold)])),
    overriding: new Set(overriding.map(({ id }) => id)),
  };
}
