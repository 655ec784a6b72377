import { expect, test } from "vitest";
import { obstacleLines, summaryLine } from "./display.ts";
import { hints } from "./hints.ts";
import { demoStatus, discoveryObstacle, switchObstacle } from "./progress.ts";

const stuck = { name: "a", reason: "its job failed" };

test.each([
  [9, [], "ready"],
  [8, [], "under way"],
  [7, [stuck], "under way"],
  [8, [stuck], "stuck"],
])("%i of 9 Ready with obstacles %j is %s", (ready, obstacles, expected) => {
  expect(demoStatus({ expected: 9, ready, obstacles, racks: { expected: 1, ready: 1 }, failedRacks: [] })).toBe(
    expected,
  );
});

test.each([
  [2, [], "ready"],
  [1, [], "under way"],
  [0, [stuck], "under way"],
  [1, [stuck], "stuck"],
])("with every switch Ready, %i of 2 racks Ready and %j failed is %s", (ready, failedRacks, expected) => {
  expect(demoStatus({ expected: 9, ready: 9, obstacles: [], racks: { expected: 2, ready }, failedRacks })).toBe(
    expected,
  );
});

test.each([
  ["in Error", { state: "Error", explanation: { needsOperator: true } }, 1],
  ["overdue", { state: "FetchInfo", explanation: { overdue: true } }, 1],
  ["paused on its way", { state: "FetchInfo", pause: {} }, 1],
  ["paused while Ready", { state: "Ready", pause: {} }, 0],
  ["waiting", { state: "FetchInfo", explanation: {} }, 0],
])("a switch that is %s", (_name, record, count) => {
  expect(switchObstacle(record)).toHaveLength(count);
});

test("a switch that has not appeared is an obstacle once it needs an operator, or has failed for minutes", () => {
  const missing = { name: "a", problem: "no answer", problemSince: new Date(0) };
  expect(discoveryObstacle(missing, 1000)).toEqual([]);
  expect(discoveryObstacle(missing, 301_000)).toEqual([{ name: "a", reason: "no answer" }]);
  expect(discoveryObstacle({ ...missing, needsOperator: true }, 1000)).toHaveLength(1);
});

test("the summary lists states in the order of bring-up", () => {
  const states = { error: 1, ready: 4, configuring: 2, created: 0, expected: 2 };
  expect(summaryLine({ expected: 9, ready: 4, states, racks: { expected: 1, ready: 0 } })).toBe(
    "4/9 Ready (2 expected, 2 configuring, 1 error), 0/1 racks",
  );
});

test("a backend's words cannot steer the terminal, nor a folder's name the shell", () => {
  expect(obstacleLines([{ name: "a", reason: "\x1b[2Jgone" }])).toEqual(["  a:  [2Jgone"]);
  expect(hints("it's here", true)).toContain(`signalbox status --data 'it'\\''s here'`);
});
