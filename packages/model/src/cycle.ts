// One run of a rack's maintenance: what was asked, and how far it has come. It is also its operation's plan.

import { type CallResult, isUnsent, outcomeProblem } from "./call.ts";
import type { ProblemCode } from "./problem.ts";
import type { Activity } from "./reprovisioning.ts";
import { activityOrder, judgeStep } from "./update.ts";
import type { SwitchUpdate } from "./version-check.ts";
import type { WantedVersion } from "./versions.ts";

/** A manifest is stored once, and only named everywhere else. */
export interface ManifestRef {
  digest: string;
  label: string;
  /** Absent from what 0.1.0 stored, as are the versions below. */
  name?: string;
}

export interface CyclePlan {
  selected: Activity[];
  /** NVOS is updated before the firmware (X48). Absent unless both are selected. */
  nvosFirst?: boolean;
  /** Those of the selected that will not run, and why. They are known before any switch leaves Ready (X20). */
  skipped: Partial<Record<Activity, string>>;
  firmware?: { manifest: ManifestRef; components: string[]; force: boolean; wanted?: WantedVersion[] };
  nvos?: { manifest: ManifestRef; wanted?: WantedVersion[] };
  /** Where the vault has the token for RMS's downloads. */
  tokenPath?: string;
}

export interface SwitchJob {
  status: "pending" | "in_progress" | "completed" | "failed";
  jobId: string;
  message: string;
  /** Why it failed. */
  code?: ProblemCode;
  /** Its outcome is unknown, and the switch may still be flashing. The cycle itself counts it as failed. */
  isHeld?: boolean;
  /** It failed before anything reached the switch. */
  isUnsent?: boolean;
  /** The operation that took the job over when the cycle ended. */
  operationId?: string;
}

/** A call's result as a cycle keeps it. An unknown outcome counts as a failure, so that somebody looks at the switch (X24). */
export function switchJobOf(name: string, result: CallResult): SwitchJob {
  const { outcome, jobId = "" } = result;
  const { status, message } = judgeStep(name, result);
  if (status === "completed") return { status, jobId, message: result.message };
  if (status === "running") {
    const hasStarted = outcome === "running" || outcome === "verifying";
    return { status: hasStarted ? "in_progress" : "pending", jobId, message: result.message };
  }
  return {
    status: "failed",
    jobId,
    message,
    code: outcomeProblem(outcome),
    ...(status === "held" && { isHeld: true }),
    ...(isUnsent(outcome) && { isUnsent: true }),
  };
}

/** Whether the job is that of an image after which the password job can go out now (X31). */
export function isPasswordDue(image: SwitchJob): boolean {
  return hasResult(image) && !image.isUnsent;
}

/** Whether nothing more will be learned of the job. */
export function hasResult(job: SwitchJob | undefined): boolean {
  return job?.status === "completed" || (job?.status === "failed" && !job.isHeld);
}

/** The key of one of a cycle's calls. It is the same in every pass, so the ledger sends the call once (X24). */
export function cycleCallKey(cycleId: string, name: string, attempt = 1): string {
  return `${cycleId}/${name}/${attempt}`;
}

export interface Cycle {
  /** Also the id of its operation. */
  id: string;
  requestedAt: string;
  rolloutId?: string;
  /** Given when a replacement requested it: the new tray's BMC MAC. */
  replacing?: string;
  /** At first ingestion, null until the controller has worked it out. */
  plan: CyclePlan | null;
  /** The switches to update. At first ingestion, null until the request is posted. */
  scope: string[] | null;
  /** The switches that the request was posted on; null before that. */
  members: string[] | null;
  firmwareJobs: Record<string, SwitchJob>;
  imageJobs: Record<string, SwitchJob>;
  passwordJobs: Record<string, SwitchJob & { attempt: number }>;
  fabricAttempt: number;
  /** Of the present attempt, once it has been accepted. */
  fabricJobId?: string;
  primary?: string;
  /** Faults of single switches that do not stop the cycle, but that fail its operation. */
  findings: string[];
  /** By switch id, from just before the first update is sent. */
  versions?: Record<string, SwitchUpdate>;
}

