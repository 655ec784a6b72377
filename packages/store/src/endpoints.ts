// What the component manager needs to know of a switch in order to reach it.
import type { SwitchRecord } from "@signalbox/model";
import { eq, type SQL, sql } from "drizzle-orm";
import { anyOf } from "./bulk.ts";
import type { Queryable } from "./database.ts";
import { leases } from "./schema/dhcp.ts";
import { expectedRacks, expectedSwitches, switches } from "./schema/site.ts";
import { selectByKeys } from "./select-by-keys.ts";
import { toSwitchRecord } from "./switch-rows.ts";

export type ExpectedSwitchRecord = typeof expectedSwitches.$inferSelect;

export interface EndpointRecord {
  expected: ExpectedSwitchRecord;
  /** Null for a switch that is expected but has not been discovered. */
  record: SwitchRecord | null;
  rackProfileId: string | null;
  /** Of the BMC and of the primary NVOS port: the fixed address, or else the last one leased. */
  bmcIp: string | null;
  nvosIp: string | null;
}

const selectEndpoints = selectByKeys((db, keys) => {
  const { bmcMac, bmcIp, nvosMacs, nvosIp } = expectedSwitches;
  const macsOfIds = sql`array(select known.bmc_mac from ${switches} as known where ${anyOf(sql`known.id`, keys)})`;
  return db
    .select({
      expected: expectedSwitches,
      row: switches,
      rackProfileId: expectedRacks.rackProfileId,
      bmcIp: sql<string | null>`coalesce(${bmcIp}, ${leasedAddress(sql`${bmcMac}`)})`,
      nvosIp: sql<string | null>`coalesce(${nvosIp}, ${leasedAddress(sql`${nvosMacs}[1]`)})`,
    })
    .from(expectedSwitches)
    .leftJoin(switches, eq(switches.bmcMac, expectedSwitches.bmcMac))
    .leftJoin(expectedRacks, eq(expectedRacks.rackId, sql`coalesce(${switches.rackId}, ${expectedSwitches.rackId})`))
    .where(sql`${expectedSwitches.bmcMac} = any(${keys}::text[] || ${macsOfIds})`);
});

/** Keyed by each switch id or BMC MAC that was asked for and found. */
export async function findEndpoints(db: Queryable, targets: readonly string[]): Promise<Map<string, EndpointRecord>> {
  const rows = await selectEndpoints(db, targets);

  const found = new Map<string, EndpointRecord>();
  for (const { row, ...rest } of rows) {
    const endpoint = { ...rest, record: row && toSwitchRecord(row) };
    found.set(rest.expected.bmcMac, endpoint);
    if (row) found.set(row.id, endpoint);
  }
  return found;
}

export function leasedAddress(mac: SQL): SQL<string | null> {
  return sql`(select lease.address from ${leases} as lease where lease.mac = ${mac})`;
}
