// X27, as pure functions of a rollout's limits and how its racks stand.
import type { RolloutRecord, RolloutTally } from "@signalbox/store";

type Limits = Pick<RolloutRecord, "maxConcurrent" | "maxFailures" | "cancelledBy">;

/** Why no more racks are started. */
export function whyStopped({ cancelledBy, maxFailures }: Limits, { failed }: RolloutTally): string | undefined {
  if (cancelledBy !== null) return `cancelled by ${cancelledBy}`;
  return failed >= maxFailures
    ? `stopped at its limit of ${maxFailures} failed ${maxFailures === 1 ? "rack" : "racks"}`
    : undefined;
}

export function roomForRacks(limits: Limits, tally: RolloutTally): number {
  return whyStopped(limits, tally) ? 0 : Math.min(tally.waiting, Math.max(0, limits.maxConcurrent - tally.running));
}

/** It ends only when the racks under way have, so that its result is the whole truth. */
export function standingOf(limits: Limits, tally: RolloutTally): Pick<RolloutRecord, "state" | "message"> {
  const counts = Object.entries(tally).flatMap(([state, count]) => (count > 0 ? `${count} ${state}` : []));
  const stopped = whyStopped(limits, tally);
  const message = `${stopped ? `${stopped}: ` : ""}${counts.join(", ")}`;
  if (tally.running + tally.waiting > 0) return { state: "running", message };
  if (limits.cancelledBy !== null) return { state: "cancelled", message };
  return { state: tally.failed > 0 ? "failed" : "succeeded", message };
}
