import { BRING_UP } from "@signalbox/model";
import { moveTo, type SwitchDecision } from "../decision.ts";

/** S28. */
export function validating(): SwitchDecision {
  return moveTo(BRING_UP.BomValidating);
}
