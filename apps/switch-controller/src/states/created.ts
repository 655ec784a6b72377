import { BRING_UP } from "@signalbox/model";
import { moveTo, type SwitchDecision } from "../decision.ts";

/** A new switch begins its bring-up at once (S02). */
export function created(): SwitchDecision {
  return moveTo(BRING_UP.Initializing);
}
