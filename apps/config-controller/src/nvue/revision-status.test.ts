import { expect, test } from "vitest";
import { newRevisionId, revisionStatus } from "./revision-status.ts";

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

test("a new revision's id is found in each shape, and nothing else is taken for one", () => {
  const shapes = [{ 7: { state: "pending" } }, " 7", 7, { "revision-id": "7", transition: {} }, { id: 7 }];
  expect(shapes.map(newRevisionId)).toEqual(shapes.map(() => "7"));
  const others = [{}, "", null, ["7"], { state: "pending" }, { 6: {}, 7: {} }];
  expect(others.map(newRevisionId)).toEqual(others.map(() => undefined));
});

test.each([
  ["text", (words) => words],
  ["a list of texts", (words) => [null, words]],
  ["a list of objects", (words) => [{ severity: "warning", message: words }]],
  ["one object", (words) => ({ severity: "warning", code: "c", message: words })],
  ["a map of texts", (words) => ({ msg: words, size: 1 })],
])("issues are read from %s", (_, shaped) => {
  const status = (words) => revisionStatus({ state: "failed", transition: { issue: shaped(words) } }, "7");
  expect(status("no room")).toMatchObject({ outcome: "failed", issues: ["no room"] });
  expect(status("config apply executed with no config diff").outcome).toBe("applied");
});
