// Writes to resources from outside their controller. A switch's row is locked before those of its resources.
import { sql } from "drizzle-orm";
import { anyOf, insertRows } from "./bulk.ts";
import type { Queryable } from "./database.ts";
import { enqueue, wakeUp } from "./outbox.ts";
import { matchRequests, resources } from "./schema/resources.ts";
import { siteOutbox } from "./schema/site.ts";

/** For a change to what holds these switches' resources back, or to what they find there. */
export async function wakeResourcesOf(tx: Queryable, bmcMacs: readonly (string | null)[]): Promise<void> {
  const known = bmcMacs.filter((mac) => mac !== null);
  if (known.length === 0) return;
  const woken = await tx
    .update(resources)
    .set({ revision: sql`${resources.revision} + 1`, dueAt: sql`now()` })
    .where(anyOf(resources.bmcMac, known))
    .returning({ id: resources.id });
  await enqueue(
    tx,
    siteOutbox,
    woken.map(({ id }) => wakeUp("resource", id)),
  );
}

export async function deleteResources(tx: Queryable, by: { ids: string[] } | { bmcMacs: string[] }): Promise<void> {
  await tx.delete(resources).where("ids" in by ? anyOf(resources.id, by.ids) : anyOf(resources.bmcMac, by.bmcMacs));
}

/** For a change to what selectors go by: whether a switch is there, its name, serial number, rack or labels, or its resources. */
export async function requestMatching(tx: Queryable, bmcMacs: readonly (string | null)[]): Promise<void> {
  await insertRows(
    tx,
    matchRequests,
    [...new Set(bmcMacs)].flatMap((bmcMac) => (bmcMac === null ? [] : { bmcMac })),
  );
}
