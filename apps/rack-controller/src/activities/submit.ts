import {
  CallOutcome,
  JobState,
  type SubmitRackRequest,
  type SubmitRackResponse,
  type SwitchCall,
} from "@signalbox/proto/internal";
import { ask, type RackDecision, retry, wait } from "../decision.ts";
import { type CycleFacts, failCycle, namesOf } from "./cycle.ts";

/** The backstop for the event that says that a call has its answer. */
const IN_FLIGHT_RECHECK_MS = 2_000;

/** The end of a job wakes the rack. Looking in between only keeps its progress fresh. */
export const PROGRESS_MS = 10_000;

export interface RackCall {
  /** It is in the call's key, and in messages. */
  name: string;
  attempt?: number;
  switchIds: string[];
}

export function keyOf({ cycle }: CycleFacts, { name, attempt = 1 }: Omit<RackCall, "switchIds">): string {
  return `${cycle.id}/${name}/${attempt}`;
}

export interface Answers {
  /** For one switch at least. */
  accepted(reply: SubmitRackResponse): RackDecision;
  unknown(reply: SubmitRackResponse): RackDecision;
}

/** However often a pass comes here, the ledger sends the call once (X24). */
export function submit(
  facts: CycleFacts,
  call: RackCall,
  action: SubmitRackRequest["action"],
  answers: Answers,
): RackDecision {
  const key = keyOf(facts, call);
  const { name, switchIds } = call;
  const request = { key, rackId: facts.record.id, cycleId: facts.cycle.id, switchIds, action };
  const onAnswer = (reply: SubmitRackResponse): RackDecision => {
    switch (reply.outcome) {
      case CallOutcome.ACCEPTED:
        return answers.accepted(reply);
      case CallOutcome.IN_FLIGHT:
        return wait(`the ${name} call is on its way, and has no answer yet`, undefined, IN_FLIGHT_RECHECK_MS);
      case CallOutcome.REJECTED:
        return retry(`the ${name} call was not sent: ${reply.message}`, { callKey: null });
      case CallOutcome.INCOMPLETE:
      case CallOutcome.UNSUPPORTED:
      case CallOutcome.FAILED:
        return failCycle(
          facts,
          `the ${name} call for ${namesOf(facts, switchIds)} was refused, and changed nothing: ${reply.message}`,
        );
      default:
        return answers.unknown(reply);
    }
  };
  if (facts.policy.backend === undefined)
    return failCycle(facts, `cannot send the ${name} call: the site has no component manager`);
  return ask("submitRack", request, onAnswer, key);
}

/** What the ledger knows of each switch of a call that was sent. One that it does not know counts as lost. */
export function follow(
  facts: CycleFacts,
  call: RackCall,
  onAnswer: (switches: SwitchCall[]) => RackDecision,
): RackDecision {
  if (facts.policy.backend === undefined)
    return failCycle(facts, `cannot follow the ${call.name} jobs: the site has no component manager`);
  const lost = {
    outcome: CallOutcome.ACCEPTED,
    jobState: JobState.LOST,
    jobId: "",
    queued: false,
    message: "the ledger has no record of it",
  };
  return ask("getRackCall", { key: keyOf(facts, call) }, ({ switches }) =>
    onAnswer(
      call.switchIds.map((switchId) => switches.find((one) => one.switchId === switchId) ?? { switchId, ...lost }),
    ),
  );
}
