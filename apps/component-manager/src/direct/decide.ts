// What a direct operation does next, given its plan and what the ledger says of its present step. Pure.
import type { Dispatched } from "@signalbox/api";
import {
  actionName,
  currentStep,
  type DirectPlan,
  inheritedKey,
  judgeStep,
  type OperationKind,
  type ProblemCode,
  type Refusal,
  type StepStatus,
  type VersionReading,
} from "@signalbox/model";
import type { Decision, FinalDecision } from "@signalbox/reconciler";
import { afterReading, holdForNvos, type Progress } from "./verify.ts";

export interface DirectFacts {
  id: string;
  /** The switch's id, or its BMC MAC before it is discovered. */
  target: string;
  kind: OperationKind;
  requester: string;
  plan: DirectPlan;
  /** The one that is stored, which a pass that learns nothing keeps. */
  message: string;
  /** Since the request. */
  ageMs: number;
}

export interface DirectCalls {
  /** Undefined when the ledger has nothing on the present step. */
  getCall(facts: DirectFacts): Promise<Dispatched | undefined>;
  send(facts: DirectFacts): Promise<Dispatched>;
  readVersions(facts: DirectFacts): Promise<{ reading: VersionReading; now: Date; timeoutMs: number }>;
  withdraw(facts: DirectFacts): Promise<void>;
  forgetSecrets(facts: DirectFacts): Promise<void>;
}

export type FinalDirectDecision = FinalDecision<never, Progress>;
type DirectDecision = Decision<never, Progress, DirectCalls>;

/** A first step that has not reached the ledger by then has lost its sender. */
const UNSENT_AFTER_MS = 120_000;
/** The backstop for a job's event. It also keeps the reported progress fresh. */
export const RECHECK_MS = 5_000;
const RETRY_MS = 10_000;
/** Nothing wakes an operation when somebody else's claim on its switch ends. */
const CLAIM_RECHECK_MS = 2_000;
const MAX_REFUSALS = 30;

export function refused(refusal: Refusal): Dispatched {
  return { outcome: "rejected", message: refusal.message, refusal };
}

function running(plan: DirectPlan, message: string, recheckMs: number): FinalDirectDecision {
  return { kind: "wait", reason: message, recheckMs, patch: { state: "running", message, plan } };
}

function nextStep(plan: DirectPlan): FinalDirectDecision {
  const next = { ...plan, at: plan.at + 1, refusals: 0, repeats: undefined };
  return {
    kind: "continue",
    patch: { state: "running", message: `the ${actionName(currentStep(next))} step is next`, plan: next },
  };
}

function failed(plan: DirectPlan, cause: string, code: ProblemCode): FinalDirectDecision {
  const message = plan.failure ? `${plan.failure}; then ${cause}` : cause;
  return { kind: "idle", patch: { state: "failed", message, code, plan } };
}

function completed(plan: DirectPlan, message: string): FinalDirectDecision {
  // After an image that failed, the password job is the last step that runs.
  if (plan.failure)
    return { kind: "idle", patch: { state: "failed", message: plan.failure, code: plan.failureCode, plan } };
  if (plan.at + 1 < plan.steps.length) return nextStep(plan);
  return {
    kind: "idle",
    patch: { state: "succeeded", message: plan.at > 0 ? "the update is complete" : message, plan },
  };
}

/** Its caller waits for the answer to a first step, so the API sends that itself. The plan holds no secret for it. */
function isSentByApi(plan: DirectPlan): boolean {
  return plan.at === 0 && currentStep(plan).kind !== "password" && !inheritedKey(plan);
}

