// Finds switches whose records are gone by what they were once called.
import { parseMac } from "@signalbox/model";
import { desc, sql } from "drizzle-orm";
import { anyOf } from "./bulk.ts";
import type { Queryable } from "./database.ts";
import { removedSwitches } from "./schema/details.ts";
import { expectedSwitches, switches } from "./schema/site.ts";

/** Call it just before the records are deleted. */
export async function rememberRemoved(tx: Queryable, ids: readonly string[]): Promise<void> {
  await tx.execute(sql`
    insert into ${removedSwitches} (id, bmc_mac, names)
    select own.id, bmc_mac, array(
      select distinct lower(known) from unnest(
        array[own.id, own.name, own.serial_number, bmc_mac, expected.name, expected.serial_number] || expected.nvos_macs
      ) as known where known <> '')
    from ${switches} as own left join ${expectedSwitches} as expected using (bmc_mac) where ${anyOf(sql`own.id`, ids)}`);
}

/** By id, name, serial number or MAC. The one that was removed last comes first. */
export function findRemovedSwitches(db: Queryable, name: string): Promise<{ id: string; bmcMac: string | null }[]> {
  const { id, bmcMac, names, sequence } = removedSwitches;
  return db
    .select({ id, bmcMac })
    .from(removedSwitches)
    .where(sql`${names} && array[lower(${name.trim()}), lower(${parseMac(name) ?? name})]`)
    .orderBy(desc(sequence));
}
