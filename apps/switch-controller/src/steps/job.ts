import { type CallResult, isUnderWay, type ProblemCode, type SwitchState } from "@signalbox/model";
import { moveTo, type SwitchDecision, type SwitchFacts, wait } from "../decision.ts";

export interface JobEnds {
  completed(remark: string): SwitchDecision;
  failed(message: string, code?: ProblemCode): SwitchDecision;
  lost(message: string): SwitchDecision;
  /** An operator gave the job up, so it is not run again unasked. */
  abandoned(message: string): SwitchDecision;
}

/** Asks the ledger about a job. While it runs, its completion event is what wakes the switch. */
export function awaitJob({ record }: SwitchFacts, name: string, jobId: string, ends: JobEnds): SwitchDecision {
  return {
    kind: "call",
    name: "getCall",
    request: { key: record.callKey ?? "", switchIds: [record.id] },
    onReply(results) {
      const { outcome, message, failureCode } = results[record.id] as CallResult;
      if (isUnderWay(outcome)) return wait(`the ${name} job ${jobId} has not ended${message && ` (${message})`}`);
      if (outcome === "failed") return ends.failed(message, failureCode);
      if (outcome === "completed" || outcome === "abandoned") return ends[outcome](message);
      return ends.lost(message);
    },
  };
}

/** Goes back to the step's start, or gives undefined when the failed job was the last that the site allows (X04). */
export function runAgain(
  { record: { attempts }, policy }: SwitchFacts,
  start: SwitchState,
): SwitchDecision | undefined {
  const failed = attempts.failed + 1;
  return failed < policy.attempts ? moveTo(start, { attempts: { ...attempts, failed } }) : undefined;
}
