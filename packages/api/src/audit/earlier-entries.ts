// Indexes the entries that version 0.1.0 wrote, by what their text names. Names and racks are read as they are today.
import { type Database, inTransaction } from "@signalbox/store";
import { auditEntries } from "@signalbox/store/audit";
import { desc, inArray, sql } from "drizzle-orm";
import { namedIn, tellsTargets } from "./named.ts";
import { findTargets, saveTargets } from "./targets.ts";

const BATCH = 50;

/** How a summary ends a list that it has cut short. */
const isCount = (text: string): boolean => /^and \d+ more$/.test(text);

/** Takes the newest first, and says whether there may be more. Replicas pass over each other's rows. */
function indexBatch(db: Database, retentionDays: number): Promise<boolean> {
  return inTransaction(db, async (tx) => {
    const entries = await tx
      .select()
      .from(auditEntries)
      // Older ones are left to pruning, which would pass over those that are locked here.
      .where(
        sql`not ${auditEntries.isIndexed} and ${auditEntries.at} > now() - make_interval(days => ${retentionDays})`,
      )
      .orderBy(desc(auditEntries.id))
      .limit(BATCH)
      .for("update", { skipLocked: true });
    if (entries.length === 0) return false;
    for (const { id, method, request, response } of entries) {
      const named = namedIn(method, request, tellsTargets(method) && response);
      const switches = named.switches.filter((name) => !isCount(name));
      await saveTargets(tx, id, await findTargets(tx, [{ ...named, switches }], true));
    }
    const ids = entries.map(({ id }) => id);
    await tx.update(auditEntries).set({ isIndexed: true }).where(inArray(auditEntries.id, ids));
    return entries.length === BATCH;
  });
}

export async function indexEarlierEntries(db: Database, retentionDays: number, stopping: AbortSignal): Promise<void> {
  for (let hasMore = true; hasMore && !stopping.aborted; ) hasMore = await indexBatch(db, retentionDays);
}
