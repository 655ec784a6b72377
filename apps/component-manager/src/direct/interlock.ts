import { type SwitchRecord, switchStateLabel } from "@signalbox/model";
import { whyPaused } from "@signalbox/paused";
import type { Step } from "./plan.ts";

/** A coolant leak cannot wait for a lock, a pause or an upgrade. */
export function isEmergency(step: Step): boolean {
  return step.kind === "power" && step.action === "power-off";
}

/** Why a direct call may not go to this switch. The lock is the ledger's to check. */
export function whyNotDirect(record: SwitchRecord | null | undefined, step: Step): string | undefined {
  if (!record || isEmergency(step)) return undefined;
  const paused = whyPaused(record);
  if (paused) return `the switch is ${paused}`;
  const { state } = record;
  const isTaken = state.state === "reprovisioning" || state.state === "decommissioning";
  return isTaken ? `the switch is in ${switchStateLabel(state)}` : undefined;
}
