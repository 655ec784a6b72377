import { BRING_UP } from "@signalbox/model";
import { AdoptionOutcome } from "@signalbox/proto/api";
import { expect, test } from "vitest";
import { rackProgress } from "./adoption-status.ts";

const { PENDING, NOT_ADOPTED } = AdoptionOutcome;
const now = new Date("2026-12-25T10:05:00Z");
const LATE = { slaEndsAt: new Date(now.getTime() - 1) };
const CREATED = { state: { state: "created" }, outcome: null };
const RETRYING = { outcome: { outcome: "error", err: "too many are waiting" }, retries: 1 };

test.each([
  ["has not been looked at", CREATED, PENDING],
  ["is about to be read", {}, PENDING],
  ["is being tried again", RETRYING, PENDING],
  ["waits for an address", { outcome: { outcome: "wait", reason: "no address" } }, NOT_ADOPTED],
  ["is overdue, with no controller to look at it", { ...CREATED, ...LATE }, NOT_ADOPTED],
  ["is overdue, and still being tried again", { ...RETRYING, ...LATE }, NOT_ADOPTED],
])("X41 a rack is awaited, or not, while its switch %s", (_, differences, outcome) => {
  const member = { state: BRING_UP.Initializing, outcome: { outcome: "transition" }, retries: 0, slaEndsAt: now };
  const members = [{ ...member, ...differences }];
  const rack = { record: { state: { state: "discovering" } }, members, missing: [], wanted: 1, now };
  expect(rackProgress(rack).outcome).toBe(outcome);
});
