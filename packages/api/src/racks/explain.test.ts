import { expect, test } from "vitest";
import { explainRack } from "./explain.ts";

const record = {
  id: "rack-01",
  state: { state: "error", cause: "a switch failed", recovery_policy: "components_ready" },
  stateVersion: "V3-T1772600767000000",
};

test.for([
  ["error", { needsOperator: true, command: "signalbox switch resume --rack=rack-01" }],
  ["fetchinfo", { needsOperator: false, advice: "See what a waits for.", command: "signalbox explain a" }],
  ["ready", { needsOperator: false, advice: expect.stringMatching(/^Wait/), command: "" }],
])("a rack in Error says what to do while its switch is in %s", ([state, expected]) => {
  const members = [{ id: "a", name: "a", state: { state }, bringUpFailure: null }];
  expect(explainRack({ record, members })).toMatchObject(expected);
});
