import { describePlan, describeUnverified } from "@signalbox/model";
import { moveTo, type RackDecision, type RackFacts } from "../decision.ts";

/** The cycle's operation ends only here, so that whoever waited for it finds the rack free (R16). */
export function validating({ record: { cycle } }: RackFacts): RackDecision {
  if (!cycle?.plan) return moveTo({ state: "ready" });
  const unverified = describeUnverified(Object.values(cycle.versions ?? {}));
  const noted = (message: string): string => (unverified ? `${message}; ${unverified}` : message);
  const operation =
    cycle.findings.length > 0
      ? { state: "failed" as const, code: "checkFailed" as const, message: noted(cycle.findings.join("; ")) }
      : { state: "succeeded" as const, message: noted(`completed: ${describePlan(cycle.plan)}`) };
  return moveTo({ state: "ready" }, { operation });
}
