import { strategySchema } from "@signalbox/model";
import { expect, test } from "vitest";
import { describeProgress, endState, nextStep, phaseOf } from "./progress.ts";

const NOW = new Date("2026-06-01T12:00:00Z");
const LIMITS = {
  ...strategySchema.parse({ max_concurrent: 3, max_failures: 2 }),
  ...{ state: "running", wave: 1, cancelledBy: null, stop: null, pause: null, soakEndsAt: null, waitingFor: null },
};
const CANCELLED = { ...LIMITS, cancelledBy: "ada" };
const STOPPED = { ...LIMITS, stop: { code: "failures", message: "stopped at its limit of 2 failed racks" } };
const WAVES = { ...LIMITS, soakMs: 60_000 };
const inWindow = (hours: string) => ({ ...WAVES, window: strategySchema.parse({ window: `${hours} UTC` }).window });

/** A key is a state, and then any of a wave, a reason and `accepted`. */
const counts = (given: Record<string, number>) =>
  Object.entries(given).map(([key, total]) => {
    const [state, ...rest] = key.split(" ");
    const reason = rest.find((word) => /^\D/.test(word) && word !== "accepted") ?? null;
    return {
      state,
      total,
      reason,
      wave: Number(rest.find((word) => /^\d/.test(word)) ?? 1),
      isAccepted: rest.includes("accepted"),
    };
  });

test.each([
  [LIMITS, { waiting: 20 }, { kind: "take", room: 3 }],
  [LIMITS, { waiting: 20, running: 2 }, { kind: "take", room: 1 }],
  [LIMITS, { waiting: 20, running: 3 }, { kind: "finishRacks" }],
  [LIMITS, { waiting: 20, failed: 1 }, { kind: "take", room: 3 }],
  [LIMITS, { waiting: 20, failed: 2 }, { kind: "stop", stop: STOPPED.stop }],
  [CANCELLED, { waiting: 20 }, { kind: "skipRest" }],
  [STOPPED, { running: 1, failed: 2 }, { kind: "finishRacks" }],
  [LIMITS, { succeeded: 2 }, { kind: "end" }],
])("X27 the limits decide the next step (%#)", (rollout, given, step) => {
  expect(nextStep(rollout, counts(given), NOW)).toEqual(step);
});

test.each([
  ["a canary that waits holds up the next wave", WAVES, { waiting: 1, "waiting 2": 9 }, "take"],
  ["so does one under way", WAVES, { running: 1, "waiting 2": 9 }, "finishRacks"],
  ["a wave that has ended soaks", WAVES, { succeeded: 1, "waiting 2": 9 }, "beginSoak"],
  ["for its whole time", { ...WAVES, soakEndsAt: new Date(+NOW + 1) }, { succeeded: 1 }, "soak"],
  ["and is checked, even the last", { ...WAVES, soakEndsAt: NOW }, { succeeded: 1 }, "check"],
  ["a canary that needed no update is replaced", WAVES, { "skipped current": 1, "waiting 2": 9 }, "deal"],
  ["one that failed stops the rest, below the limit too", WAVES, { failed: 1, "waiting 2": 9 }, "stop"],
  ["and is replaced after a resume", WAVES, { "failed accepted": 2, "waiting 2": 9 }, "deal"],
  ["a pause starts nothing", { ...WAVES, pause: {} }, { waiting: 1 }, "pause"],
  ["but does not keep a rollout from its end", { ...LIMITS, pause: {} }, { succeeded: 1 }, "end"],
  ["a closed window starts nothing", inWindow("13:00-14:00"), { waiting: 1 }, "window"],
  ["an open one does", inWindow("12:00-14:00"), { waiting: 1 }, "take"],
  ["reading needs no window", { ...inWindow("13:00-14:00"), wave: 0 }, { "waiting 0": 1 }, "take"],
])("X44 %s", (_, rollout, given, kind) => {
  expect(nextStep(rollout, counts(given), NOW).kind).toBe(kind);
});

test.each([
  [LIMITS, { succeeded: 3, "skipped current": 1 }, "succeeded", "succeeded", "3 succeeded, 1 already at the manifest"],
  [LIMITS, { succeeded: 3, "skipped unavailable": 1 }, "succeeded", "partial", "3 succeeded, 1 left out"],
  [LIMITS, { succeeded: 3, skipped: 1 }, "succeeded", "partial", "3 succeeded, 1 skipped"],
  [LIMITS, { succeeded: 3, failed: 1 }, "failed", "failed", "3 succeeded, 1 failed"],
  [
    STOPPED,
    { failed: 2, skipped: 1 },
    "failed",
    "stopped",
    "stopped at its limit of 2 failed racks: 2 failed, 1 skipped",
  ],
  [CANCELLED, { succeeded: 1, skipped: 4 }, "cancelled", "cancelled", "cancelled by ada: 1 succeeded, 4 skipped"],
])("X27 a result claims no more than was done (%#)", (rollout, given, state, phase, message) => {
  const racks = counts(given);
  expect([endState(rollout, racks), phaseOf({ ...rollout, state }, racks), describeProgress(rollout, racks)]).toEqual([
    state,
    phase,
    message,
  ]);
});

test.each([
  [CANCELLED, { running: 1, skipped: 4 }, "cancelling"],
  [CANCELLED, { skipped: 4 }, "cancelled"],
  [STOPPED, { running: 1, failed: 2 }, "stopping"],
  [{ ...LIMITS, waitingFor: { code: "window" } }, { waiting: 4 }, "waiting"],
])("X44 only a rollout that goes on reads running (%#)", (rollout, given, phase) => {
  expect(phaseOf(rollout, counts(given))).toBe(phase);
});
