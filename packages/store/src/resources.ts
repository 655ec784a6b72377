// Writes to resources from outside their controller. A switch's row is locked before those of its resources.
import type { ResourceProgress, ResourceRecord } from "@signalbox/model";
import { type SQL, sql } from "drizzle-orm";
import { anyOf, insertRows, updateRows } from "./bulk.ts";
import type { Queryable } from "./database.ts";
import { enqueue, wakeUp } from "./outbox.ts";
import { resources } from "./schema/resources.ts";
import { explorations, siteOutbox, switches } from "./schema/site.ts";

/** What the API writes. */
export type DeclaredResource = Omit<ResourceRecord, keyof ResourceProgress | "revision">;

function sendWakeUps(tx: Queryable, woken: readonly { id: string }[]): Promise<void> {
  return enqueue(
    tx,
    siteOutbox,
    woken.map(({ id }) => wakeUp("resource", id)),
  );
}

async function wake(tx: Queryable, which: SQL): Promise<void> {
  const woken = await tx
    .update(resources)
    .set({ revision: sql`${resources.revision} + 1`, dueAt: sql`now()` })
    .where(which)
    .returning({ id: resources.id });
  await sendWakeUps(tx, woken);
}

/** For a change to what holds these switches' resources back, or to what they find there. */
export async function wakeResourcesOf(tx: Queryable, bmcMacs: readonly (string | null)[]): Promise<void> {
  const known = bmcMacs.filter((mac) => mac !== null);
  if (known.length > 0) await wake(tx, anyOf(resources.bmcMac, known));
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
  await updateRows(tx, resources, "id", edits);
  await wake(
    tx,
    anyOf(
      resources.id,
      edits.map(({ id }) => id),
    ),
  );
}

export async function deleteResources(tx: Queryable, by: { ids: string[] } | { bmcMacs: string[] }): Promise<void> {
  await tx.delete(resources).where("ids" in by ? anyOf(resources.id, by.ids) : anyOf(resources.bmcMac, by.bmcMacs));
}
