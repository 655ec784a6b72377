import { POWER_ACTIONS } from "@signalbox/model";
import { expect, test } from "vitest";
import { whyNotDirect } from "./interlock.ts";

const STEPS = [
  ...POWER_ACTIONS.map((action) => ({ kind: "power", action })),
  { kind: "certificate" },
  { kind: "image" },
];
const allowed = (record) => STEPS.filter((step) => whyNotDirect(record, step) === undefined);

test.each([
  ["P07: paused", { pause: { by: "ana", reason: "recabling" }, state: { state: "ready" } }],
  ["in ReProvisioning", { state: { state: "reprovisioning", reprovisioning_state: "WaitingForNVOSUpgrade" } }],
  ["in Decommissioning", { state: { state: "decommissioning", decommissioning_state: { state: "rebootingswitch" } } }],
])("a switch that is %s takes a forced power-off and nothing else", (_, record) => {
  expect(allowed(record)).toEqual([{ kind: "power", action: "power-off" }]);
});

test.each([
  ["undiscovered", null],
  ["in Error", { state: { state: "error", cause: "" } }],
  ["in bring-up", { state: { state: "fetchinfo" } }],
])("a switch that is %s takes every direct call", (_, record) => {
  expect(allowed(record)).toEqual(STEPS);
});
