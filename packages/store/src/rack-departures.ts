import { sql } from "drizzle-orm";
import { anyOf } from "./bulk.ts";
import type { Queryable } from "./database.ts";
import { rackDepartures } from "./schema/attention.ts";
import { racks } from "./schema/racks.ts";
import { switches } from "./schema/site.ts";

/** For switches that are about to be removed, or to move to another rack. */
export async function noteDepartures(tx: Queryable, switchIds: readonly string[]): Promise<void> {
  if (switchIds.length === 0) return;
  await tx.execute(sql`
    insert into ${rackDepartures} (rack_id, switch_id, name, bmc_mac)
    select rack.id, own.id, own.name, own.bmc_mac from ${switches} as own join ${racks} as rack on rack.id = own.rack_id
    where ${anyOf(sql`own.id`, switchIds)} for key share of rack skip locked
    on conflict (rack_id, switch_id) do update set name = excluded.name, bmc_mac = excluded.bmc_mac, at = now()`);
}
