import type { SwitchDecision, SwitchFacts } from "../decision.ts";
import { bomFaults, concludeChecks } from "../steps/checks.ts";

/** Checks that the tray is the one that the inventory and the rack's profile ask for (S29, X11). */
export function bomValidating(facts: SwitchFacts): SwitchDecision {
  return concludeChecks(facts, "BomValidating", bomFaults(facts), { state: "ready" });
}
