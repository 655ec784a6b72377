// What the explanations of switches and of racks have in common. Pure.
import {
  type Claim,
  commandFor,
  type NextAction,
  type PassOutcome,
  type ProblemCode,
  unsettledCall,
} from "@signalbox/model";
import type { Explanation as ExplanationMessage } from "@signalbox/proto/api";

/** It has no command, because that is made from the next action. So the two cannot disagree. */
export interface Explanation extends Partial<Omit<ExplanationMessage, "command">> {
  summary: string;
  code?: ProblemCode;
  nextAction?: NextAction;
}

export type Advice = Omit<Explanation, "summary">;

export const IMPORT_INVENTORY: NextAction = { kind: "import-inventory" };

export function explanationMessage(explanation: Explanation): ExplanationMessage {
  const { overdue = false, needsOperator = false, advice = "", nextAction } = explanation;
  const code = explanation.code ?? (overdue ? "overdue" : undefined);
  return { ...explanation, code, overdue, needsOperator, advice, command: nextAction ? commandFor(nextAction) : "" };
}

/** What a controller's last pass waited for, or failed at. */
export function outcomeText(outcome: PassOutcome | null): string | undefined {
  return outcome?.outcome === "wait" ? outcome.reason : outcome?.outcome === "error" ? outcome.err : undefined;
}

/** A direct update has no deadline. This is what a rack allows its flashes unless the site file says otherwise. */
const LONGEST_USUAL_JOB_MS = 2 * 60 * 60_000;

/**
 * For a switch that is held by a call whose outcome is unknown, or by a job that does not seem to end.
 * `isOverdue` says that the switch has waited for the job for longer than its state allows.
 */
export function abandonAdvice(claim: Claim | null, now: Date, isOverdue = false): Advice | undefined {
  const call = unsettledCall(claim, now);
  // The ledger refuses to abandon a write of configuration, or a call that has no answer yet.
  if (!claim || !call || claim.holder.kind === "configuration" || call.outcome === "in_flight") return undefined;
  const nextAction = { kind: "abandon-operation", operationId: claim.holder.id } as const;
  if (call.outcome === "unknown") {
    const advice = `The ${call.action} call may still be at work, so the switch is held until ${call.heldUntil}. Once you have seen that it is idle, abandon the operation to free it sooner.`;
    return { code: "outcomeUnknown", advice, nextAction };
  }
  if (!isOverdue && now.getTime() - Date.parse(call.sentAt) <= LONGEST_USUAL_JOB_MS) return undefined;
  const advice = `Look at the job ${call.jobId} in the backend, which cannot be cancelled from here. If it will never end, abandon it to free the switch.`;
  return { code: "overdue", advice, nextAction };
}
