// When a rollout starts racks, stops and ends, as pure functions of its limits and its racks' states (X27).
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

export function hasOpenRacks({ running, waiting }: RolloutTally): boolean {
  return running + waiting > 0;
}

/** A rollout ends only when the racks under way have, so that its result is the whole truth. */
export function rolloutStatus(limits: Limits, tally: RolloutTally): Pick<RolloutRecord, "state" | "message"> {
  const counts = Object.entries(tally).flatMap(([state, count]) => (count > 0 ? `${count} ${state}` : []));
  const stopped = whyStopped(limits, tally);
  const message = `${stopped ? `${stopped}: ` : ""}${counts.join(", ")}`;
  if (hasOpenRacks(tally)) return { state: "running", message };
  if (limits.cancelledBy !== null) return { state: "cancelled", message };
  return { state: tally.failed > 0 ? "failed" : "succeeded", message };
}
