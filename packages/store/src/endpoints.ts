// What the component manager needs to know of a switch in order to reach it.
import type { Addresses, Identity, SwitchRecord } from "@signalbox/model";
import { eq, type SQL, sql } from "drizzle-orm";
import { anyOf } from "./bulk.ts";
import type { Queryable } from "./database.ts";
import { heldBackLogins } from "./rotation.ts";
import { leases } from "./schema/dhcp.ts";
import { expectedRacks, expectedSwitches, switches } from "./schema/site.ts";
import { selectByKeys } from "./select-by-keys.ts";
import { toSwitchRecord } from "./switch-rows.ts";

export type ExpectedSwitchRecord = typeof expectedSwitches.$inferSelect;

export interface EndpointRecord extends Addresses, Pick<Identity, "heldBack"> {
  expected: ExpectedSwitchRecord;
  /** Null for a switch that is expected but has not been discovered. */
  record: SwitchRecord | null;
  rackProfileId: string | null;
}

/** For a query that joins the expected switches. */
export const ADDRESSES: Record<keyof Addresses, SQL<string | null>> = {
  bmcIp: sql`coalesce(${expectedSwitches.bmcIp}, ${leasedAddress(sql`${expectedSwitches.bmcMac}`)})`,
  nvosIp: sql`coalesce(${expectedSwitches.nvosIp}, ${leasedAddress(sql`${expectedSwitches.nvosMacs}[1]`)})`,
};

const selectEndpoints = selectByKeys((db, keys) => {
  const macsOfIds = sql`array(select known.bmc_mac from ${switches} as known where ${anyOf(sql`known.id`, keys)})`;
  return db
    .select({
      expected: expectedSwitches,
      row: switches,
      rackProfileId: expectedRacks.rackProfileId,
      heldBack: heldBackLogins(expectedSwitches.bmcMac),
      ...ADDRESSES,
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

function leasedAddress(mac: SQL): SQL<string | null> {
  return sql`(select lease.address from ${leases} as lease where lease.mac = ${mac})`;
}
