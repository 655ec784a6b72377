import { switchCallKey } from "@signalbox/model";
import { CallOutcome, type SubmitRequest, type SubmitResponse } from "@signalbox/proto/internal";
import { type Patch, retry, type SwitchDecision, type SwitchFacts, wait } from "../decision.ts";

/** The backstop for the event that says that a call has its answer. */
const IN_FLIGHT_RECHECK_MS = 2_000;

/** What a step does with each final answer of the ledger. */
export interface Answers {
  accepted(jobId: string): SwitchDecision;
  /** An address or a login is missing (X01). */
  incomplete(message: string): SwitchDecision;
  unsupported(message: string): SwitchDecision;
  failed(message: string): SwitchDecision;
  unknown(message: string): SwitchDecision;
  rejected?(message: string): SwitchDecision;
}

/** Nothing was sent, so the key is given up, and until the next try the request can be cancelled. */
export function retryRejected(message: string): SwitchDecision {
  return retry(message, { callKey: null });
}

/** Gives the step a key that has not been used. Under the old one, the ledger would only repeat its answer. */
export function nextAttempt({ record: { attempts } }: SwitchFacts): Patch {
  return { callKey: null, attempts: { ...attempts, unknown: attempts.unknown + 1 } };
}

export function readAnswer({ outcome, jobId, message }: SubmitResponse, answers: Answers): SwitchDecision {
  switch (outcome) {
    case CallOutcome.ACCEPTED:
      return answers.accepted(jobId);
    case CallOutcome.REJECTED:
      return (answers.rejected ?? retryRejected)(message);
    case CallOutcome.INCOMPLETE:
      return answers.incomplete(message);
    case CallOutcome.UNSUPPORTED:
      return answers.unsupported(message);
    case CallOutcome.FAILED:
      return answers.failed(message);
    case CallOutcome.IN_FLIGHT:
      return wait("a call is on its way, and has no answer yet", IN_FLIGHT_RECHECK_MS);
    default:
      return answers.unknown(message);
  }
}

/** A call that changes the switch. However often a pass comes here, the ledger sends it once. */
export function submit({ record }: SwitchFacts, action: SubmitRequest["action"], answers: Answers): SwitchDecision {
  const key = switchCallKey(record);
  return {
    kind: "call",
    name: "submit",
    key,
    request: { key, switchId: record.id, action },
    onReply: (reply) => readAnswer(reply, answers),
  };
}
