import { anyOf, type Queryable } from "@signalbox/store";
import { expectedMacs, expectedSwitches, interfaces } from "@signalbox/store/site";
import { and, eq, sql } from "drizzle-orm";
import type { InterfaceRecord } from "./switches.ts";

export function findInterfaces(
  db: Queryable,
  { id, address }: { id?: string; address?: string },
): Promise<(InterfaceRecord & { isPrimary: boolean })[]> {
  const { mac, kind, switchId } = interfaces;
  return db
    .select({
      mac,
      kind,
      switchId,
      id: interfaces.id,
      address: interfaces.address,
      isPrimary: sql<boolean>`${mac} = ${expectedSwitches.nvosMacs}[1]`,
    })
    .from(interfaces)
    .innerJoin(expectedMacs, eq(expectedMacs.mac, mac))
    .innerJoin(expectedSwitches, eq(expectedSwitches.bmcMac, expectedMacs.bmcMac))
    .where(and(id ? eq(interfaces.id, id) : undefined, address ? eq(interfaces.address, address) : undefined))
    .orderBy(mac);
}

/** Removes the interfaces of a BMC MAC and of the NVOS ports declared with it, and returns how many there were. */
export async function deleteInterfacesOf(tx: Queryable, bmcMac: string): Promise<number> {
  const macs = await tx.select({ mac: expectedMacs.mac }).from(expectedMacs).where(eq(expectedMacs.bmcMac, bmcMac));
  const { rowCount } = await tx.delete(interfaces).where(
    anyOf(
      interfaces.mac,
      macs.map(({ mac }) => mac),
    ),
  );
  return rowCount ?? 0;
}
