// Every request on a rack keeps its access token at the same path in the vault, so a late deletion could take the token
// of the next request. Whoever writes or deletes that token therefore holds a lock of its own for it. The rack's row
// would not do: a slow vault would then hold up the rack's passes, its pause and its switches' power calls.
import { needsRackToken, rackTokenPath } from "@signalbox/model";
import { sql } from "drizzle-orm";
import { anyOf } from "./bulk.ts";
import { type Database, inTransaction, type Queryable } from "./database.ts";
import { toRackRecord } from "./racks.ts";
import { racks } from "./schema/racks.ts";

/** Take it before any row lock, because its holder may be waiting for the vault. */
export async function lockRackTokens(tx: Queryable, rackIds: readonly string[]): Promise<void> {
  await tx.execute(sql`
    select pg_advisory_xact_lock(hashtext('signalbox rack token'), hashtext(id))
    from unnest(${sql.param(rackIds.toSorted())}::text[]) as id`);
}

/** Deletes the tokens of these racks, except where an open request still needs its own. */
export function deleteUnneededRackTokens(
  db: Database,
  vault: { delete(path: string): Promise<void> },
  rackIds: readonly string[],
): Promise<void> {
  return inTransaction(db, async (tx) => {
    await lockRackTokens(tx, rackIds);
    const records = (await tx.select().from(racks).where(anyOf(racks.id, rackIds))).map(toRackRecord);
    const needed = new Set(records.filter(needsRackToken).map(({ id }) => id));
    await Promise.all(rackIds.filter((id) => !needed.has(id)).map((id) => vault.delete(rackTokenPath(id))));
  });
}
