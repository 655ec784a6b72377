// An event only names a switch, whose record is then read. So a slow watcher costs a set of ids, not a queue of events.
import { setTimeout as sleep } from "node:timers/promises";
import { LIFECYCLE_PREFIX } from "@signalbox/model";
import type { WatchSwitchesResponse } from "@signalbox/proto/api";
import { findSwitches, findSwitchIds, type SwitchCriteria } from "@signalbox/store";
import type { ApiContext } from "../context.ts";
import { switchMessage } from "./messages.ts";
import type { SwitchHandlers } from "./reads.ts";
import { criteriaOf } from "./selection.ts";

const PER_MESSAGE = 500;
/** Changes that come within this time of each other are merged. */
const GATHER_MS = 50;

async function* watch(
  { db, bus }: ApiContext,
  criteria: SwitchCriteria,
  ended: AbortSignal,
): AsyncGenerator<WatchSwitchesResponse> {
  const named = criteria.ids && new Set(criteria.ids);
  const sent = new Set<string>();
  const changed = new Set<string>();
  const subscription = bus.events.subscribe(`${LIFECYCLE_PREFIX}.switch.*.*`, {
    callback(error, message) {
      const id = error ? undefined : message.subject.split(".")[3];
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
        for (const id of [...sent, ...(await findSwitchIds(db, criteria))]) changed.add(id);
      }
      const all = [...changed];
      changed.clear();
      for (let from = 0; from < all.length || !synced; from += PER_MESSAGE) {
        const ids = all.slice(from, from + PER_MESSAGE);
        const views = await findSwitches(db, { ...criteria, ids });
        const matching = new Set(views.map(({ id }) => id));
        const removedIds = ids.filter((id) => !matching.has(id) && sent.delete(id));
        for (const id of matching) sent.add(id);
        const completesListing: boolean = !synced && from + PER_MESSAGE >= all.length;
        synced ||= completesListing;
        if (completesListing || views.length + removedIds.length > 0) {
          yield { switches: views.map(switchMessage), removedIds, synced };
        }
      }
      await sleep(GATHER_MS);
    }
  } finally {
    subscription.unsubscribe();
  }
}

export function watchHandlers(context: ApiContext): SwitchHandlers {
  return {
    async *watchSwitches(request, _call, ended) {
      yield* watch(context, await criteriaOf(context.db, request.filter), ended);
    },
  };
}
