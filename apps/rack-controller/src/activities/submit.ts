import type { CallRequest, CallResults } from "@signalbox/bus";
import { type Action, type CallResult, cycleCallKey, isUnsent, outcomeProblem } from "@signalbox/model";
import { ask, type RackDecision, retry, wait } from "../decision.ts";
import { type CycleFacts, failCycle, namesOf } from "./cycle.ts";

/** An event says when a call has its answer. This timer is for the case that the event is lost. */
const IN_FLIGHT_RECHECK_MS = 2_000;

/** The end of a job wakes the rack. A pass in between only keeps the job's progress fresh. */
export const PROGRESS_MS = 10_000;

export interface RackCall {
  /** It is in the call's key, and in messages. */
  name: string;
  attempt?: number;
  switchIds: string[];
}

export function keyOf({ cycle }: CycleFacts, { name, attempt }: Omit<RackCall, "switchIds">): string {
  return cycleCallKey(cycle.id, name, attempt);
}

export function requestOf(facts: CycleFacts, call: RackCall, action: Action): CallRequest {
  const cycle = { id: facts.cycle.id, rackId: facts.record.id };
  const tokenPath = "digest" in action ? facts.plan.tokenPath : undefined;
  return { key: keyOf(facts, call), switchIds: call.switchIds, action, cycle, tokenPath };
}

/**
 * However often a pass comes here, the ledger sends the call once (X24). `sent` gets the results once the call may
 * have reached one switch at least.
 */
export function submit(
  facts: CycleFacts,
  call: RackCall,
  action: Action,
  sent: (results: CallResults) => RackDecision,
): RackDecision {
  const { name, switchIds } = call;
  if (facts.policy.backend === undefined)
    return failCycle(facts, "unsupported", `cannot send the ${name} call: the site has no component manager`);
  const request = requestOf(facts, call, action);
  const onAnswer = (results: CallResults): RackDecision => {
    const all = Object.values(results);
    if (all.some(({ outcome }) => outcome === "in_flight"))
      return wait(`the ${name} call is on its way, and has no answer yet`, undefined, IN_FLIGHT_RECHECK_MS);
    if (!all.every(({ outcome }) => isUnsent(outcome))) return sent(results);
    const final = all.find(({ outcome }) => outcome !== "rejected");
    if (!final) return retry(`the ${name} call was not sent: ${(all[0] as CallResult).message}`, { callKey: null });
    const refused = `the ${name} call for ${namesOf(facts, switchIds)} was refused, and changed nothing`;
    return failCycle(facts, outcomeProblem(final.outcome), `${refused}: ${final.message}`);
  };
  return ask("submit", request, onAnswer, request.key);
}

/** What the ledger knows of each switch of a call that was sent. */
export function follow(
  facts: CycleFacts,
  call: RackCall,
  onAnswer: (results: CallResults) => RackDecision,
): RackDecision {
  if (facts.policy.backend === undefined)
    return failCycle(facts, "outcomeUnknown", `cannot follow the ${call.name} jobs: the site has no component manager`);
  return ask("getCall", { key: keyOf(facts, call), switchIds: call.switchIds }, onAnswer);
}
