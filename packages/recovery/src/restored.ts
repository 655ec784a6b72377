// A restored database does not know what the site did after the backup. This makes it safe to run all the same.
import { acceptTimeline, type Database, inTransaction, nowMicros, siteOutbox } from "@signalbox/store";
import { isNotNull } from "drizzle-orm";
import { type HeldWork, holdWork } from "./hold.ts";
import { republishStates } from "./republish.ts";

export interface Restoration {
  /** The site did nothing after the backup, so the ledgers are complete. */
  nothingRanSince: boolean;
  /** Deadlines stand still from then on for whatever is paused. */
  takenMicros?: number;
}

/** Run it before any service starts on the database. */
export function markRestored(db: Database, { nothingRanSince, takenMicros }: Restoration): Promise<HeldWork> {
  return inTransaction(db, async (tx) => {
    // Otherwise the services would take the restore for a failover, and hold its work again.
    await acceptTimeline(tx);
    const now = await nowMicros(tx);
    // Sent again, these would come after newer events in a stream that has survived.
    await tx.delete(siteOutbox).where(isNotNull(siteOutbox.publishedAt));
    await republishStates(tx, now);
    if (nothingRanSince) return { pausedSwitches: [], pausedRacks: [], cancelledRollouts: [], stoppedUpdates: [] };
    // The site file may have changed since the backup, so it cannot say what an ingestion did.
    return holdWork(tx, { after: "restore", micros: takenMicros ?? now, mayIngestionFlash: true });
  });
}
