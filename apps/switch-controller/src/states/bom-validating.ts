import { moveTo, type SwitchDecision } from "../decision.ts";

/** S29. */
export function bomValidating(): SwitchDecision {
  return moveTo({ state: "ready" });
}
