// What the explanations of switches and of racks have in common. Pure.
import {
  type Attention,
  type Claim,
  commandFor,
  isCallOverdue,
  isLeakAlert,
  type NextAction,
  type PassOutcome,
  type ProblemCode,
  type SourceAlert,
  unsettledCall,
} from "@signalbox/model";
import type { Explanation as ExplanationMessage } from "@signalbox/proto/api";

/**
 * It has no command, because that is made from the next action, and does not say whether a person is needed, because
 * attention decides that. So none of them can disagree.
 */
export interface Explanation extends Partial<Omit<ExplanationMessage, "command" | "needsOperator">> {
  summary: string;
  code?: ProblemCode;
  nextAction?: NextAction;
}

export type Advice = Omit<Explanation, "summary">;

export const IMPORT_INVENTORY: NextAction = { kind: "import-inventory" };

export function explanationMessage(explanation: Explanation, attention?: Attention): ExplanationMessage {
  const { advice = "", nextAction } = explanation;
  const overdue = explanation.overdue || attention?.cause === "overdue";
  return {
    ...explanation,
    code: attention?.code ?? explanation.code ?? (overdue ? "overdue" : undefined),
    since: attention?.since ?? explanation.since,
    needsOperator: attention !== undefined,
    overdue,
    advice,
    command: nextAction ? commandFor(nextAction) : "",
  };
}

/** A cause of attention that is no part of what the object is doing. */
export interface Fault extends Advice {
  /** Completes "Ready, but …". */
  what: string;
}

/** Unless the object is simply Ready, what it is doing is still told. The advice is for the fault. */
export function withFault(usual: Explanation, isAtRest: boolean, fault: Fault | undefined): Explanation {
  if (!fault) return usual;
  const { what, advice, nextAction } = fault;
  return { ...usual, summary: isAtRest ? `Ready, but ${what}` : `${usual.summary}; and ${what}`, advice, nextAction };
}

function describeAlert({ id, target, message, source }: SourceAlert): string {
  return `${id}${target ? ` on ${target}` : ""}${message ? `: ${message}` : ""} (from ${source})`;
}

export function leakFault(alerts: SourceAlert[], advice: string): Fault {
  const alert = alerts.find(isLeakAlert);
  return { what: `a leak is reported${alert ? `, by ${describeAlert(alert)}` : ""}`, advice };
}

export function alertFault(alerts: SourceAlert[], { detail }: Attention): Fault {
  const alert = alerts.find(({ id, isHidden }) => id === detail && !isHidden);
  return {
    what: `it has the health alert ${alert ? describeAlert(alert) : detail}`,
    advice: "Cure the cause. The alert ends when its source reports that, or when its report is removed.",
  };
}

export const BACKEND_ADVICE =
  "Check that the backend runs at that address, and the certificates. The work goes on by itself, within two minutes of the cure.";

/** What a controller's last pass waited for, or failed at. */
export function outcomeText(outcome: PassOutcome | null): string | undefined {
  return outcome?.outcome === "wait" ? outcome.reason : outcome?.outcome === "error" ? outcome.err : undefined;
}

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
  if (!isOverdue && !isCallOverdue(call, now)) return undefined;
  const advice = `Look at the job ${call.jobId} in the backend, which cannot be cancelled from here. If it will never end, abandon it to free the switch.`;
  return { code: "overdue", advice, nextAction };
}
