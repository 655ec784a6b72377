import { describePlan } from "@signalbox/model";
import { moveTo, type RackDecision, type RackFacts } from "../decision.ts";

/** The cycle's operation ends only here, so that whoever waited for it finds the rack free (R16). */
export function validating({ record: { cycle } }: RackFacts): RackDecision {
  if (!cycle?.plan) return moveTo({ state: "ready" });
  const operation =
    cycle.findings.length > 0
      ? { state: "failed" as const, code: "checkFailed" as const, message: cycle.findings.join("; ") }
      : { state: "succeeded" as const, message: `completed: ${describePlan(cycle.plan)}` };
  return moveTo({ state: "ready" }, { operation });
}
