// The last part of a direct update: it succeeds only if its switch is not seen to run other versions (X40). Pure.
import {
  checkVersions,
  type DirectPlan,
  type DirectUpdate,
  describeOpenCheck,
  describeUnverified,
  recheckVersionsInMs,
  type VersionReading,
  whyCheckFails,
} from "@signalbox/model";
import type { FinalDecision } from "@signalbox/reconciler";
import type { DirectProgress } from "@signalbox/store";

export type Progress = Pick<DirectProgress, "state" | "message" | "code" | "plan">;

/** `success` is what the operation would end with on the backend's word alone. */
export function afterReading(
  success: Progress,
  { wanted, versions: earlier, ...source }: DirectUpdate,
  reading: VersionReading,
  clock: { now: Date; timeoutMs: number },
): FinalDecision<never, Progress> {
  const check = checkVersions(reading, { wanted, before: earlier.before, earlier: earlier.checks.all, ...clock });
  const versions = { ...earlier, checks: { all: check } };
  const plan: DirectPlan = { ...success.plan, update: { ...source, wanted, versions } };
  if (!check.isFinal) {
    const message = describeOpenCheck(check);
    const patch = { state: "running" as const, message, plan: { ...plan, jobStatus: "verifying" as const } };
    return { kind: "wait", reason: message, recheckMs: recheckVersionsInMs(check, clock.now), patch };
  }
  const failure = whyCheckFails(check);
  if (failure) {
    const message = `the update of ${versions.name} did not take effect: ${failure}`;
    return { kind: "idle", patch: { state: "failed", code: "versionMismatch", message, plan } };
  }
  const message = [success.message, describeUnverified([versions])].filter(Boolean).join("; ");
  return { kind: "idle", patch: { ...success, message, plan } };
}
