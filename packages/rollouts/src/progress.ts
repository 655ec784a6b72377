// How far a rollout has come and what it does next, as pure functions of its record and its racks' counts (X27, X44).
import { isWindowOpen, type RolloutStop } from "@signalbox/model";
import type { RackCount, RolloutRecord, RolloutTally } from "@signalbox/store";

type Progress = Pick<
  RolloutRecord,
  "maxConcurrent" | "maxFailures" | "cancelledBy" | "stop" | "pause" | "window" | "wave" | "soakMs" | "soakEndsAt"
>;

export function countOf(counts: RackCount[], like: Partial<RackCount>): number {
  const wanted = Object.entries(like) as [keyof RackCount, unknown][];
  return counts.reduce((sum, one) => sum + (wanted.every(([key, value]) => one[key] === value) ? one.total : 0), 0);
}

export function tallyOf(counts: RackCount[]): RolloutTally {
  const tally = { waiting: 0, running: 0, succeeded: 0, failed: 0, skipped: 0 };
  for (const { state, total } of counts) tally[state] += total;
  return tally;
}

/** Why no more racks are started. */
export function whyStopped({ cancelledBy, stop }: Pick<Progress, "cancelledBy" | "stop">): string | undefined {
  return cancelledBy === null ? stop?.message : `cancelled by ${cancelledBy}`;
}

/** How many more racks may fail before it stops. */
export function failuresLeft({ maxFailures }: Progress, counts: RackCount[]): number {
  return maxFailures - countOf(counts, { state: "failed", isAccepted: false });
}

export type Step =
  | {
      kind:
        | "end"
        | "finishRacks"
        | "skipRest"
        | "pause"
        | "window"
        | "beginSoak"
        | "soak"
        | "check"
        | "nextWave"
        | "deal";
    }
  | { kind: "stop"; stop: Omit<RolloutStop, "at"> }
  | { kind: "take"; room: number };

function stepInWave(rollout: Progress, counts: RackCount[], now: Date): Step {
  const { wave, window, maxConcurrent } = rollout;
  // Wave 0 only reads.
  if (wave === 0) return { kind: "take", room: Number.POSITIVE_INFINITY };
  if (window && !isWindowOpen(window, now)) return { kind: "window" };
  const room = maxConcurrent - countOf(counts, { state: "running" });
  return room > 0 ? { kind: "take", room } : { kind: "finishRacks" };
}

function stepAfterWave({ wave, soakMs, soakEndsAt }: Progress, counts: RackCount[], now: Date): Step {
  const hasMore = countOf(counts, { state: "waiting" }) > 0;
  if (countOf(counts, { wave, state: "succeeded" }) === 0) {
    if (!hasMore) return { kind: "end" };
    if (soakMs !== null && countOf(counts, { wave, state: "failed", isAccepted: false }) > 0)
      return { kind: "stop", stop: { code: "failures", message: `stopped since no rack of wave ${wave} succeeded` } };
    // A wave that updated no rack has proved nothing, so the next racks take its place.
    return { kind: "deal" };
  }
  if (soakMs === null) return { kind: hasMore ? "nextWave" : "end" };
  if (!soakEndsAt) return { kind: "beginSoak" };
  return { kind: now < soakEndsAt ? "soak" : "check" };
}

/** A rollout ends only when the racks under way have, so that its result is the whole truth. */
export function nextStep(rollout: Progress, counts: RackCount[], now: Date): Step {
  const { wave, maxFailures } = rollout;
  const { waiting, running } = tallyOf(counts);
  if (whyStopped(rollout)) return { kind: waiting > 0 ? "skipRest" : running > 0 ? "finishRacks" : "end" };
  if (failuresLeft(rollout, counts) <= 0) {
    const message = `stopped at its limit of ${maxFailures} failed ${maxFailures === 1 ? "rack" : "racks"}`;
    return { kind: "stop", stop: { code: "failures", message } };
  }
  if (rollout.pause && waiting > 0) return { kind: "pause" };
  if (countOf(counts, { wave, state: "waiting" }) > 0) return stepInWave(rollout, counts, now);
  return running > 0 ? { kind: "finishRacks" } : stepAfterWave(rollout, counts, now);
}

export function describeProgress(rollout: Pick<Progress, "cancelledBy" | "stop">, counts: RackCount[]): string {
  const current = countOf(counts, { state: "skipped", reason: "current" });
  const leftOut = countOf(counts, { state: "skipped", reason: "unavailable" });
  const tally = tallyOf(counts);
  const all = {
    ...tally,
    skipped: tally.skipped - current - leftOut,
    "already at the manifest": current,
    "left out": leftOut,
  };
  const told = Object.entries(all).flatMap(([what, count]) => (count > 0 ? `${count} ${what}` : []));
  const stopped = whyStopped(rollout);
  return `${stopped ? `${stopped}: ` : ""}${told.join(", ")}`;
}

export function endState(
  { cancelledBy, stop }: Pick<Progress, "cancelledBy" | "stop">,
  counts: RackCount[],
): RolloutRecord["state"] {
  if (cancelledBy !== null) return "cancelled";
  return stop || tallyOf(counts).failed > 0 ? "failed" : "succeeded";
}

/** Until a person resumes, cancels or rolls it back. */
export function needsAttention({ stop, cancelledBy }: Pick<Progress, "cancelledBy" | "stop">): boolean {
  return stop !== null && cancelledBy === null;
}

/** The word that people are shown. `state` is coarser, because programs wait for it to leave `running`. */
export function phaseOf(
  rollout: Pick<RolloutRecord, "state" | "cancelledBy" | "stop" | "pause" | "waitingFor">,
  counts: RackCount[],
): string {
  const { state, cancelledBy, stop, pause, waitingFor } = rollout;
  const { running, waiting, skipped } = tallyOf(counts);
  if (state === "succeeded")
    return skipped > countOf(counts, { state: "skipped", reason: "current" }) ? "partial" : state;
  if (state !== "running") return needsAttention(rollout) ? "stopped" : state;
  if (cancelledBy !== null) return running > 0 ? "cancelling" : "cancelled";
  if (stop) return "stopping";
  if (pause && waiting > 0) return "paused";
  if (running > 0 || !waitingFor || waitingFor.code === "readings") return "running";
  return waitingFor.code === "soak" ? "soaking" : waitingFor.code === "check" ? "checking" : "waiting";
}
