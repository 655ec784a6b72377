// The one answer to "does this need a person?" (X37). Lists, the console and the gauges all show it.
//
// The facts are few and coarse, so that the database can count a large site by them and this runs once for each kind of
// switch. The answer is not stored: it changes with the clock and with the version that reads the state, and it has to
// be right while the controllers are down. A new cause is one more fact, and one more line in its order of priority.
import type { RackState } from "./rack-state.ts";
import type { SwitchState } from "./switch-state.ts";

/** These are labels of metrics, so none is ever renamed. */
export const SWITCH_ATTENTION = [
  "error",
  "manual",
  "overdue",
  "unreachable",
  "bmc",
  "bring_up_unfinished",
  "password_owed",
  "unknown_state",
  "doubt",
  "may_repeat",
] as const;
export const RACK_ATTENTION = ["error", "overdue", "unknown_state", "may_repeat"] as const;

export type SwitchAttention = (typeof SWITCH_ATTENTION)[number];
export type RackAttention = (typeof RACK_ATTENTION)[number];

export interface RackAttentionFacts {
  state: RackState;
  isPaused: boolean;
  /** Paused by a restore or a failover (X35). */
  mayRepeat: boolean;
  isPastSla: boolean;
}

export interface SwitchAttentionFacts {
  state: SwitchState;
  isPaused: boolean;
  /** Paused by a restore or a failover (X35). */
  mayRepeat: boolean;
  isRackPaused: boolean;
  isPastSla: boolean;
  isManualWait: boolean;
  isBringUpUnfinished: boolean;
  isInDoubt: boolean;
  /** `setting` while an open operation will set the password that is owed. */
  nvosPassword: "set" | "setting" | "owed";
  /** `faulty` when asking again cannot cure what the explorer found. */
  bmc: "fine" | "unreachable" | "faulty";
}

/** A flash outlasts the SLA of ReProvisioning as a matter of course, so that wait is left to its rack's deadline. */
export function isHeldToSla(state: SwitchState): boolean {
  return state.state !== "reprovisioning";
}

/** Why a switch is out of service on purpose. */
export function switchAbsence(facts: SwitchAttentionFacts): "decommissioned" | "paused" | undefined {
  const { state } = facts;
  if (state.state === "decommissioning" && state.decommissioning_state.state === "decommissioned")
    return "decommissioned";
  return facts.isPaused || facts.isRackPaused ? "paused" : undefined;
}

export function switchAttention(facts: SwitchAttentionFacts): SwitchAttention | undefined {
  const { state } = facts.state;
  if (facts.mayRepeat) return "may_repeat";
  if (switchAbsence(facts)) return undefined;
  if (state === "unrecognized") return "unknown_state";
  if (facts.isInDoubt) return "doubt";
  if (state === "error") return "error";
  if (facts.isManualWait) return "manual";
  if (facts.isPastSla && isHeldToSla(facts.state)) return "overdue";
  // These steps of bring-up log in to NVOS, so they cannot go on.
  if (state === "configuring" && facts.nvosPassword === "owed") return "password_owed";
  // Work that is under way may restart the BMC or replace the password.
  if (state !== "ready") return undefined;
  if (facts.bmc === "unreachable") return "unreachable";
  if (facts.bmc === "faulty") return "bmc";
  if (facts.isBringUpUnfinished) return "bring_up_unfinished";
  return facts.nvosPassword === "owed" ? "password_owed" : undefined;
}

/** A rack that is in Error only until its switches recover is left to them, since they may be out of service. */
export function rackAttention({
  state,
  isPaused,
  mayRepeat,
  isPastSla,
}: RackAttentionFacts): RackAttention | undefined {
  if (mayRepeat) return "may_repeat";
  if (isPaused) return undefined;
  if (state.state === "unrecognized") return "unknown_state";
  if (state.state === "error" && state.recovery_policy === "maintenance_request_required") return "error";
  return isPastSla ? "overdue" : undefined;
}

/** `isUsable`, for switches that are counted by these facts. */
export function areUsable({ state, isBringUpUnfinished, nvosPassword }: SwitchAttentionFacts): boolean {
  return state.state === "ready" && !isBringUpUnfinished && nvosPassword === "set";
}
