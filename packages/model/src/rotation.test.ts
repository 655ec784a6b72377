import { expect, test } from "vitest";
import {
  blankRotation,
  firstPasswordPaths,
  isRotationDue,
  rotationBackoffMs,
  standingOf,
  withConfirmed,
  withFailure,
  withStaged,
} from "./rotation.ts";

const now = new Date("2026-12-31T08:00:00Z");
const shared = (version: number) => ({ version, perSwitch: false });
const [BMC, NVOS] = [blankRotation("MAC", "bmc"), blankRotation("MAC", "nvos")];
const [LATER, EARLIER] = [{ quarantinedUntil: new Date(+now + 1) }, { quarantinedUntil: now }];

test.each([
  ["at the target", { currentVersion: 2 }, {}, "converged", false, false],
  ["behind", { currentVersion: 1 }, {}, "pending", true, false],
  ["without a record", {}, {}, "pending", true, false],
  ["without a record, before any rotation", {}, { target: shared(0) }, "converged", false, false],
  ["in quarantine", LATER, {}, "quarantined", false, false],
  ["whose quarantine has ended", EARLIER, {}, "pending", true, false],
  ["forced in quarantine", { ...LATER, forced: true }, {}, "quarantined", true, true],
  ["forced at the target", { currentVersion: 2, forced: true }, {}, "converged", true, true],
  ["with a staged version", { currentVersion: 2, stagedVersion: 2 }, {}, "pending", true, true],
  ["that retains its login", {}, { retainsBmcLogin: true }, "retained", false, false],
  [
    "that retained its login until it was forced",
    { currentVersion: 1 },
    { retainsBmcLogin: true },
    "pending",
    true,
    false,
  ],
])("W03 a BMC %s", (_, record, more, standing, isDue, isDueWhenOff) => {
  const facts = { record: { ...BMC, ...record }, target: shared(2), retainsBmcLogin: false, now, ...more };
  expect([standingOf(facts), isRotationDue(facts, true), isRotationDue(facts, false)]).toEqual([
    standing,
    isDue,
    isDueWhenOff,
  ]);
});

test("W02 a staged version outlasts a failure and a newer target, and then the device goes straight to the newest", () => {
  const failed = withFailure(withStaged(NVOS, shared(1), now), { code: "callFailed", message: "no" }, now, 900_000);
  const settled = withConfirmed(withStaged(failed, shared(4), now), now);
  expect(settled).toMatchObject({ currentVersion: 1, stagedVersion: null, attempts: 2, failures: 0, lastError: null });
  expect(withStaged(settled, shared(4), now).stagedVersion).toBe(4);
});

test("the wait after a failure doubles, up to an hour", () => {
  const minutes = (family) =>
    [1, 2, 3, 4, 2000].map((failures) => rotationBackoffMs(family, failures, 900_000) / 60_000);
  expect(minutes("bmc")).toEqual([15, 30, 60, 60, 60]);
  expect(minutes("nvos")).toEqual([1, 2, 4, 8, 60]);
});

test("a fresh tray gets the target once there is one, and until then what an operator stored", () => {
  expect(firstPasswordPaths("nvos", null, "MAC")).toEqual(["signalbox/site/nvos"]);
  expect(firstPasswordPaths("nvos", shared(0), "MAC")[0]).toBe("switch_nvos/site/admin/v0");
  expect(firstPasswordPaths("bmc", shared(0), "MAC")).toEqual(["signalbox/site/bmc", "machines/bmc/site/root"]);
  expect(firstPasswordPaths("bmc", { version: 3, perSwitch: true }, "MAC")[0]).toBe("signalbox/passwords/bmc/MAC/v3");
});
