// Sends again what the subjects beside `state`, `conditions` and `details` last said.
import { type EventHeader, type EventTopic, nextVersion, stamp } from "@signalbox/model";
import { attentionEvents } from "./attention/published.ts";
import { nowMicros } from "./bulk.ts";
import type { Queryable } from "./database.ts";
import { healthEvents } from "./health.ts";
import { enqueue, type OutboxMessage, objectEvent } from "./outbox.ts";
import { siteOutbox } from "./schema/site.ts";
import { versionsEvents } from "./versions.ts";

type Kind = "switch" | "rack";

/** Each gives the objects' newest events with their names and racks as they are now, and locks what they are made from. */
const CURRENT: [EventTopic, (tx: Queryable, kind: Kind, ids: readonly string[]) => Promise<OutboxMessage[]>][] = [
  ["health", healthEvents],
  ["attention", attentionEvents],
  ["versions", async (tx, kind, ids) => (kind === "switch" ? versionsEvents(tx, ids) : [])],
];

/**
 * For objects that the caller has locked: after a move or a rename, and for a stream that has lost them or is ahead of the database.
 * Each event gets the present time, so that no subscriber takes it for a repeat. The next real change is later still.
 */
export async function republishTopics(tx: Queryable, kind: Kind, ids: readonly string[]): Promise<void> {
  if (ids.length === 0) return;
  for (const [topic, eventsOf] of CURRENT) {
    const messages = await eventsOf(tx, kind, ids);
    const now = await nowMicros(tx);
    const events = messages.map(({ payload }) => JSON.parse(payload) as EventHeader);
    await enqueue(
      tx,
      siteOutbox,
      events.map((event) => objectEvent(topic, { ...event, ...stamp(nextVersion(event.version, now)) })),
    );
  }
}
