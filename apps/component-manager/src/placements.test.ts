import { PLACEMENT_INTERVAL_MS } from "@signalbox/store";
import { expect, test } from "vitest";
import { decide } from "./placements.ts";

const READY = { id: "sw", rackId: "r", state: { state: "ready" }, bringUpFailure: null, slotNumber: 9, trayIndex: 0 };
const given = (record = {}, more = {}) => decide({ record: { ...READY, ...record }, failures: 0, ...more });

test.each([
  ["in no rack", { rackId: null }, {}, "idle"],
  ["that has not come to FetchInfo", { state: { state: "configuring" } }, {}, "idle"],
  ["whose bring-up failed before FetchInfo", { bringUpFailure: { step: "DisableMtls" } }, {}, "idle"],
  ["that is paused", { pause: {} }, {}, "wait"],
  ["whose password is owed", { passwordOwed: "key" }, {}, "wait"],
  ["that other work has claimed", {}, { isClaimed: true }, "wait"],
  ["whose address may lead to another tray", {}, { isInDoubt: true }, "wait"],
  ["whose login is refused, after one try,", {}, { failures: 1, isLoginRefused: true }, "wait"],
])("S27 a switch %s is not asked for its slot", (_, record, more, kind) => {
  expect(given(record, more).kind).toBe(kind);
});

test("S27 only another slot is written, and a failure keeps the known one and backs off", () => {
  const read = (reply, failures = 0) => given({}, { failures }).onReply(reply);
  expect(read({ slotNumber: 9, trayIndex: 0 })).toMatchObject({
    recheckMs: PLACEMENT_INTERVAL_MS,
    patch: { found: undefined },
  });
  expect(read({ slotNumber: 0 }, 3).patch).toEqual({ failures: 0, found: { slotNumber: 0, trayIndex: null } });
  expect(read("failed", 3).patch).toEqual({ failures: 4 });
  expect(read("failed", 3).recheckMs).toBeGreaterThan(read("failed").recheckMs);
});

test("S27 a login that NVOS has refused is not sent again for an hour", () => {
  expect(given().onReply("refused")).toMatchObject({ recheckMs: 3_600_000, patch: { failures: 1 } });
});
