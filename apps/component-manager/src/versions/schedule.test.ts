import { expect, test } from "vitest";
import { decide, nextReadingAt } from "./schedule.ts";

const HOUR = 3_600_000;
const NOW = new Date("2026-03-04T05:06:07Z");
const ago = (ms: number) => new Date(NOW.getTime() - ms);
const DUE = { askedAt: ago(2 * HOUR), wantedAt: ago(3 * HOUR) };
const OWED = { askedAt: ago(HOUR), wantedAt: ago(0) };
const claim = (kind: string, call = null) => ({ holder: { kind }, isOpen: true, call });

const subject = ({ record = {}, identity = {}, stored = {}, ...rest } = {}) => ({
  record: {
    id: "a",
    rackId: "r1",
    state: { state: "ready" },
    pause: null,
    bringUpFailure: null,
    passwordOwed: null,
    ...record,
  },
  identity: { nvosSerial: "S", ...identity },
  stored: { failures: 0, askedAt: ago(1000), wantedAt: ago(2000), ...stored },
  claim: null,
  mayStillFlash: false,
  now: NOW,
  ...rest,
});

test.each([
  ["it has just been read", {}, false],
  ["its turn has come", { stored: DUE }, true],
  ["its turn has come while it is paused", { stored: DUE, record: { pause: {} } }, false],
  ["its turn has come while NVOS refuses its login", { stored: DUE, identity: { isLoginRefused: true } }, false],
  ["its turn has come while it is claimed", { stored: DUE, claim: claim("restart") }, false],
  ["it is asked for while it is paused", { stored: OWED, record: { pause: {} } }, true],
  ["it is asked for while it is configured", { stored: OWED, claim: claim("configuration") }, true],
  ["its flash runs", { stored: OWED, claim: claim("firmware", { action: "firmware", outcome: "running" }) }, false],
  ["its flash was lost", { stored: OWED, claim: claim("firmware", { action: "firmware", outcome: "unknown" }) }, true],
  ["it may still be flashing", { stored: { askedAt: ago(30_000), wantedAt: ago(HOUR) }, mayStillFlash: true }, true],
  ["it has yet to give its serial number", { stored: { askedAt: null }, identity: { nvosSerial: null } }, false],
  ["it is being decommissioned", { stored: OWED, record: { state: { state: "decommissioning" } } }, false],
])("X40: whether a switch is read when %s", (_, facts, isRead) => {
  expect(decide(subject(facts), HOUR).kind).toBe(isRead ? "call" : "wait");
});

test("X40: silence is tried again soon, and a refused login only at the next turn", () => {
  const after = (kind: string) => decide(subject({ stored: OWED }), HOUR).onReply({ trouble: { kind } }).recheckMs;
  expect(after("silent")).toBeLessThanOrEqual(5_000);
  expect(after("refused")).toBeGreaterThanOrEqual(HOUR / 10);
});

test("X40: a rack's switches share a turn, once in each interval, and racks have different ones", () => {
  const turn = (record: object, at: Date) => nextReadingAt(subject({ record }), at, 0, HOUR);
  const first = turn({}, NOW);
  expect(turn({ id: "b" }, NOW)).toBe(first);
  expect(turn({}, new Date(first + 5_000)) - first).toBeCloseTo(HOUR, -1);
  const minutes = Array.from(
    { length: 1000 },
    (_, index) => Math.floor(turn({ rackId: `rack-${index}` }, NOW) / 60_000) % 60,
  );
  expect(new Set(minutes).size).toBe(60);
});
