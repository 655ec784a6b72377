import type { RackState, SwitchState } from "@signalbox/model";
import { WatchSwitchesResponse } from "@signalbox/proto/api";
import type { ApiContext } from "../context.ts";
import {
  findSwitches,
  findSwitchIds,
  type LabelTerm,
  type SwitchCriteria,
  type SwitchView,
} from "../storage/switches.ts";
import { sharedWatch } from "../watch.ts";
import { switchMessage } from "./messages.ts";
import type { SwitchHandlers } from "./reads.ts";
import { criteriaOf } from "./selection.ts";

export function hasLabels(labels: Record<string, string>, terms: readonly LabelTerm[] = []): boolean {
  return terms.every(
    ({ key, value, negated }) =>
      negated !== (Object.hasOwn(labels, key) && (value === undefined || labels[key] === value)),
  );
}

/** By the tag as it is stored, which is what the database goes by. */
export function isInState(state: SwitchState | RackState, tags: readonly unknown[] | undefined): boolean {
  return !tags || tags.includes(state.state === "unrecognized" ? Object(state.toJSON()).state : state.state);
}

/** The parts of a `SwitchFilter`, judged on a record that has been read for many filters. */
function matches(view: SwitchView, criteria: SwitchCriteria): boolean {
  const { rackId, labels, states, phases, paused, needsAttention } = criteria;
  return (
    (rackId === undefined || view.rackId === rackId) &&
    hasLabels(view.labels, labels) &&
    isInState(view.state, states) &&
    (!phases || phases.includes(view.phase)) &&
    (paused === undefined || paused === (view.pause !== null)) &&
    (!needsAttention || view.attention !== undefined)
  );
}

export function watchHandlers({ db, bus }: ApiContext): SwitchHandlers {
  const watch = sharedWatch<SwitchCriteria, SwitchView>(bus, {
    kind: "switch",
    perMessage: 200,
    findIds: (criteria) => findSwitchIds(db, criteria),
    read: async (ids) => (await findSwitches(db, { ids })).map((view) => [view.id, view]),
    matches,
    encode: (views, rest = { removedIds: [], synced: false }) =>
      WatchSwitchesResponse.encode({ switches: views.map(switchMessage), ...rest }).finish(),
  });
  return {
    async *watchSwitches({ filter }, _call, ended) {
      yield* watch(await criteriaOf(db, filter), ended);
    },
  };
}
