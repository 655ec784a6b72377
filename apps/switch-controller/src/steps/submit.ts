import { type Action, type CallResult, type ProblemCode, switchCallKey } from "@signalbox/model";
import { mapFinalDecision } from "@signalbox/reconciler";
import { type Patch, retry, type SwitchDecision, type SwitchFacts, wait } from "../decision.ts";

/** An event says when a call has its answer. This timer is for the case that the event is lost. */
const IN_FLIGHT_RECHECK_MS = 2_000;

/** What a step does with each final answer of the ledger. */
export interface Answers {
  /** A job was started, or a call that has none has done its work. */
  accepted(jobId: string): SwitchDecision;
  /** An address or a login is missing (X01). */
  incomplete(message: string): SwitchDecision;
  unsupported(message: string): SwitchDecision;
  failed(message: string): SwitchDecision;
  unknown(message: string): SwitchDecision;
  rejected?(message: string, refusalCode?: ProblemCode): SwitchDecision;
}

/** Nothing was sent, so the key is given up, and until the next try the request can be cancelled. */
export function retryRejected(message: string): SwitchDecision {
  return retry(message, { callKey: null });
}

/** Gives the step a key that has not been used. Under the old one, the ledger would only repeat its answer. */
export function nextAttempt({ record: { attempts } }: SwitchFacts): Patch {
  return { callKey: null, attempts: { ...attempts, unknown: attempts.unknown + 1 } };
}

export function readAnswer({ outcome, jobId, message, refusalCode }: CallResult, answers: Answers): SwitchDecision {
  // A job may have ended by the time that its call is asked about again. Its end is the next state's business.
  if (jobId) return answers.accepted(jobId);
  switch (outcome) {
    case "in_flight":
      return wait("a call is on its way, and has no answer yet", IN_FLIGHT_RECHECK_MS);
    case "queued":
    case "running":
    case "verifying":
    case "completed":
      return answers.accepted("");
    // Even a request that the backend calls invalid is tried again. The cause is usually a setting of the site's, and
    // once that is mended a thousand switches should go on without being resumed.
    case "invalid":
    case "rejected":
      return answers.rejected?.(message, refusalCode) ?? retryRejected(message);
    case "incomplete":
    case "unsupported":
    case "failed":
    case "unknown":
      return answers[outcome](message);
    case "abandoned":
      return answers.unknown(message);
  }
}

/** A call that changes the switch. However often a pass comes here, the ledger sends it once. */
export function submit({ record }: SwitchFacts, action: Action, answers: Answers): SwitchDecision {
  const key = switchCallKey(record);
  return {
    kind: "call",
    name: "submit",
    key,
    request: { key, switchIds: [record.id], action, passwordPath: record.attempts.firstLogin?.passwordPath },
    onReply(results) {
      const result = results[record.id] as CallResult;
      const decision = readAnswer(result, answers);
      // A move forgets the key, but the state that waits for the job asks about it by that key.
      return result.jobId
        ? mapFinalDecision(decision, (final) => ({ ...final, patch: { ...final.patch, callKey: key } }))
        : decision;
    },
  };
}
