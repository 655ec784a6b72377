// The three steps of decommissioning that cannot be undone. None is ever repeated unless an operator says so (X06).
import { type CallResult, type Failure, type ProblemCode, type SwitchState, switchCallKey } from "@signalbox/model";
import type { ResetKind } from "@signalbox/proto/internal";
import { manual, moveTo, retry, type SwitchDecision, type SwitchFacts } from "../decision.ts";
import { bmcOf } from "./bmc.ts";
import { type Claiming, withClaim } from "./claim.ts";
import { awaitJob } from "./job.ts";
import { nextAttempt, readAnswer, retryRejected, submit } from "./submit.ts";

export function decommissioningState(
  decommissioning_state: Extract<SwitchState, { state: "decommissioning" }>["decommissioning_state"],
): SwitchState {
  return { state: "decommissioning", decommissioning_state };
}

const RESET_NVOS = decommissioningState({ state: "factoryresetnvos" });
const AFTER_NVOS_RESET = decommissioningState({ state: "suppressingnvosdhcp" });

/** Goes on once the decommissioning has the claim. */
export function whileClaimed(
  facts: SwitchFacts,
  onward: SwitchDecision,
  refused?: Claiming["refused"],
): SwitchDecision {
  return withClaim(facts, { slot: "decommission", action: { kind: "factory-reset" }, refused }, onward);
}

/**
 * Submits the factory reset of NVOS. A request that fails may still have reset it, so its outcome counts as unknown
 * (S59, S60).
 */
export function resetNvos(facts: SwitchFacts): SwitchDecision {
  if (!facts.policy.hasComponentManager) return retry("cannot reset NVOS: the site has no component manager");
  const unknown = (error: string): SwitchDecision =>
    moveTo(decommissioningState({ state: "nvosfactoryresetoutcomeunknown", error }));
  const call = submit(
    facts,
    { kind: "factory-reset" },
    {
      accepted: (job_id) => moveTo(decommissioningState({ state: "waitingfornvosfactoryreset", job_id })),
      incomplete: (message) => retryRejected(`cannot reset NVOS: ${message}`),
      unsupported: (message) => retry(`cannot reset NVOS: ${message}`, nextAttempt(facts)),
      failed: unknown,
      unknown,
    },
  );
  // A call that may have been sent must have its outcome read. One that has not meets the gate when it is submitted.
  return facts.record.callKey === null ? whileClaimed(facts, call) : call;
}

/** Waits for an operator to say that the reset happened, or to have it sent again (S62, S64). */
export function unsettledNvosReset({ record }: SwitchFacts, failure: Omit<Failure, "step">): SwitchDecision {
  if (record.resolution?.choice === "happened") return moveTo(AFTER_NVOS_RESET);
  return record.resolution?.choice === "again" ? moveTo(RESET_NVOS) : manual({ step: "FactoryResetNvos", ...failure });
}

/** Waits for the reset job. Any end but completion is left to an operator (S61 to S63). */
export function followNvosReset(facts: SwitchFacts, jobId: string): SwitchDecision {
  const unsettled = (code: ProblemCode, cause: string, backendMessage: string): SwitchDecision =>
    unsettledNvosReset(facts, { code, cause: `${cause}: ${backendMessage}`, jobId, backendMessage });
  return awaitJob(facts, "factory-reset", jobId, {
    completed: () => moveTo(AFTER_NVOS_RESET),
    failed: (message) =>
      unsettled(
        "callFailed",
        `the factory-reset job ${jobId} failed, which does not prove that the switch was not reset`,
        message,
      ),
    lost: (message) => unsettled("outcomeUnknown", `the outcome of the factory-reset job ${jobId} is unknown`, message),
    abandoned: (message) => unsettled("abandoned", `the outcome of the factory-reset job ${jobId} is unknown`, message),
  });
}

export interface BmcReset {
  step: string;
  what: string;
  kind: ResetKind;
  next: SwitchState;
}

/** Has the gateway restart the switch or reset its BMC. An outcome in doubt is left to an operator (S66, S70). */
export function resetThroughBmc(facts: SwitchFacts, { step, what, kind, next }: BmcReset): SwitchDecision {
  const { record } = facts;
  if (record.resolution?.choice === "happened") return moveTo(next);
  if (record.resolution?.choice === "again") {
    const patch = { ...nextAttempt(facts), resolution: null, failure: null };
    return { kind: "wait", reason: `${what} is about to be sent again`, recheckMs: 0, patch };
  }
  const bmc = bmcOf(facts);
  if (!bmc) return retry(`cannot send ${what}: the BMC has no address`);
  const unsettled = (code: ProblemCode, how: string) => (backendMessage: string) =>
    manual({ step, code, cause: `${how}: ${backendMessage}`, backendMessage });
  const key = switchCallKey(record);
  const ask = (withheldBecause: string): SwitchDecision => ({
    kind: "call",
    name: "resetBmc",
    key,
    request: { key, bmc, kind, withheldBecause },
    onReply: (reply) =>
      readAnswer(reply as CallResult, {
        accepted: () => moveTo(next),
        incomplete: retryRejected,
        unsupported: unsettled("unsupported", `the BMC does not offer ${what}`),
        failed: unsettled("callFailed", `${what} failed`),
        unknown: unsettled("outcomeUnknown", `the outcome of ${what} is unknown`),
      }),
  });
  // The gateway does not ask the gate. An earlier try may have been sent, so its outcome is read whatever the gate says.
  return whileClaimed(facts, ask(""), ({ message }) => (record.callKey === null ? retry(message) : ask(message)));
}
