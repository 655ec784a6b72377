import {
  addressesChanged,
  anyOf,
  insertRows,
  lockAddresses,
  type Queryable,
  requestExplorations,
} from "@signalbox/store";
import { expectedMacs, expectedSwitches, leases } from "@signalbox/store/site";
import { and, eq, getTableColumns, gt, sql } from "drizzle-orm";

export type Lease = Omit<typeof leases.$inferSelect, "reportedAt">;

export type LeaseView = typeof leases.$inferSelect & {
  /** Of the expected switch that declares the MAC. */
  bmcMac: string | null;
  switchName: string | null;
};

/**
 * Of two leases for one MAC or one address, the later holds, so that no switch's login goes to the device that has
 * taken its address over. Switches whose address has changed are explored afresh.
 */
export async function recordLeases(tx: Queryable, reported: readonly Lease[]): Promise<void> {
  const byMac = new Map(reported.map((lease) => [lease.mac, lease]));
  const byAddress = new Map(reported.map((lease) => [lease.address, lease]));
  const holding = [...byMac.values()].filter((lease) => byAddress.get(lease.address) === lease);

  // Two reports at once could otherwise both keep one address.
  await lockAddresses(tx);
  const before = await tx
    .delete(leases)
    .where(sql`${anyOf(leases.mac, [...byMac.keys()])} or ${anyOf(leases.address, [...byAddress.keys()])}`)
    .returning({ mac: leases.mac, address: leases.address });
  await insertRows(tx, leases, holding);

  const pairsOf = (all: typeof before): Set<string> => new Set(all.map(({ mac, address }) => `${mac} ${address}`));
  const changed = [...pairsOf(before).symmetricDifference(pairsOf(holding))].map((pair) => pair.replace(/ .*/, ""));
  const owners = await tx.select().from(expectedMacs).where(anyOf(expectedMacs.mac, changed));
  const bmcMacs = owners.map(({ bmcMac }) => bmcMac);
  await requestExplorations(tx, bmcMacs, "network");
  await addressesChanged(tx, bmcMacs);
}

/** In order of MAC. */
export function findLeases(
  db: Queryable,
  { macs, afterMac }: { macs?: readonly string[]; afterMac?: string },
  limit: number,
): Promise<LeaseView[]> {
  const { bmcMac, name } = expectedSwitches;
  return db
    .select({ ...getTableColumns(leases), bmcMac, switchName: name })
    .from(leases)
    .leftJoin(expectedMacs, eq(expectedMacs.mac, leases.mac))
    .leftJoin(expectedSwitches, eq(bmcMac, expectedMacs.bmcMac))
    .where(and(macs && anyOf(leases.mac, macs), afterMac ? gt(leases.mac, afterMac) : undefined))
    .orderBy(leases.mac)
    .limit(limit);
}
