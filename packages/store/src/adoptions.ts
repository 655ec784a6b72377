// What others than the controllers change of an adoption (X41).
import type { SwitchRecord } from "@signalbox/model";
import { and, isNotNull, sql } from "drizzle-orm";
import { anyOf } from "./bulk.ts";
import type { Queryable } from "./database.ts";
import { enqueue, wakeUp } from "./outbox.ts";
import { expectedSwitches, siteOutbox, switches } from "./schema/site.ts";

/** Those of these BMC MACs whose entry in the inventory asks for an adoption. */
export async function findToBeAdopted(db: Queryable, bmcMacs: readonly string[]): Promise<Set<string>> {
  if (bmcMacs.length === 0) return new Set();
  const { bmcMac, adoption } = expectedSwitches;
  const rows = await db
    .select({ bmcMac })
    .from(expectedSwitches)
    .where(and(anyOf(bmcMac, bmcMacs), isNotNull(adoption)));
  return new Set(rows.map((row) => row.bmcMac));
}

/** Has those of these switches that were adopted read again, and their racks' fabrics after them. */
export async function requestAdoptionReadings(tx: Queryable, ids: readonly string[]): Promise<void> {
  const { id, adoption, revision } = switches;
  const adopted = tx
    .select({ id })
    .from(switches)
    .where(and(anyOf(id, ids), isNotNull(adoption)))
    .orderBy(id)
    .for("no key update");
  const rows = await tx
    .update(switches)
    .set({ adoption: sql`${adoption} || '{"readAt": null}'`, revision: sql`${revision} + 1`, dueAt: sql`now()` })
    .where(sql`${id} = any(array(${adopted}))`)
    .returning({ id });
  await enqueue(
    tx,
    siteOutbox,
    rows.map((row) => wakeUp("switch", row.id)),
  );
}

/** For switches that are about to be removed. One that was decommissioned is out of service, and comes back by bring-up. */
export async function endAdoptions(tx: Queryable, records: readonly SwitchRecord[]): Promise<void> {
  const bmcMacs = records.flatMap(({ state, bmcMac }) =>
    state.state === "decommissioning" && state.decommissioning_state.state === "decommissioned" ? (bmcMac ?? []) : [],
  );
  if (bmcMacs.length === 0) return;
  await tx
    .update(expectedSwitches)
    .set({ adoption: null })
    .where(and(anyOf(expectedSwitches.bmcMac, bmcMacs), isNotNull(expectedSwitches.adoption)));
}
