import { expect, test } from "vitest";
import { revisionStatus } from "./revision-status.ts";

const outcome = (state, ...issues) => revisionStatus({ state, transition: { issue: { ...issues } } }, "7").outcome;

test.each([
  ["working", ["pending", "apply", "reloading", "ays", "confirm", "a-new-state", undefined]],
  ["applied", ["applied", "applied_and_saved", "auto_saving", "saved", "inactive"]],
  ["rejected", ["invalid", "ays_fail", "verify_error", "ready_error"]],
  ["failed", ["apply_fail", "apply_error", "confirm_fail", "failed", "error"]],
])("a revision is %s in the states %j", (wanted, states) => {
  expect(states.map((state) => outcome(state))).toEqual(states.map(() => wanted));
});

test("no difference is success in any state, and otherwise an error is failure in any state", () => {
  const same = { severity: "error", message: "Config apply executed with no config diff" };
  expect([outcome("pending", same), outcome("apply_fail", same)]).toEqual(["applied", "applied"]);
  expect([outcome("applied", { severity: "error" }), outcome("applied", { severity: "warning" })]).toEqual([
    "failed",
    "applied",
  ]);
});
