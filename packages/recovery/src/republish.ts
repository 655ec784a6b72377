import type { Queryable } from "@signalbox/store";
import { lifecycleStream } from "@signalbox/store/site";

/** Subscribers may have seen states that the database has lost. The next relay sends every state again, as of `micros`. */
export async function republishStates(tx: Queryable, micros: number): Promise<void> {
  const stream = { createdAt: null, restoredMicros: micros };
  await tx.insert(lifecycleStream).values(stream).onConflictDoUpdate({ target: lifecycleStream.id, set: stream });
}
