// The last events of a record that is removed, so that a subscriber to one subject alone keeps no alert for ever.
import { type EventHeader, type EventTopic, formatVersion, stamp } from "@signalbox/model";
import { nowMicros } from "./bulk.ts";
import type { Queryable } from "./database.ts";
import { enqueue, objectEvent } from "./outbox.ts";
import { siteOutbox } from "./schema/site.ts";

const NOTHING_OF_A_RACK = { health: { alerts: [], leaking: false }, attention: { needs_attention: false } };
const NOTHING_OF_A_SWITCH = { ...NOTHING_OF_A_RACK, versions: { versions: {}, previous_versions: {} } };

/** Call it after the delete, which has waited for whoever was writing another event on one of these subjects. */
export async function endTopics(
  tx: Queryable,
  removed: readonly Omit<EventHeader, "timestamp" | "version">[],
): Promise<void> {
  const last = { ...stamp(formatVersion(1, await nowMicros(tx))), removed: true as const };
  const events = removed.flatMap((names) =>
    Object.entries(names.switch_id ? NOTHING_OF_A_SWITCH : NOTHING_OF_A_RACK).map(([topic, nothing]) =>
      objectEvent(topic as EventTopic, { ...names, ...last, ...nothing }),
    ),
  );
  await enqueue(tx, siteOutbox, events);
}
