import { PHASES } from "@signalbox/model";
import { expect, test } from "vitest";
import { whyPaused } from "./paused.ts";

const PAUSE = { by: "ann", reason: "cable", at: "" };
const RUNNING = {
  pause: null,
  phase: "Running",
  state: { state: "ready" },
  reading: { reachable: true, powerState: "on" },
};
const resourceOf = (device = {}, pause = null) => whyPaused({ pause, device: { ...RUNNING, ...device } });

test("P05 a resource runs on a switch that is Running and reachable, or has not been read", () => {
  expect(resourceOf()).toBeUndefined();
  expect(resourceOf({ reading: null })).toBeUndefined();
  expect(resourceOf({ reading: { reachable: null, powerState: "unknown" } })).toBeUndefined();
});

test.each(PHASES.filter((phase) => phase !== "Running"))("P05 a resource is held while the phase is %s", (phase) => {
  expect(resourceOf({ phase })).toBe(`the switch's phase is ${phase}, not Running`);
});

test.each([
  [{ state: "maintenance", operation: { operation: "poweron" } }, "Maintenance"],
  [{ state: "reprovisioning", reprovisioning_state: "WaitingForNVOSUpgrade" }, "ReProvisioning"],
  [{ state: "decommissioning", decommissioning_state: { state: "decommissioned" } }, "Decommissioning"],
  [{ state: "deleting" }, "Deleting"],
])("P05 a resource is held through an operation, though the phase is Running: %j", (state, label) => {
  expect(resourceOf({ state })).toContain(`the switch is in ${label}`);
});

test("P05 a resource is held while its switch is unreachable, powered off, or has not appeared", () => {
  expect(resourceOf({ reading: { reachable: false, powerState: "on" } })).toBe("the switch is unreachable");
  expect(resourceOf({ reading: { reachable: true, powerState: "off" } })).toBe("the switch is powered off");
  expect(whyPaused({ pause: null, device: null })).toBe("the switch has not appeared");
});

test("P06 the same check holds a switch for its own pause, and for nothing that holds its resources", () => {
  expect(whyPaused({ ...RUNNING, phase: "Failed", reading: { reachable: false } })).toBeUndefined();
  expect(whyPaused({ ...RUNNING, pause: PAUSE })).toBe("paused by ann: cable");
});

test("P07 a paused switch holds its resources, and that cause is named first", () => {
  expect(resourceOf({ pause: PAUSE, phase: "Pending" }, PAUSE)).toBe("the switch is paused by ann: cable");
});

test("P08 a resource's own pause holds it", () => {
  expect(resourceOf({}, PAUSE)).toBe("paused by ann: cable");
});
