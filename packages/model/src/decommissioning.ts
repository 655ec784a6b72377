import { isManualWait } from "./outcome.ts";
import type { SwitchRecord } from "./switch-record.ts";
import type { StateOf } from "./switch-state.ts";

export type DecommissioningStep = StateOf<"decommissioning">["decommissioning_state"]["state"];

/** An operator's answer to a step that cannot settle itself (X06). */
export interface Resolution {
  choice: "happened" | "again" | "waive";
  by: string;
}

const ACKNOWLEDGEMENTS: readonly DecommissioningStep[] = [
  "suppressingsiteexplorer",
  "waitingfornvosdhcpacknowledgement",
  "waitingforbmcdhcpacknowledgement",
];

/** The answers that fit where the switch stands. */
export function resolutionChoices({ state, outcome }: SwitchRecord): Resolution["choice"][] {
  if (state.state !== "decommissioning") return [];
  if (ACKNOWLEDGEMENTS.includes(state.decommissioning_state.state)) return ["waive"];
  return isManualWait(outcome) ? ["happened", "again"] : [];
}
