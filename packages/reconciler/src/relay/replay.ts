// NATS acknowledges a message before it syncs it to disk, so a crash can lose what it has acknowledged. The outbox
// therefore keeps each event until NATS has held it for longer than a sync takes, and a relay begins by sending those
// events again. An event's `publishedAt` is the time since which NATS has held it.
import type { OutboxSession } from "@signalbox/store";
import type { Publisher } from "./publisher.ts";

/** By default NATS syncs every two minutes. The third minute covers the time to notice a lost connection. */
const UNSYNCED_MS = 180_000;

/**
 * Sends the kept events again, and prunes page by page. Otherwise a NATS that keeps dropping the connection would never
 * let the relay prune, and each replay would be longer than the last.
 */
export async function replay(session: OutboxSession, publisher: Publisher, pageSize: number): Promise<void> {
  for (let afterId = 0; ; ) {
    const rows = await session.published(afterId, pageSize);
    const last = rows.at(-1);
    if (!last) return;
    // Any of these may be stored afresh now. The times restart first, so that a failure here cannot leave one too old.
    await session.restartPublishedAt(rows);
    await session.restorePublishedAt(await publisher.publish(rows));
    await session.prune(UNSYNCED_MS, last.id);
    afterId = last.id;
  }
}

/** Call it only after a whole replay, on the same connection. Until then NATS may lack an event, however old. */
export function pruneSynced(session: OutboxSession): Promise<void> {
  return session.prune(UNSYNCED_MS);
}
