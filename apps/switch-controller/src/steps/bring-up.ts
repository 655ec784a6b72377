// What the steps of bring-up have in common.
import {
  BRING_UP,
  type BringUpStep,
  type Failure,
  type ProblemCode,
  resumedStep,
  type SwitchState,
} from "@signalbox/model";
import { type FinalSwitchDecision, fail, moveTo, type SwitchFacts } from "../decision.ts";

/** Why no backend can be asked about this switch; undefined when one can. */
export function whyUnmanaged({ record, policy }: SwitchFacts): string | undefined {
  if (!policy.hasComponentManager) return "the site has no component manager";
  return record.rackId ? undefined : "the switch is in no rack";
}

export function failBringUp(failure: Failure<BringUpStep>): FinalSwitchDecision {
  return fail(failure, { bringUpFailure: failure });
}

export type JobDetails = Pick<Failure, "jobId" | "backendMessage">;

export function stopDisableMtls(code: ProblemCode, cause: string, details?: JobDetails): FinalSwitchDecision {
  return failBringUp({
    step: "DisableMtls",
    code,
    cause: `${cause}; no certificate install was attempted`,
    ...details,
  });
}

export function resumeBringUp({ expected }: SwitchFacts, { step }: Failure<BringUpStep>): FinalSwitchDecision {
  return moveTo(BRING_UP[resumedStep(step, Boolean(expected?.adoption))], {
    bringUpFailure: null,
    resumeRequested: { started: true },
  });
}

/** Goes on, and records that the step did nothing (X02). */
export function skip(
  { record, policy }: SwitchFacts,
  step: BringUpStep,
  reason: string,
  next: SwitchState,
): FinalSwitchDecision {
  const wasInNoRack = policy.hasComponentManager && !record.rackId;
  return moveTo(next, {
    skippedSteps: [...record.skippedSteps, { step, reason, ...(wasInNoRack && { wasInNoRack }) }],
  });
}
