import { NoConnection, SwitchFault } from "@signalbox/nvue";
import { describe, expect, test } from "vitest";
import { decide } from "./schedule.ts";

const [MINUTE, HOUR] = [60_000, 3_600_000];
const NOW = Date.parse("2026-01-01T00:00:00Z");
const PACE = { oftenMs: 90_000, seldomMs: HOUR, bootMs: 10 * MINUTE };
const DRY = { successes: [{ id: "NvueLeakage" }], alerts: [] };
const BLIND = { bmcSeesDry: false, nvueLeaks: DRY };
const BROKEN = { fault: new SwitchFault("Unreachable", "502") };
const REFUSED = { fault: new SwitchFault("LoginRefused", "401") };

function pass({ record, identity, health, isClaimed = false, reading = { leakage: DRY }, restartedAt = null }) {
  const watched = {
    record: { id: "sw", state: { state: "ready" }, bringUpFailure: null, ...record },
    identity: {
      doubts: [],
      heldBack: [],
      failures: 0,
      nvosSerial: "S",
      statusDueAt: new Date(NOW + 40 * MINUTE),
      ...identity,
    },
    health: { bmcSeesDry: true, nvueLeaks: null, bmcLeaks: null, now: new Date(NOW), ...health },
    isClaimed,
  };
  let decision = decide(watched, PACE);
  const wanted = decision.request?.wanted;
  while (decision.kind === "call") decision = decision.onReply(decision.name === "read" ? reading : restartedAt);
  return {
    wanted,
    nextMs: decision.recheckMs,
    patch: decision.patch,
    alerts: decision.patch?.leakage?.alerts?.length ?? 0,
  };
}

describe("H20 NVUE", () => {
  test("is asked for nothing but its serial number at bring-up", () => {
    const first = pass({ identity: { nvosSerial: null, statusDueAt: null }, health: BLIND, reading: {} });
    expect(first).toMatchObject({ wanted: { leakage: false, status: false }, patch: { statusInMs: "first" } });
  });

  test("is read often only where the BMC does not watch, and H25 for its parts only when they are due", () => {
    expect(pass({})).toMatchObject({ nextMs: 40 * MINUTE });
    expect(pass({ health: BLIND })).toMatchObject({ wanted: { leakage: true, status: false }, nextMs: 90_000 });
    const due = pass({ identity: { statusDueAt: new Date(NOW) }, reading: { leakage: DRY, status: {} } });
    expect(due).toMatchObject({ wanted: { leakage: true, status: true }, nextMs: HOUR, patch: { statusInMs: HOUR } });
  });

  test("X47 is not read while its login is held back, and says so if that leaves leaks unwatched", () => {
    const identity = { heldBack: ["nvos"] };
    expect(pass({ identity })).toMatchObject({ wanted: undefined, alerts: 0 });
    expect(pass({ identity, health: BLIND, isClaimed: true })).toMatchObject({ wanted: undefined, alerts: 0 });
    expect(pass({ identity, health: BLIND })).toMatchObject({ wanted: undefined, alerts: 1 });
  });

  test("still watches for leaks on a switch in Error", () => {
    const record = { state: { state: "error" } };
    expect([pass({ record }).wanted, pass({ record, health: BLIND }).wanted?.leakage]).toEqual([undefined, true]);
  });

  test.each([
    ["off", { health: { ...BLIND, isOff: true } }],
    ["paused", { health: BLIND, record: { pause: {} } }],
    ["claimed", { health: BLIND, isClaimed: true }],
    ["being decommissioned", { health: BLIND, record: { state: { state: "decommissioning" } } }],
    ["known to be dead", { health: { ...BLIND, isPortClosed: true }, identity: { failures: 1 } }],
  ])("is not read on a switch that is %s", (_, facts) => expect(pass(facts).wanted).toBeUndefined());

  test("gets a refused login again only after minutes, or an hour where the BMC watches", () => {
    expect(pass({ health: BLIND, reading: REFUSED }).nextMs).toBeGreaterThanOrEqual(5 * MINUTE);
    expect(pass({ reading: REFUSED }).nextMs).toBe(HOUR);
  });

  test.each([
    ["a third failure", {}, 1],
    ["a second", { identity: { failures: 1 } }, 0],
    ["one while the BMC watches", { health: { nvueLeaks: DRY } }, 0],
    ["one of sensors that were never read", { health: { bmcSeesDry: false } }, 0],
    ["one in a paused rack", { health: { ...BLIND, isPaused: true } }, 0],
    ["one while NVOS boots", { restartedAt: new Date(NOW - 9 * MINUTE) }, 0],
    ["a closed port, which has its own alert", { reading: { fault: new NoConnection("refused") } }, 0],
  ])("raises an alert only for a failure that leaves leaks unwatched: %s", (_, facts, alerts) => {
    expect(pass({ health: BLIND, identity: { failures: 2 }, reading: BROKEN, ...facts }).alerts).toBe(alerts);
  });
});
