import { isBroughtUp, isUsable, PASSWORD_OWED, type Pause, type SwitchRecord } from "./switch-record.ts";
import { switchStateLabel } from "./switch-state.ts";
import { formatMicros } from "./version.ts";

export interface Condition {
  type: "Paused" | "Reachable" | "Ready";
  status: "True" | "False" | "Unknown";
  reason: string;
  message: string;
  /** When the status last changed. */
  last_transition_time: string;
}

/** Why the BMC did not answer; null when it did. */
export type Unreachability = string | null;

/** A BMC that has not been read counts as reachable. */
export function unreachability(reading: { reachable: boolean | null; problem: string | null } | null): Unreachability {
  return reading?.reachable === false ? (reading.problem ?? "") : null;
}

export function describePause({ by, reason }: Pause): string {
  return `paused by ${by}: ${reason}`;
}

/** There is one reason for a pause. Only the message names its cause. */
export function pausedCondition(cause: string | undefined, since: string): Condition {
  return cause === undefined
    ? { type: "Paused", status: "False", reason: "NotPaused", message: "", last_transition_time: since }
    : { type: "Paused", status: "True", reason: "Paused", message: cause, last_transition_time: since };
}

/** The conditions that change without a transition. */
export function pausedAndReachable(
  { pause, conditionTimes }: Pick<SwitchRecord, "pause" | "conditionTimes">,
  unreachable: Unreachability,
): [paused: Condition, reachable: Condition] {
  const reachable = { type: "Reachable", last_transition_time: formatMicros(conditionTimes.reachable) } as const;
  return [
    pausedCondition(pause ? describePause(pause) : undefined, formatMicros(conditionTimes.paused)),
    unreachable === null
      ? { ...reachable, status: "True", reason: "Reachable", message: "" }
      : { ...reachable, status: "False", reason: "Unreachable", message: unreachable },
  ];
}

function readyCondition(record: SwitchRecord, paused: Condition, reachable: Condition): Condition {
  const doubts = [paused.status === "True" && paused, reachable.status === "False" && reachable].filter((one) => !!one);
  const [first] = doubts;
  if (first) {
    const since = doubts.map((doubt) => doubt.last_transition_time).sort()[0] as string;
    return { ...first, type: "Ready", status: "Unknown", last_transition_time: since };
  }
  const since = formatMicros(Math.max(...Object.values(record.conditionTimes)));
  const ready = { type: "Ready", last_transition_time: since } as const;
  if (isUsable(record)) return { ...ready, status: "True", reason: "Usable", message: "" };
  if (isBroughtUp(record)) return { ...ready, status: "False", reason: "PasswordOwed", message: PASSWORD_OWED };
  if (record.state.state === "ready")
    return { ...ready, status: "False", reason: "BringUpUnfinished", message: record.bringUpFailure?.cause ?? "" };
  const label = switchStateLabel(record.state);
  const message = record.failure?.cause ?? `the switch is in ${label}`;
  return { ...ready, status: "False", reason: label.split("/")[0] as string, message };
}

export function switchConditions(record: SwitchRecord, unreachable: Unreachability): Condition[] {
  const [paused, reachable] = pausedAndReachable(record, unreachable);
  return [paused, reachable, readyCondition(record, paused, reachable)];
}
