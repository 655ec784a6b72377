import { expect, test } from "vitest";
import { BACKSTOP_MS, playPass } from "./pass.fixture.ts";
import { stateLogic } from "./state-machine.ts";

const now = new Date("2026-03-04T05:06:07Z");
const facts = (record = {}) => ({
  now,
  record: { pause: null, outcome: null, retries: 0, slaEndsAt: null, ...record },
});
const withTimeLeft = (ms: number) => facts({ slaEndsAt: new Date(now.getTime() + ms) });
const changeFor = (given, decision) => playPass(stateLogic({ decide: () => decision }), given).change;
const WAIT = { kind: "wait", reason: "no address" };

test.each([
  { leftMs: 60_000, dueInMs: BACKSTOP_MS, outcome: { outcome: "wait", reason: "no address" } },
  { leftMs: 1, dueInMs: 2, outcome: { outcome: "wait", reason: "no address" } },
  { leftMs: 0, dueInMs: 1, outcome: { outcome: "wait", reason: "no address" } },
  { leftMs: -1, dueInMs: BACKSTOP_MS, outcome: { outcome: "error", err: "overdue: no address" } },
])("a wait with $leftMs ms of its limit left is due in $dueInMs ms", ({ leftMs, ...expected }) => {
  const change = changeFor(withTimeLeft(leftMs), WAIT);
  expect(change).toMatchObject(expected);
  expect(change.to).toBeUndefined();
});

test.each([
  [0, 500],
  [3, 4_000],
  [99, 120_000],
])("X14 after %i earlier failures, a retry comes within %i ms, and not before half of that", (retries, limitMs) => {
  const change = changeFor(facts({ retries }), { kind: "retry", error: "busy\r\n" });
  expect(change).toMatchObject({ retries: retries + 1, outcome: { outcome: "error", err: "busy " } });
  expect(change.dueInMs).toBeGreaterThanOrEqual(limitMs / 2);
  expect(change.dueInMs).toBeLessThanOrEqual(limitMs);
});

test("a manual wait has no timer, and a pause does not hide it", () => {
  const { outcome, dueInMs } = changeFor(facts(), { kind: "manual", error: "job lost" });
  expect([outcome, dueInMs]).toEqual([{ outcome: "error", err: "job lost", manual: true }, null]);
  const pause = { by: "ops", reason: "leak check", at: now.toISOString() };
  expect(changeFor(facts({ outcome, pause }), WAIT).outcome).toEqual(outcome);
});
