// A direct operation as it is stored, and how each entry of the ledger moves it on. Pure.
import type { OperationState } from "@signalbox/model";
import type { JobStatus } from "@signalbox/store/ledger";
import type { BackendAction } from "../backends/backend.ts";
import type { Entry } from "../jobs/ledger.ts";

/** An action with its manifest named by digest, and its token left to the vault. */
export type Step =
  | Extract<BackendAction, { kind: "power" | "certificate" | "bundle" | "password" }>
  | { kind: "firmware"; digest: string; components: string[]; force: boolean }
  | { kind: "image"; digest: string };

export type Secret = "token" | "bmc" | "nvos";

export interface Plan {
  bmcMac: string;
  steps: Step[];
  /** The step that is under way. */
  at: number;
  /** How often this step has been refused. */
  refusals: number;
  /** Those that the later steps need, and that are in the vault until the operation ends. */
  secrets: Secret[];
  /** For a firmware update: what it installs, and how far its present job is. */
  targetVersion?: string;
  jobStatus?: JobStatus;
  /** The step has not been sent because the switch is paused. */
  awaitsUnpause?: boolean;
  /** An image failed or was lost, which is reported once the password has been recovered. */
  failure?: string;
}

export interface Progress {
  state: Exclude<OperationState, "pending">;
  message: string;
  plan: Plan;
  dueInMs: number;
}

/** The backstop for a job's event. It also keeps the reported progress fresh. */
const RECHECK_MS = 5_000;
const REFUSED_RETRY_MS = 10_000;
const MAX_REFUSALS = 30;

export function stepOf(plan: Plan): Step {
  return plan.steps[plan.at] as Step;
}

export function stepName(step: Step): string {
  return step.kind === "power" ? step.action : step.kind;
}

export function keyOf(operationId: string, plan: Plan): string {
  return `${operationId}/${plan.at + 1}/${stepName(stepOf(plan))}`;
}

export function secretPath(operationId: string, secret: Secret): string {
  return `signalbox/operations/${operationId}/${secret}`;
}

function nextStep(plan: Plan, failure = plan.failure): Progress {
  const next = { ...plan, at: plan.at + 1, refusals: 0, failure };
  return { state: "running", message: `the ${stepName(stepOf(next))} step is next`, plan: next, dueInMs: 0 };
}

function failed(plan: Plan, message: string): Progress {
  return { state: "failed", message: plan.failure ? `${plan.failure}; then ${message}` : message, plan, dueInMs: 0 };
}

/** An image that failed, or whose end nobody saw, may still have left the factory password behind. */
function stepWentWrong(plan: Plan, failure: string): Progress {
  return stepOf(plan).kind === "image" ? nextStep(plan, failure) : failed(plan, failure);
}

function stepSucceeded(plan: Plan, message: string): Progress {
  if (plan.at + 1 < plan.steps.length) return nextStep(plan);
  return { state: plan.failure ? "failed" : "succeeded", message: plan.failure ?? message, plan, dueInMs: 0 };
}

/** A later step was not sent. Half an update is worse than a late one, so it is tried again for a while. */
export function afterRefusal(plan: Plan, reason: string, isPause = false): Progress {
  const message = `the ${stepName(stepOf(plan))} step was not sent: ${reason}`;
  const refusals = plan.refusals + (isPause ? 0 : 1);
  if (refusals > MAX_REFUSALS) return failed(plan, message);
  return { state: "running", message, plan: { ...plan, refusals, awaitsUnpause: isPause }, dueInMs: REFUSED_RETRY_MS };
}

function afterJob(stored: Plan, { jobId, jobStatus, message }: Entry): Progress {
  const plan = { ...stored, jobStatus: jobStatus ?? undefined };
  const step = stepOf(plan);
  const job = `the ${stepName(step)} job ${jobId}`;
  const note = message && ` (${message})`;
  if (jobStatus === "completed") {
    return stepSucceeded(plan, step.kind === "password" ? "the update is complete" : `${job} completed${note}`);
  }
  if (jobStatus === "lost") return stepWentWrong(plan, `the outcome of ${job} is unknown: ${message}`);
  if (jobStatus === "failed") return stepWentWrong(plan, `${job} failed: ${message}`);
  return { state: "running", message: `${job} is ${jobStatus}${note}`, plan, dueInMs: RECHECK_MS };
}

export function afterEntry(stored: Plan, entry: Entry): Progress {
  const plan = { ...stored, awaitsUnpause: false };
  const name = stepName(stepOf(plan));
  switch (entry.status) {
    case "in_flight":
      return { state: "running", message: `the ${name} call has no answer yet`, plan, dueInMs: RECHECK_MS };
    case "accepted":
      return entry.jobId ? afterJob(plan, entry) : stepSucceeded(plan, `the backend accepted ${name}`);
    case "unknown":
      return stepWentWrong(plan, `the outcome of ${name} is unknown: ${entry.message}`);
    case "failed":
      return failed(plan, `${name} failed: ${entry.message}`);
    case "rejected":
      return plan.at > 0 ? afterRefusal(plan, entry.message) : failed(plan, `${name} was not sent: ${entry.message}`);
    case "invalid":
    case "unsupported":
    case "withdrawn":
      return failed(plan, `${name} was not sent: ${entry.message}`);
  }
}
