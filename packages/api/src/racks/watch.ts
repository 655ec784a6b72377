import type { RackState } from "@signalbox/model";
import { type Rack, WatchRacksResponse } from "@signalbox/proto/api";
import { readRacks } from "@signalbox/store";
import type { ApiContext } from "../context.ts";
import { findRackIds, type RackCriteria } from "../storage/racks.ts";
import { hasLabels, isInState } from "../switches/watch.ts";
import { type OpenWatch, sharedWatch } from "../watch.ts";
import { rackMessage } from "./messages.ts";

interface WatchedRack {
  message: Rack;
  state: RackState;
}

export function rackWatch({ db, bus, settings }: ApiContext): OpenWatch<RackCriteria> {
  return sharedWatch<RackCriteria, WatchedRack>(bus, {
    kind: "rack",
    perMessage: 50,
    findIds: (criteria) => findRackIds(db, criteria),
    read: async (ids) =>
      (await readRacks(db, ids)).map((rack) => [
        rack.record.id,
        { message: rackMessage(settings, rack), state: rack.record.state },
      ]),
    matches: ({ message, state }, { labels, states, needsAttention }) =>
      hasLabels(message.labels, labels) &&
      isInState(state, states) &&
      (!needsAttention || message.attention !== undefined),
    encode: (found, rest = { removedIds: [], synced: false }) =>
      WatchRacksResponse.encode({ racks: found.map(({ message }) => message), ...rest }).finish(),
  });
}
