// The ledger's entries in the words of the bus.
import { CallOutcome, JobState, type SubmitResponse } from "@signalbox/proto/internal";
import type { CallStatus } from "@signalbox/store/ledger";
import type { Refusal } from "./dispatcher.ts";
import type { Entry } from "./ledger.ts";

/** How long a controller waits for the backend before it is told "in flight". */
export const PATIENCE_MS = 3_000;

const OUTCOMES: Record<CallStatus | Refusal["refused"], CallOutcome> = {
  in_flight: CallOutcome.IN_FLIGHT,
  accepted: CallOutcome.ACCEPTED,
  rejected: CallOutcome.REJECTED,
  invalid: CallOutcome.REJECTED,
  withdrawn: CallOutcome.REJECTED,
  unreachable: CallOutcome.REJECTED,
  held: CallOutcome.REJECTED,
  incomplete: CallOutcome.INCOMPLETE,
  unsupported: CallOutcome.UNSUPPORTED,
  failed: CallOutcome.FAILED,
  unknown: CallOutcome.UNKNOWN,
};

export function responseOf(answer: Entry | Refusal): SubmitResponse {
  if ("refused" in answer) return { outcome: OUTCOMES[answer.refused], jobId: "", message: answer.message };
  return { outcome: OUTCOMES[answer.status], jobId: answer.jobId ?? "", message: answer.message };
}

export function jobStateOf({ jobStatus }: Entry): JobState {
  if (jobStatus === "completed") return JobState.COMPLETED;
  if (jobStatus === "failed") return JobState.FAILED;
  return jobStatus === "lost" ? JobState.LOST : JobState.RUNNING;
}
