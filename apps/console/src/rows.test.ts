import { Rack, Switch } from "@signalbox/proto/api";
import { expect, test } from "vitest";
import { rackRow, switchRow } from "./rows.ts";

test("troubles share a key when their code, step and next action are the same, whatever their sentences say", () => {
  const failed = {
    needsOperator: true,
    code: "callFailed",
    failure: { step: "Reset" },
    nextAction: { kind: "resume" },
  };
  const keyOf = (more: object) =>
    switchRow(Switch.create({ attention: "error", explanation: { ...failed, ...more } })).trouble.key;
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
  ["whose maintenance has failed", "error", "resume-switches", true],
  ["whose switches are recovering", undefined, "resume-switches", false],
  ["that has no profile", "incomplete", "import-inventory", true],
])("whether a rack %s is listed beside its switches", (_, attention, kind, isListed) => {
  const explanation = { needsOperator: true, nextAction: { kind } };
  expect(rackRow(Rack.create({ attention, explanation })).trouble?.resumable).toBe(isListed ? false : undefined);
});

test.each([
  [{ state: "Ready", phase: "Running" }, "Running"],
  [{ state: "Error", phase: "Failed", pause: { by: "ada" } }, "Paused"],
  [{ state: "ReProvisioning/WaitingForRackFirmwareUpgrade", phase: "Running" }, "Maintenance"],
  [{ state: "Ready", phase: "Running", powerState: "off" }, "Off"],
  [{ state: "Deleting", phase: "Failed" }, "Retired"],
])("%j has the status %s", (fields, status) => {
  expect(switchRow(Switch.create(fields)).status).toBe(status);
});

test("a switch is in trouble when the API says that it needs attention, and only then", () => {
  const troubleOf = (explanation: object, attention?: string) =>
    switchRow(Switch.create({ state: "FetchInfo", explanation, attention })).trouble;
  expect(troubleOf({ summary: "in a paused rack", needsOperator: true })).toBeUndefined();
  expect(troubleOf({ summary: "silent", code: "bmcUnreachable" }, "unreachable")).toMatchObject({ summary: "silent" });
  expect(troubleOf({ summary: "waiting", overdue: true, code: "overdue" }, "overdue")).toMatchObject({
    title: "FetchInfo: a step is overdue",
    resumable: false,
  });
  const stuck = { summary: "it broke", needsOperator: true, nextAction: { kind: "resume" } };
  expect(troubleOf(stuck, "error")).toMatchObject({ summary: "it broke", resumable: true });
});
