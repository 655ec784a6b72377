// How a new key becomes the writing one, while the replicas' key files change at different times.
//
// A replica whose first key is new offers it, and one that lacks the key withdraws the offer. An offer that has stood
// for several polls is known to every replica that runs, and then the key takes over. A key that has been replaced never
// writes again, or a replica with an old file could seal secrets with a key that has leaked, or is about to be dropped.
import { type Database, inTransaction } from "@signalbox/store";
import { keys } from "@signalbox/store/vault";
import { and, eq, inArray, isNotNull, lt, sql } from "drizzle-orm";

/** The file is polled, because a watch misses the swap of links by which Kubernetes updates a secret. */
export const KEY_FILE_POLL_MS = 2000;
const OFFER_STANDS_MS = 3 * KEY_FILE_POLL_MS;

async function takeOver(db: Database, id: string): Promise<void> {
  await inTransaction(db, async (tx) => {
    await tx.execute(sql`lock table ${keys} in exclusive mode`);
    const hasStood = lt(keys.offeredAt, sql`now() - ${OFFER_STANDS_MS} * interval '1 ms'`);
    const [taken] = await tx
      .update(keys)
      .set({ offeredAt: null })
      .where(and(eq(keys.id, id), hasStood))
      .returning();
    if (!taken) return;
    await tx.delete(keys).where(isNotNull(keys.offeredAt));
    await tx.update(keys).set({ writing: eq(keys.id, id) });
  });
}

/** One replica's part, for each poll. `held` is its file's keys. Returns what holds the site up, if this replica does. */
export async function advanceSuccession(
  db: Database,
  [first, ...others]: [string, ...string[]],
): Promise<string | undefined> {
  const known = await db.select().from(keys);
  const own = known.find(({ id }) => id === first);
  if (!own) await db.insert(keys).values({ id: first, writing: false, offeredAt: sql`now()` }).onConflictDoNothing();
  else if (own.offeredAt) await takeOver(db, first);

  const lacking = known
    .filter(({ id, offeredAt }) => offeredAt && id !== first && !others.includes(id))
    .map(({ id }) => id);
  if (lacking.length > 0) {
    await db.delete(keys).where(and(inArray(keys.id, lacking), isNotNull(keys.offeredAt)));
    return `the new key ${lacking.join(", ")} is not used until this replica's key file has it too`;
  }
  const isReplaced = own && !own.writing && !own.offeredAt;
  return isReplaced ? `the first key of the key file, ${first}, has been replaced and does not write again` : undefined;
}
