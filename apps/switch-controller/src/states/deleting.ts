import type { SwitchDecision } from "../decision.ts";

/** Removes the record, and leaves the device as it is (S75). */
export function deleting(): SwitchDecision {
  return { kind: "remove" };
}