/** Undefined for a plan that has no versions to check. */
export function wantedBy({ firmware, nvos }: CyclePlan): WantedVersion[] | undefined {
  return nvos?.wanted || firmware?.wanted ? [...(nvos?.wanted ?? []), ...(firmware?.wanted ?? [])] : undefined;
}

export function newCycle(
  fields: Pick<Cycle, "id" | "requestedAt" | "rolloutId" | "replacing" | "plan" | "scope">,
): Cycle {
  return {
    ...fields,
    members: null,
    firmwareJobs: {},
    imageJobs: {},
    passwordJobs: {},
    fabricAttempt: 1,
    findings: [],
  };
}

/** A switch's NVOS update shows its image's result only once its password has been recovered. */
export function nvosJobOf(image: SwitchJob, password: SwitchJob | undefined): SwitchJob {
  if (password?.status === "completed" || !isPasswordDue(image)) return image;
  if (password?.status !== "failed")
    return { status: "in_progress", jobId: image.jobId, message: password?.message ?? "" };
  const message = image.status === "failed" ? `${image.message}; then ${password.message}` : password.message;
  return { status: "failed", jobId: password.jobId, message, code: password.code };
}

export function runningActivities(plan: CyclePlan | null): Activity[] {
  return activityOrder(plan?.nvosFirst).filter(
    (activity) => plan?.selected.includes(activity) && !(activity in plan.skipped),
  );
}

/** The fabric is every switch's affair, however few the scope names. */
export function activitiesOf({ plan, scope }: Pick<Cycle, "plan" | "scope">, switchId: string): Activity[] {
  return runningActivities(plan).filter((activity) => activity === "ConfigureNmxCluster" || scope?.includes(switchId));
}

/** Those of a rack's switches that the cycle has work for. */
export function cycleMembers<Member extends { id: string }>(
  cycle: Pick<Cycle, "plan" | "scope">,
  members: Member[],
): Member[] {
  return members.filter(({ id }) => activitiesOf(cycle, id).length > 0);
}

export function describePlan(plan: CyclePlan): string {
  const running = runningActivities(plan);
  const skips = Object.entries(plan.skipped).map(([activity, reason]) => `${activity} is skipped: ${reason}`);
  return [running.length > 0 ? running.join(", ") : "nothing to do", ...skips].join("; ");
}

export const NO_FIRMWARE_OBJECT = "no manifest was given, and the rack's profile has no firmware_object";

export interface WantedWork extends Omit<CyclePlan, "skipped"> {
  /** Why nothing at all can run. */
  impossible?: string;
}

/** An update that has no manifest is skipped. */
export function planCycle({
  selected: wanted,
  nvosFirst,
  impossible,
  firmware,
  nvos,
  tokenPath,
}: WantedWork): CyclePlan {
  const selected = activityOrder(nvosFirst).filter((activity) => wanted.includes(activity));
  const lacksManifest = { FirmwareUpgrade: !firmware, NvosUpdate: !nvos, ConfigureNmxCluster: false };
  const skips = selected.map((activity) => [activity, impossible ?? (lacksManifest[activity] && NO_FIRMWARE_OBJECT)]);
  const plan: CyclePlan = { selected, skipped: Object.fromEntries(skips.filter(([, reason]) => reason)) };
  if (nvosFirst && selected.includes("NvosUpdate") && selected.includes("FirmwareUpgrade")) plan.nvosFirst = true;
  const running = runningActivities(plan);
  if (running.includes("FirmwareUpgrade")) plan.firmware = firmware;
  if (running.includes("NvosUpdate")) plan.nvos = nvos;
  if (tokenPath && (plan.firmware || plan.nvos)) plan.tokenPath = tokenPath;
  return plan;
}
