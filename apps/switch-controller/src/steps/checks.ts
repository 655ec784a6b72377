import type { BringUpStep, SwitchState } from "@signalbox/model";
import { fail, moveTo, type Patch, type SwitchDecision, type SwitchFacts } from "../decision.ts";

/** Findings are always recorded, and stop the switch only where the site enforces them (X11). */
export function concludeChecks(
  { record, policy }: SwitchFacts,
  step: BringUpStep,
  messages: string[],
  next: SwitchState,
  patch?: Patch,
): SwitchDecision {
  const earlier = record.findings.filter((finding) => finding.step !== step);
  const recorded = { ...patch, findings: [...earlier, ...messages.map((message) => ({ step, message }))] };
  if (messages.length === 0 || !policy.enforcesChecks) return moveTo(next, recorded);
  const cause = `${step} failed: ${messages.join("; ")}`;
  const failure = { step, code: "checkFailed", cause } as const;
  // Both checks judge what Validating reads, so a resume starts there.
  return fail(failure, { ...recorded, bringUpFailure: { ...failure, step: "Validating" } });
}
