// The explorer's side of the suppression handshake. A probe is committed before its look for a suppression, and a
// suppression before the look for probes that acknowledges it. So of the two, at least one sees the other.

import { anyOf, type Database, fromNow, type Queryable } from "@signalbox/store";
import { bmcSuppressions, probes } from "@signalbox/store/site";
import { and, eq, sql } from "drizzle-orm";

export type Probe = Omit<typeof probes.$inferSelect, "endsBy">;

/** Says of each probe whether it may go ahead. Either way it counts as under way until it is ended, or for `forMs`. */
export async function beginProbes(db: Database, wanted: readonly Probe[], forMs: number): Promise<boolean[]> {
  const ids = wanted.map(({ id }) => id);
  const macs = wanted.map(({ bmcMac }) => bmcMac);
  await db.execute(sql`
    insert into ${probes} (id, bmc_mac, ends_by)
    select *, ${fromNow(forMs)} from unnest(${sql.param(ids)}::uuid[], ${sql.param(macs)}::text[])`);
  const rows = await db
    .select({ mac: bmcSuppressions.mac })
    .from(bmcSuppressions)
    .where(and(anyOf(bmcSuppressions.mac, macs), eq(bmcSuppressions.subsystem, "site_explorer")));
  const suppressed = new Set(rows.map(({ mac }) => mac));
  return macs.map((mac) => !suppressed.has(mac));
}

export async function endProbes(db: Queryable, ids: readonly string[]): Promise<void> {
  await db.delete(probes).where(anyOf(probes.id, ids));
}

export async function forgetLapsedProbes(db: Queryable): Promise<void> {
  await db.delete(probes).where(sql`${probes.endsBy} <= now()`);
}
