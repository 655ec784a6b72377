import type { SwitchState } from "@signalbox/model";
import { JobState } from "@signalbox/proto/internal";
import { moveTo, type SwitchDecision, type SwitchFacts, wait } from "../decision.ts";

export interface JobEnds {
  completed(remark: string): SwitchDecision;
  failed(message: string): SwitchDecision;
  lost(message: string): SwitchDecision;
}

/** Asks the ledger about a job. While it runs, its completion event is what wakes the switch. */
export function awaitJob({ record }: SwitchFacts, name: string, jobId: string, ends: JobEnds): SwitchDecision {
  return {
    kind: "call",
    name: "getJob",
    request: { switchId: record.id, jobId },
    onReply({ state, message }) {
      if (state === JobState.COMPLETED) return ends.completed(message);
      if (state === JobState.FAILED) return ends.failed(message);
      if (state === JobState.LOST) return ends.lost(message);
      return wait(`the ${name} job ${jobId} has not ended${message && ` (${message})`}`);
    },
  };
}

/** X04. Undefined when the failed job was the last that the site allows. */
export function runAgain(
  { record: { attempts }, policy }: SwitchFacts,
  start: SwitchState,
): SwitchDecision | undefined {
  const failed = attempts.failed + 1;
  return failed < policy.attempts ? moveTo(start, { attempts: { ...attempts, failed } }) : undefined;
}
