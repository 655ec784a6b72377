import { Resource, Switch } from "@signalbox/proto/api";
import { expect, test } from "vitest";
import { causeOf, resourceTrouble, switchRow } from "./rows.ts";

test.each([
  ["Error: job 3f2a9c1e-77 failed on leaf: disk full", "job failed on …: disk full"],
  ["the BMC at 10.0.0.7:443 answered 503", "the BMC at … answered 503"],
  ["waiting for rack-01-switch-1, rack-01-switch-2", "waiting for …"],
  ["a leaflet is not the switch", "a leaflet is not the switch"],
])("the cause of %j leaves out what is particular", (summary, cause) => {
  expect(causeOf(summary, ["leaf"])).toBe(cause);
});

test.each([
  [{ state: "Ready", phase: "Running" }, "Running"],
  [{ state: "Error", phase: "Failed", pause: { by: "ada" } }, "Paused"],
  [{ state: "ReProvisioning/WaitingForRackFirmwareUpgrade", phase: "Running" }, "Maintenance"],
  [{ state: "Deleting", phase: "Failed" }, "Retired"],
])("%j has the status %s", (fields, status) => {
  expect(switchRow(Switch.create(fields)).status).toBe(status);
});

test("a switch is in trouble when it needs an operator or is overdue, and not while it merely waits", () => {
  const troubleOf = (explanation: object) => switchRow(Switch.create({ state: "FetchInfo", explanation })).trouble;
  expect(troubleOf({ summary: "waiting" })).toBeUndefined();
  expect(troubleOf({ summary: "waiting", overdue: true })).toMatchObject({ cause: "Overdue in FetchInfo" });
  const stuck = { summary: "it broke", needsOperator: true, command: "signalbox switch resume leaf" };
  expect(troubleOf(stuck)).toMatchObject({ cause: "it broke", resumable: true });
});

test.each([
  ["Rejected", "NvosSettings does not hold: why"],
  ["Expired", "NvosSettings does not hold: why"],
  ["Locked", undefined],
  ["Paused", undefined],
])("a resource that is %s has the trouble %j", (reason, cause) => {
  const status = { conditions: [{ type: "Ready", reason, message: "why" }] };
  expect(resourceTrouble(Resource.create({ kind: "NvosSettings", status }))?.cause).toBe(cause);
});
