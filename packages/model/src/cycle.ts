// One run of a rack's maintenance: what was asked, and how far it has come. It is also its operation's plan.
import { ACTIVITIES, type Activity } from "./reprovisioning.ts";

/** A manifest is stored once, and only named everywhere else. */
export interface ManifestRef {
  digest: string;
  label: string;
}

export interface CyclePlan {
  selected: Activity[];
  /** Those of the selected that will not run, and why. They are known before any switch leaves Ready (X20). */
  skipped: Partial<Record<Activity, string>>;
  firmware?: { manifest: ManifestRef; components: string[]; force: boolean };
  nvos?: { manifest: ManifestRef };
  /** Where the vault has the token for RMS's downloads. */
  tokenPath?: string;
}

export interface SwitchJob {
  status: "pending" | "in_progress" | "completed" | "failed";
  jobId: string;
  message: string;
}

export interface Cycle {
  /** Also the id of its operation. */
  id: string;
  requestedAt: string;
  rolloutId?: string;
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
}

export function newCycle(fields: Pick<Cycle, "id" | "requestedAt" | "rolloutId" | "plan" | "scope">): Cycle {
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
  if (password?.status === "completed" || image.status === "pending" || image.status === "in_progress") return image;
  if (password?.status !== "failed")
    return { status: "in_progress", jobId: image.jobId, message: password?.message ?? "" };
  const message = image.status === "failed" ? `${image.message}; then ${password.message}` : password.message;
  return { status: "failed", jobId: password.jobId, message };
}

export function runningActivities(plan: CyclePlan | null): Activity[] {
  return ACTIVITIES.filter((activity) => plan?.selected.includes(activity) && !(activity in plan.skipped));
}

/** The fabric is every switch's affair, however few the scope names. */
export function activitiesOf({ plan, scope }: Pick<Cycle, "plan" | "scope">, switchId: string): Activity[] {
  return runningActivities(plan).filter((activity) => activity === "ConfigureNmxCluster" || scope?.includes(switchId));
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
export function planCycle({ selected: wanted, impossible, firmware, nvos, tokenPath }: WantedWork): CyclePlan {
  const selected = ACTIVITIES.filter((activity) => wanted.includes(activity));
  const lacksManifest = { FirmwareUpgrade: !firmware, NvosUpdate: !nvos, ConfigureNmxCluster: false };
  const skips = selected.map((activity) => [activity, impossible ?? (lacksManifest[activity] && NO_FIRMWARE_OBJECT)]);
  const plan: CyclePlan = { selected, skipped: Object.fromEntries(skips.filter(([, reason]) => reason)) };
  const running = runningActivities(plan);
  if (running.includes("FirmwareUpgrade")) plan.firmware = firmware;
  if (running.includes("NvosUpdate")) plan.nvos = nvos;
  if (tokenPath && (plan.firmware || plan.nvos)) plan.tokenPath = tokenPath;
  return plan;
}
