import type { SwitchState } from "./switch-state.ts";

export const PHASES = ["Pending", "Provisioning", "Provisioned", "Running", "Failed"] as const;
export type Phase = (typeof PHASES)[number];

export interface PhaseFacts {
  previous: Phase;
  /** False for a switch with no rack or no component manager, which goes from Pending straight to Running (P03). */
  provisions: boolean;
  broughtUp: boolean;
}

export function phaseOf(state: SwitchState, { previous, provisions, broughtUp }: PhaseFacts): Phase {
  switch (state.state) {
    case "created":
    case "initializing":
      return "Pending";
    case "configuring":
      return provisions ? "Provisioning" : "Pending";
    case "fetchinfo":
    case "validating":
    case "bomvalidating":
      return provisions ? "Provisioned" : "Pending";
    case "ready":
      return broughtUp ? "Running" : "Pending";
    case "error":
      return "Failed";
    case "rotatingbmc":
    case "maintenance":
    case "reprovisioning":
    case "decommissioning":
    case "deleting":
    case "unrecognized":
      return previous;
  }
}

/** A switch that joins or leaves a rack half way through bring-up stays on the path that it began (P09). */
export function phaseAfter(
  before: { state: SwitchState; phase: Phase },
  to: SwitchState,
  { provisions, broughtUp }: Omit<PhaseFacts, "previous">,
): Phase {
  const previous = before.phase;
  // An adopted switch has nothing to provision (P03).
  if (before.state.state === "initializing" && to.state === "fetchinfo") return "Pending";
  // Only a rotation takes a running switch from Ready to Configuring (X47).
  if (before.state.state === "ready" && previous === "Running" && to.state === "configuring") return previous;
  const isUnderWay = ["configuring", "fetchinfo", "validating"].includes(before.state.state);
  return phaseOf(to, { previous, broughtUp, provisions: isUnderWay ? previous !== "Pending" : provisions });
}
