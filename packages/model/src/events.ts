// The JSON of proto/signalbox/v1/events.proto.

import { type Condition, pausedAndReachable, type Unreachability } from "./conditions.ts";
import type { Phase } from "./phase.ts";
import type { ProblemCode } from "./problem.ts";
import { isUsable, type SwitchRecord, whyUnusable } from "./switch-record.ts";
import type { SwitchState } from "./switch-state.ts";
import { stamp } from "./version.ts";

interface SwitchEventHeader {
  switch_id: string;
  /** Its name at the time. Events that version 0.1.0 wrote have none. */
  switch_name?: string;
  rack_id: string | null;
  timestamp: string;
  version: string;
}

export interface SwitchStateEvent extends SwitchEventHeader {
  state: SwitchState;
  previous_state: SwitchState | null;
  phase: Phase;
  usable: boolean;
  code?: ProblemCode;
  removed?: true;
}

export interface SwitchConditionsEvent extends SwitchEventHeader {
  conditions: Condition[];
  power_state?: string;
}

function header(
  { id, name, rackId }: Pick<SwitchRecord, "id" | "name" | "rackId">,
  version: string,
): SwitchEventHeader {
  return { switch_id: id, switch_name: name, rack_id: rackId, ...stamp(version) };
}

export function switchStateEvent(record: SwitchRecord, previous: SwitchState | null): SwitchStateEvent {
  const { state, phase, stateVersion } = record;
  const code = whyUnusable(record);
  const status = { phase, usable: isUsable(record), ...(code && { code }) };
  return { ...header(record, stateVersion), state, previous_state: previous, ...status };
}

export function switchRemovedEvent(record: SwitchRecord, version: string): SwitchStateEvent {
  return { ...switchStateEvent({ ...record, stateVersion: version }, record.state), usable: false, removed: true };
}

export function switchConditionsEvent(
  record: Pick<SwitchRecord, "id" | "name" | "rackId" | "pause" | "conditionTimes"> & { powerState?: string | null },
  unreachable: Unreachability,
  version: string,
): SwitchConditionsEvent {
  return {
    ...header(record, version),
    conditions: pausedAndReachable(record, unreachable),
    power_state: record.powerState ?? undefined,
  };
}
