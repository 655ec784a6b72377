import { Rack, Resource, Switch } from "@signalbox/proto/api";
import { expect, test } from "vitest";
import { rackRow, resourceTrouble, switchRow } from "./rows.ts";

test("troubles share a key when their code, step and next action are the same, whatever their sentences say", () => {
  const failed = {
    needsOperator: true,
    code: "callFailed",
    failure: { step: "Reset" },
    nextAction: { kind: "resume" },
  };
  const keyOf = (more: object) => switchRow(Switch.create({ explanation: { ...failed, ...more } })).trouble.key;
  expect(keyOf({ summary: "job 1 failed on leaf" })).toBe(keyOf({ summary: "it broke" }));
  const others = [
    {},
    { code: "abandoned" },
    { failure: { step: "PowerOn" } },
    { nextAction: { kind: "abandon-operation" } },
  ];
  expect(new Set(others.map(keyOf)).size).toBe(others.length);
});

test.each([
  ["switchUnusable", false],
  ["terminated", true],
])("a rack with the code %s is listed beside its switches: %s", (code, isListed) => {
  const explanation = { needsOperator: true, code, nextAction: { kind: "resume-switches" } };
  expect(rackRow(Rack.create({ explanation })).trouble?.resumable).toBe(isListed ? false : undefined);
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
  expect(troubleOf({ summary: "waiting", overdue: true, code: "overdue" })).toMatchObject({
    title: "FetchInfo: a step is overdue",
    resumable: false,
  });
  const stuck = { summary: "it broke", needsOperator: true, nextAction: { kind: "resume" } };
  expect(troubleOf(stuck)).toMatchObject({ summary: "it broke", resumable: true });
});

test.each([
  ["Rejected", "NvosSettings does not hold: why"],
  ["Expired", "NvosSettings does not hold: why"],
  ["Locked", undefined],
  ["Paused", undefined],
])("a resource that is %s has the trouble %j", (reason, cause) => {
  const status = { conditions: [{ type: "Ready", reason, message: "why" }] };
  expect(resourceTrouble(Resource.create({ kind: "NvosSettings", status }))?.summary).toBe(cause);
});
