import type { RackState } from "@signalbox/model";
import { type Rack, WatchRacksResponse } from "@signalbox/proto/api";
import { readRacks } from "@signalbox/store";
import type { ApiContext } from "../context.ts";
import { RETIRED } from "../storage/racks.ts";
import { hasLabels, isInState } from "../switches/watch.ts";
import { type OpenWatch, sharedWatch } from "../watch.ts";
import { type RackSelection, selectRackIds } from "./judged.ts";
import { rackMessages } from "./messages.ts";

interface WatchedRack {
  message: Rack;
  state: RackState;
}

export function rackWatch(context: ApiContext): OpenWatch<RackSelection> {
  const { db, bus } = context;
  return sharedWatch<RackSelection, WatchedRack>(bus, {
    kind: "rack",
    perMessage: 50,
    findIds: (criteria) => selectRackIds(context, criteria),
    async read(ids) {
      const racks = await readRacks(db, ids);
      const messages = await rackMessages(context, racks);
      return racks.map(({ record }, index) => [record.id, { message: messages[index] as Rack, state: record.state }]);
    },
    matches: ({ message, state }, { labels, states, needsAttention }) =>
      hasLabels(message.labels, labels) &&
      (message.retired ? (states?.includes(RETIRED) ?? true) : isInState(state, states)) &&
      (!needsAttention || message.attention !== undefined),
    encode: (found, rest = { removedIds: [], synced: false }) =>
      WatchRacksResponse.encode({ racks: found.map(({ message }) => message), ...rest }).finish(),
  });
}
