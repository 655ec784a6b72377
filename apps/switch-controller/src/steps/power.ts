import { type Failure, isOverdue, type PowerAction, type ProblemCode, powerStateAfter } from "@signalbox/model";
import { type SwitchDecision, type SwitchFacts, wait } from "../decision.ts";
import { retryRejected, submit } from "./submit.ts";

const READ_AGAIN_MS = 2_000;

export interface PowerEnds {
  succeeded(message: string): SwitchDecision;
  failed(failure: Omit<Failure, "step">): SwitchDecision;
  /** The switch's identity has come into doubt, or it has moved to a held rack, and nothing was sent. */
  refused(message: string, code: ProblemCode): SwitchDecision;
}

/**
 * After a lost reply, the power state shows whether a power-on or power-off has worked. A restart leaves no such trace
 * (X08).
 */
function settleUnknown(facts: SwitchFacts, action: PowerAction, message: string, ends: PowerEnds): SwitchDecision {
  const wanted = powerStateAfter(action);
  const unknown = (finding: string): SwitchDecision =>
    ends.failed({
      code: "outcomeUnknown",
      cause: `the outcome of ${action} is unknown, and ${finding}: ${message}`,
      backendMessage: message,
    });
  if (!wanted) return unknown("it is not repeated unasked");
  return {
    kind: "call",
    name: "getPower",
    request: { switchId: facts.record.id },
    onReply({ powerState }) {
      if (powerState === wanted) return ends.succeeded(`the reply was lost, but the switch is ${wanted}`);
      const isSettled = (powerState === "on" || powerState === "off") && action !== "graceful-shutdown";
      if (isSettled || isOverdue(facts.record, facts.now)) return unknown(`the power state is ${powerState}`);
      return wait(`the reply to ${action} was lost, and the power state is ${powerState}`, READ_AGAIN_MS);
    },
  };
}

/** Sends a power action once, and ends when the BMC has accepted it or its outcome is settled (S40, S41, X08). */
export function switchPower(facts: SwitchFacts, action: PowerAction, ends: PowerEnds): SwitchDecision {
  const cannot = (code: ProblemCode, message: string): SwitchDecision =>
    ends.failed({ code, cause: `${action} was not sent: ${message}` });
  return submit(
    facts,
    { kind: "power", action },
    {
      accepted: () => ends.succeeded(`the BMC accepted ${action}`),
      incomplete: (message) => cannot("incomplete", message),
      unsupported: (message) => cannot("unsupported", message),
      rejected(message, refusalCode) {
        if (refusalCode === "inDoubt" || refusalCode === "held")
          return ends.refused(`${action} was not sent: ${message}`, refusalCode);
        return isOverdue(facts.record, facts.now) ? cannot("rejected", message) : retryRejected(message);
      },
      failed: (backendMessage) =>
        ends.failed({ code: "callFailed", cause: `${action} failed: ${backendMessage}`, backendMessage }),
      unknown: (message) => settleUnknown(facts, action, message, ends),
    },
  );
}