/** Half an update is worse than a late one, so a later step is tried for a while. A password that is owed is never given up. */
function afterRefusal(plan: DirectPlan, { message }: StepStatus, { refusal }: Dispatched): FinalDirectDecision {
  const isPaused = refusal?.code === "paused";
  const isPatient = isPaused || currentStep(plan).kind === "password";
  const refusals = plan.refusals + (isPatient ? 0 : 1);
  if (plan.at === 0 && currentStep(plan).kind !== "password") return failed(plan, message, refusal?.code ?? "rejected");
  return refusals > MAX_REFUSALS
    ? failed(plan, message, refusal?.code ?? "rejected")
    : running(
        { ...plan, refusals, blockedBy: isPaused ? "paused" : undefined },
        message,
        refusal?.code === "claimed" ? CLAIM_RECHECK_MS : RETRY_MS,
      );
}

export function afterResult(stored: DirectPlan, result: Dispatched): FinalDirectDecision {
  const { outcome, jobId, heldUntil } = result;
  const plan = { ...stored, blockedBy: undefined, ...(jobId && { jobId, jobStatus: outcome }) };
  const name = actionName(currentStep(plan));
  const step = judgeStep(name, result, `the ${name} job ${jobId}`);
  switch (step.status) {
    case "running":
      return running(plan, step.message, RECHECK_MS);
    case "held": {
      const until = `the switch stays claimed until ${heldUntil}, since it may be flashing`;
      return running({ ...plan, blockedBy: "outcomeUnknown" }, `${step.message}; ${until}`, RECHECK_MS);
    }
    case "completed":
      return completed(plan, step.message);
    case "retry":
      return afterRefusal(plan, step, result);
    case "repeat":
      return running(
        { ...plan, repeats: (plan.repeats ?? 0) + 1 },
        `${step.message}; it will be sent again`,
        RECHECK_MS,
      );
    case "failed":
      return step.owesPassword
        ? nextStep({ ...plan, failure: step.message, failureCode: step.code })
        : failed(plan, step.message, step.code);
  }
}

/** An operation's secrets go before its end is committed, so that a crash in between cannot leave them behind. */
function concluding(facts: DirectFacts, decision: FinalDirectDecision): DirectDecision {
  if (decision.patch?.state === "running" || facts.plan.secrets.length === 0) return decision;
  return { kind: "call", name: "forgetSecrets", request: facts, onReply: () => decision };
}

function afterAnswer(facts: DirectFacts, result: Dispatched): DirectDecision {
  const decision = afterResult(facts.plan, result);
  const [{ patch }, { update }] = [decision, facts.plan];
  const isFirmwareNext = decision.kind === "continue" && currentStep(facts.plan).kind === "password";
  if (!patch || !update || !(patch.state === "succeeded" || isFirmwareNext)) return concluding(facts, decision);
  return {
    kind: "call",
    name: "readVersions",
    request: facts,
    onReply: ({ reading, ...clock }) =>
      concluding(
        facts,
        isFirmwareNext
          ? (holdForNvos(facts.plan, update, reading, clock) ?? decision)
          : afterReading(patch, update, reading, clock),
      ),
  };
}

function withoutRecord(facts: DirectFacts): DirectDecision {
  const { plan, ageMs } = facts;
  const onResult = (result: Dispatched): DirectDecision => afterAnswer(facts, result);
  if (isSentByApi(plan)) {
    if (ageMs < UNSENT_AFTER_MS) return { kind: "wait", reason: "its first step is on its way", recheckMs: RECHECK_MS };
    return { kind: "call", name: "withdraw", request: facts, onReply: () => ({ kind: "continue" }) };
  }
  // A flash that a rack's cycle began is only followed. That the ledger has forgotten it means that it was rejected.
  if (inheritedKey(plan) && currentStep(plan).kind !== "password")
    return onResult({ outcome: "rejected", message: "the rack's cycle ended first" });
  return { kind: "call", name: "send", request: facts, onReply: onResult };
}

export function decide(facts: DirectFacts): DirectDecision {
  return {
    kind: "call",
    name: "getCall",
    request: facts,
    onReply: (result) => (result ? afterAnswer(facts, result) : withoutRecord(facts)),
  };
}
