import { expect, test } from "vitest";
import { switchConditions } from "./conditions.ts";
import { deadlineAfterPause } from "./outcome.ts";
import { formatMicros } from "./version.ts";

const PAUSE = { by: "ann", reason: "cable", at: "2026-01-01T00:00:00.000000Z" };

function ready(changes = {}, unreachable = null) {
  const conditionTimes = { usable: 1000, reachable: 2000, paused: 3000 };
  const record = { state: { state: "ready" }, bringUpFailure: null, failure: null, pause: null, conditionTimes };
  const { status, reason, message, last_transition_time } = switchConditions({ ...record, ...changes }, unreachable)[2];
  return [status, reason, message, last_transition_time];
}

test("Ready is True for a usable switch, since the last of its causes changed", () => {
  expect(ready()).toEqual(["True", "Usable", "", formatMicros(3000)]);
});

test("Ready is False, with the state or the cause, for a switch that is not usable", () => {
  expect(ready({ state: { state: "fetchinfo" } }).slice(0, 2)).toEqual(["False", "FetchInfo"]);
  const failure = { step: "Validating", cause: "it is off" };
  expect(ready({ state: { state: "error" }, failure }).slice(0, 3)).toEqual(["False", "Error", "it is off"]);
  expect(ready({ bringUpFailure: failure }).slice(0, 3)).toEqual(["False", "BringUpUnfinished", "it is off"]);
});

test("Ready is Unknown while a switch is paused or unreachable, since the first of those began", () => {
  expect(ready({ pause: PAUSE })).toEqual(["Unknown", "Paused", "paused by ann: cable", formatMicros(3000)]);
  expect(ready({}, "no route")).toEqual(["Unknown", "Unreachable", "no route", formatMicros(2000)]);
  expect(ready({ pause: PAUSE }, "no route")[3]).toBe(formatMicros(2000));
});

test("a pause moves a deadline on by as long as it lasted", () => {
  const [slaEndsAt, now] = [new Date("2026-01-01T00:05:00Z"), new Date("2026-01-01T02:00:00Z")];
  expect(deadlineAfterPause({ slaEndsAt, pause: PAUSE }, now)).toEqual(new Date("2026-01-01T02:05:00Z"));
  expect(deadlineAfterPause({ slaEndsAt: null, pause: PAUSE }, now)).toBeNull();
});
