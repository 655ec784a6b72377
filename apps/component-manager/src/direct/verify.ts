// A direct update succeeds only if its switch is not seen to run other versions (X40). Pure.
import {
  checkVersions,
  type DirectPlan,
  type DirectUpdate,
  describeOpenCheck,
  describeUnverified,
  NVOS,
  recheckVersionsInMs,
  type SwitchUpdate,
  type VersionReading,
  whyCheckFails,
} from "@signalbox/model";
import type { FinalDecision } from "@signalbox/reconciler";
import type { DirectProgress } from "@signalbox/store";

export type Progress = Pick<DirectProgress, "state" | "message" | "code" | "plan">;

type Verified = FinalDecision<never, Progress>;

interface Clock {
  now: Date;
  timeoutMs: number;
}

/** `stop` is the wait for another reading, or the failure. Without it the check has passed. */
function check(
  before: DirectPlan,
  update: DirectUpdate,
  part: "nvos" | "all",
  reading: VersionReading,
  clock: Clock,
): { plan: DirectPlan; versions: SwitchUpdate; stop?: Verified } {
  const wanted = update.wanted.filter(({ component }) => part === "all" || component === NVOS);
  const { before: known, checks } = update.versions;
  const found = checkVersions(reading, { wanted, before: known, earlier: checks[part], ...clock });
  const versions = { ...update.versions, checks: { [part]: found } };
  const plan: DirectPlan = { ...before, update: { ...update, versions } };
  if (!found.isFinal) {
    const message = describeOpenCheck(found);
    const patch = { state: "running" as const, message, plan: { ...plan, jobStatus: "verifying" as const } };
    const recheckMs = recheckVersionsInMs(found, clock.now);
    return { plan, versions, stop: { kind: "wait", reason: message, recheckMs, patch } };
  }
  const failure = whyCheckFails(found);
  if (!failure) return { plan, versions };
  const message = `the update of ${versions.name} did not take effect: ${failure}`;
  return { plan, versions, stop: { kind: "idle", patch: { state: "failed", code: "versionMismatch", message, plan } } };
}

/** Keeps the firmware back while NVOS is being checked, and for good if it is the old one still (X48). */
export function holdForNvos(
  plan: DirectPlan,
  update: DirectUpdate,
  reading: VersionReading,
  clock: Clock,
): Verified | undefined {
  return check(plan, update, "nvos", reading, clock).stop;
}

/** `success` is what the operation would end with on the backend's word alone. */
export function afterReading(success: Progress, update: DirectUpdate, reading: VersionReading, clock: Clock): Verified {
  const { plan, versions, stop } = check(success.plan, update, "all", reading, clock);
  const message = [success.message, describeUnverified([versions])].filter(Boolean).join("; ");
  return stop ?? { kind: "idle", patch: { ...success, message, plan } };
}
