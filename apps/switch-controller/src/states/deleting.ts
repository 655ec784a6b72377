import type { SwitchDecision } from "../decision.ts";

/** S75. The device is left as it is. */
export function deleting(): SwitchDecision {
  return { kind: "remove" };
}
