import { moveTo, type SwitchDecision } from "../decision.ts";

export function rotatingBmc(): SwitchDecision {
  return moveTo({ state: "ready" });
}
