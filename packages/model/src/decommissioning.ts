import { isManualWait } from "./outcome.ts";
import type { Resolution } from "./resolution.ts";
import type { SwitchRecord } from "./switch-record.ts";
import type { StateOf } from "./switch-state.ts";

export type DecommissioningStep = StateOf<"decommissioning">["decommissioning_state"]["state"];

const ACKNOWLEDGEMENTS: readonly DecommissioningStep[] = [
  "suppressingsiteexplorer",
  "waitingfornvosdhcpacknowledgement",
  "waitingforbmcdhcpacknowledgement",
];

const THROUGH_BMC: readonly DecommissioningStep[] = ["rebootingswitch", "factoryresetbmc"];

/** The answers that fit where the switch stands. */
export function resolutionChoices({ state, outcome, retries }: SwitchRecord): Resolution["choice"][] {
  if (state.state !== "decommissioning") return [];
  const step = state.decommissioning_state.state;
  if (ACKNOWLEDGEMENTS.includes(step)) return ["waive"];
  if (isManualWait(outcome)) return ["happened", "again"];
  // A BMC that is dead, or has been reset already, would turn the request away for ever.
  return retries > 0 && THROUGH_BMC.includes(step) ? ["happened"] : [];
}
