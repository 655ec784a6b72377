// The stored plan of an operation that the component manager runs itself, one step after another.
import { type Action, actionName, type Outcome } from "./call.ts";
import type { Claim } from "./claim.ts";
import { type Cycle, cycleCallKey, hasResult, type ManifestRef, type SwitchJob } from "./cycle.ts";
import type { OperationState } from "./operation.ts";
import type { ProblemCode } from "./problem.ts";
import type { SwitchRecord } from "./switch-record.ts";
import { nvosSteps } from "./update.ts";
import type { SwitchUpdate } from "./version-check.ts";
import type { WantedVersion } from "./versions.ts";

export type PlanSecret = "token" | "bmc" | "nvos";

export interface DirectUpdate {
  /** Absent for a bundle, whose name is the plan's `targetVersion`. */
  manifest?: ManifestRef;
  wanted: WantedVersion[];
  versions: SwitchUpdate;
}

export interface DirectPlan {
  bmcMac: string;
  steps: Action[];
  /** The step that is under way. */
  at: number;
  /** How often this step has been refused. */
  refusals: number;
  /** How often this step has been sent again under a new key. */
  repeats?: number;
  /** The keys of the first steps, where a rack's cycle sent them. */
  sentAs?: string[];
  /** Those that the later steps need, and that are in the vault until the operation ends. */
  secrets: PlanSecret[];
  /** For a firmware update: what it installs, and how far its present job is. */
  targetVersion?: string;
  update?: DirectUpdate;
  jobStatus?: Outcome;
  jobId?: string;
  /** An image failed or was lost, which is reported once the password has been set again. */
  failure?: string;
  failureCode?: ProblemCode;
  /** What keeps the step from going on, where only a person or a deadline can end that. */
  blockedBy?: "paused" | "outcomeUnknown";
  /** The operation claims the switch only during its calls, so that it cannot keep a freed switch busy. */
  claimsPerCall?: boolean;
}

export function newPlan(bmcMac: string, steps: Action[], more?: Partial<DirectPlan>): DirectPlan {
  return { bmcMac, steps, at: 0, refusals: 0, secrets: [], ...more };
}

export function currentStep(plan: DirectPlan): Action {
  return plan.steps[plan.at] as Action;
}

/** The key under which the present step has been sent by another, if it has. */
export function inheritedKey(plan: DirectPlan): string | undefined {
  return plan.repeats ? undefined : plan.sentAs?.[plan.at];
}

export function stepKey(operationId: string, plan: DirectPlan): string {
  const own = `${operationId}/${plan.at + 1}/${actionName(currentStep(plan))}`;
  return inheritedKey(plan) ?? (plan.repeats ? `${own}/${plan.repeats + 1}` : own);
}

/** For a password that is owed, and that no update is about to set. */
export function passwordPlan(bmcMac: string): DirectPlan {
  return newPlan(bmcMac, [{ kind: "password" }], { claimsPerCall: true });
}

/**
 * Whether an update that is cut short now has sent its image, and has no password job on its way. `call` is the latest
 * on its claim, and may be ahead of the plan.
 */
export function leavesPasswordUnsent(plan: DirectPlan, call: Claim["call"] | undefined): boolean {
  const image = plan.steps.findIndex(({ kind }) => kind === "image");
  if (image < 0 || call?.action === "password") return false;
  return call?.action === "image" || plan.at === image + 1 || plan.sentAs !== undefined;
}

/**
 * What a cycle that has ended leaves to do on one switch: a flash to see to its end, and a password that is owed.
 * The cycle's own record can lag behind what was sent, so the claim and the switch's record are asked too.
 */
export function remainingPlan(
  cycle: Cycle,
  { id, bmcMac, passwordOwed }: Pick<SwitchRecord, "id" | "bmcMac" | "passwordOwed">,
  { call }: Claim,
): DirectPlan | undefined {
  const { firmware, nvos } = cycle.plan ?? {};
  if (!bmcMac) return undefined;
  const claimsPerCall = call?.outcome === "abandoned";
  const versions = cycle.versions?.[id];
  const updateOf = ({ manifest, wanted }: NonNullable<typeof nvos>): DirectUpdate | undefined =>
    wanted && versions && { manifest, wanted, versions: { ...versions, checks: {} } };
  if (firmware && call?.action === "firmware" && !hasResult(cycle.firmwareJobs[id])) {
    const { manifest, components, force } = firmware;
    const steps: Action[] = [{ kind: "firmware", digest: manifest.digest, components, force }];
    return newPlan(bmcMac, steps, {
      sentAs: [call.key],
      targetVersion: manifest.label,
      update: updateOf(firmware),
      claimsPerCall,
    });
  }
  const imageKey = cycleCallKey(cycle.id, "image");
  const mayHaveImage = passwordOwed === imageKey || call?.action === "image" || call?.action === "password";
  // An image stays in progress past its password job while its version is being checked.
  const hasEnded = hasResult(cycle.passwordJobs[id]) && cycle.imageJobs[id]?.status !== "in_progress";
  if (!nvos || !mayHaveImage || hasEnded) return undefined;
  const sentAs = call?.action === "password" ? [imageKey, call.key] : [imageKey];
  return newPlan(bmcMac, nvosSteps(nvos.manifest.digest), {
    sentAs,
    targetVersion: nvos.manifest.label,
    update: updateOf(nvos),
    claimsPerCall,
  });
}

export interface Successor {
  id: string;
  target: string;
  state: OperationState;
  message: string;
  plan: DirectPlan;
}

/** An ended cycle with each switch's true result, where another operation has finished that switch's update. */
export function withSuccessors(cycle: Cycle, successors: Successor[]): Cycle {
  if (successors.length === 0) return cycle;
  const after = structuredClone(cycle);
  for (const { id, target, state, message, plan } of successors) {
    const status = state === "succeeded" ? "completed" : state === "failed" ? "failed" : "in_progress";
    const job: SwitchJob = { status, jobId: plan.jobId ?? "", message, operationId: id };
    if (status === "in_progress" && plan.blockedBy === "outcomeUnknown") job.isHeld = true;
    if (plan.steps[0]?.kind === "firmware") after.firmwareJobs[target] = job;
    else {
      // The operation's state covers its password job, so that must not be counted a second time.
      after.imageJobs[target] = job;
      after.passwordJobs[target] = { status: "completed", jobId: "", message: "", attempt: 1 };
    }
  }
  return after;
}
