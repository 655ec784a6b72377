// Declaring resources, for the API and for the config controller's selectors. Both hold `lockDeclarations`.
import type { DeclaredResource } from "@signalbox/model";
import { eq, type SQL, sql } from "drizzle-orm";
import { anyOf, EDITED, insertRows, updateRows } from "./bulk.ts";
import type { Queryable } from "./database.ts";
import { enqueue, wakeUp } from "./outbox.ts";
import { RESOURCE_OWNER, type ResourceOwner } from "./resource-views.ts";
import { resources } from "./schema/resources.ts";
import { expectedSwitches, explorations, siteOutbox, switches } from "./schema/site.ts";

/** In order of BMC MAC. `where` may name columns of the switch and its expected switch. */
export function readResourceOwners(db: Queryable, where: SQL | undefined): Promise<ResourceOwner[]> {
  return db
    .select(RESOURCE_OWNER)
    .from(expectedSwitches)
    .leftJoin(switches, eq(switches.bmcMac, expectedSwitches.bmcMac))
    .where(where)
    .orderBy(expectedSwitches.bmcMac);
}

function sendWakeUps(tx: Queryable, woken: readonly { id: string }[]): Promise<void> {
  return enqueue(
    tx,
    siteOutbox,
    woken.map(({ id }) => wakeUp("resource", id)),
  );
}

/** Requests that declare resources take turns, so that each is judged against all the earlier ones. */
export async function lockDeclarations(tx: Queryable): Promise<void> {
  await tx.execute(sql`select pg_advisory_xact_lock(hashtext('signalbox resources'))`);
}

export async function createResources(tx: Queryable, created: readonly DeclaredResource[]): Promise<void> {
  if (created.length === 0) return;
  // Whoever lifts a hold meanwhile would not see the new rows, and so not wake them. The order is the explorer's.
  const macs = created.map(({ bmcMac }) => bmcMac);
  await tx.execute(
    sql`select from ${explorations} where ${anyOf(explorations.bmcMac, macs)} order by bmc_mac for share`,
  );
  await tx.execute(sql`select from ${switches} where ${anyOf(switches.bmcMac, macs)} order by id for share`);
  await insertRows(tx, resources, created);
  await sendWakeUps(tx, created);
}

export type ResourceEdit = Pick<DeclaredResource, "id"> & Partial<DeclaredResource>;

/** Every edit must set the same columns. */
export async function editResources(tx: Queryable, edits: readonly ResourceEdit[]): Promise<void> {
  if (edits.length === 0) return;
  await updateRows(tx, resources, "id", edits, EDITED);
  await sendWakeUps(tx, edits);
}
