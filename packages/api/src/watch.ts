// An event only names an object, whose record is then read. So a slow watcher costs a set of ids, not a queue of events.
import { setTimeout as sleep } from "node:timers/promises";
import type { Bus } from "@signalbox/bus";
import { LIFECYCLE_PREFIX, unescapeToken } from "@signalbox/model";

/** Changes that come within this time of each other are merged. */
const GATHER_MS = 50;

export interface Watched<Message> {
  kind: "switch" | "rack";
  /** When the filter names objects, no others are read. */
  named: string[] | undefined;
  perMessage: number;
  findIds(): Promise<string[]>;
  /** Those of them that match. */
  read(ids: string[]): Promise<Message[]>;
}

export async function* watch<Message extends { id: string }>(
  bus: Bus,
  watched: Watched<Message>,
  ended: AbortSignal,
): AsyncGenerator<{ found: Message[]; removedIds: string[]; synced: boolean }> {
  const { kind, perMessage } = watched;
  const named = watched.named && new Set(watched.named);
  const sent = new Set<string>();
  const changed = new Set<string>();
  const subscription = bus.events.subscribe(`${LIFECYCLE_PREFIX}.${kind}.*.*`, {
    callback(error, message) {
      const id = error ? undefined : unescapeToken(message.subject.split(".")[3] ?? "");
      if (id && (!named || named.has(id))) changed.add(id);
    },
  });
  try {
    let interruptions: number | undefined;
    let synced = false;
    while (!ended.aborted) {
      // At first, and whenever events may have been missed, everything is read.
      if (interruptions === undefined || (interruptions !== bus.interruptions() && bus.isConnected())) {
        interruptions = bus.interruptions() - Number(!bus.isConnected());
        if (bus.isConnected()) await bus.events.flush();
        for (const id of [...sent, ...(await watched.findIds())]) changed.add(id);
      }
      const all = [...changed];
      changed.clear();
      for (let from = 0; from < all.length || !synced; from += perMessage) {
        const ids = all.slice(from, from + perMessage);
        const found = await watched.read(ids);
        const matching = new Set(found.map(({ id }) => id));
        const removedIds = ids.filter((id) => !matching.has(id) && sent.delete(id));
        for (const id of matching) sent.add(id);
        const completesListing: boolean = !synced && from + perMessage >= all.length;
        synced ||= completesListing;
        if (completesListing || found.length + removedIds.length > 0) yield { found, removedIds, synced };
      }
      await sleep(GATHER_MS);
    }
  } finally {
    subscription.unsubscribe();
  }
}
