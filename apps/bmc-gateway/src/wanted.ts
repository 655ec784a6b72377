import { AWAITS_HOLD, type Queryable } from "@signalbox/store";
import { switches } from "@signalbox/store/site";
import { sql } from "drizzle-orm";

/**
 * Whether the site still wants this reset or this password. Its request may be older than a failover that lost the record of its first
 * sending. By then the switch is paused, or waits for no such call (X35). A switch that has been removed has no
 * claim, so its rack may be held (X43). It is one expression, so it sees one moment.
 */
export async function isStillWanted(db: Queryable, { key, mac }: { key: string; mac: string }): Promise<boolean> {
  const { rows } = await db.execute<{
    wanted: boolean;
  }>(sql`select not ${AWAITS_HOLD} and exists (select from ${switches}
    where bmc_mac = ${mac} and pause is null and call_key = ${key}) as wanted`);
  return rows[0]?.wanted ?? false;
}
