// The JSON of RackStateEvent in proto/signalbox/v1/events.proto.
import type { ProblemCode } from "./problem.ts";
import type { RackRecord } from "./rack-record.ts";
import type { RackState } from "./rack-state.ts";
import { formatMicros, parseVersion } from "./version.ts";

export interface RackStateEvent {
  rack_id: string;
  timestamp: string;
  version: string;
  state: RackState;
  previous_state: RackState | null;
  code?: ProblemCode;
  removed?: true;
}

export function rackStateEvent(record: RackRecord, previous: RackState | null): RackStateEvent {
  const { id, state, stateVersion, failureCode: code } = record;
  const timestamp = formatMicros(parseVersion(stateVersion).micros);
  return { rack_id: id, timestamp, version: stateVersion, state, previous_state: previous, ...(code && { code }) };
}

export function rackRemovedEvent(record: RackRecord, version: string): RackStateEvent {
  return { ...rackStateEvent({ ...record, stateVersion: version }, record.state), removed: true };
}
