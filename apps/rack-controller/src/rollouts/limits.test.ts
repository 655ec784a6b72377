import { expect, test } from "vitest";
import { rolloutStatus, roomForRacks } from "./limits.ts";

const LIMITS = { maxConcurrent: 3, maxFailures: 2, cancelledBy: null };
const CANCELLED = { ...LIMITS, cancelledBy: "ada" };
const tally = (counts) => ({ waiting: 0, running: 0, succeeded: 0, failed: 0, skipped: 0, ...counts });

test.each([
  [LIMITS, { waiting: 20 }, 3],
  [LIMITS, { waiting: 20, running: 2 }, 1],
  [LIMITS, { waiting: 20, running: 3 }, 0],
  [LIMITS, { waiting: 2 }, 2],
  [LIMITS, { waiting: 20, failed: 1 }, 3],
  [LIMITS, { waiting: 20, failed: 2 }, 0],
  [CANCELLED, { waiting: 20 }, 0],
])("X27 %j with %j starts %i racks", (limits, counts, room) => {
  expect(roomForRacks(limits, tally(counts))).toBe(room);
});

test.each([
  [LIMITS, { succeeded: 3, skipped: 1 }, "succeeded", "3 succeeded, 1 skipped"],
  [LIMITS, { succeeded: 3, failed: 1 }, "failed", "3 succeeded, 1 failed"],
  [LIMITS, { running: 1, failed: 2 }, "running", "stopped at its limit of 2 failed racks: 1 running, 2 failed"],
  [CANCELLED, { running: 1, skipped: 4 }, "running", "cancelled by ada: 1 running, 4 skipped"],
  [CANCELLED, { succeeded: 1, skipped: 4 }, "cancelled", "cancelled by ada: 1 succeeded, 4 skipped"],
])("X27 %j with %j is %s", (limits, counts, state, message) => {
  expect(rolloutStatus(limits, tally(counts))).toEqual({ state, message });
});
