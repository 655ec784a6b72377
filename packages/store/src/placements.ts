// Asks the component manager to read switches' slots and trays.
import { sql } from "drizzle-orm";
import { anyOf, fromNow } from "./bulk.ts";
import type { Queryable } from "./database.ts";
import { placements } from "./schema/details.ts";
import { switches } from "./schema/site.ts";

/** A slot changes only when a tray is pulled, which its BMC's silence usually gives away. This is for the other times. */
export const PLACEMENT_INTERVAL_MS = 6 * 3_600_000;

/** Has slot and tray read again, at once or after `inMs`. Ids of no switch are passed over. */
export async function requestPlacements(tx: Queryable, switchIds: readonly string[], inMs = 0): Promise<void> {
  if (switchIds.length === 0) return;
  await tx.execute(sql`
    insert into ${placements} as own (id, due_at)
    select id, ${fromNow(inMs)} from ${switches} where ${anyOf(switches.id, switchIds)} order by id for key share
    on conflict (id) do update set due_at = excluded.due_at, failures = 0, revision = own.revision + 1`);
}
