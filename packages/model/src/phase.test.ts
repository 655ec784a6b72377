import { expect, test } from "vitest";
import { PHASES, phaseOf } from "./phase.ts";
import { STORED_STATES } from "./switch-state.fixture.ts";
import { parseSwitchState } from "./switch-state.ts";

const states = STORED_STATES.map(([, json]) => parseSwitchState(JSON.parse(json)));

/** The phases that the states with these tags have, in their order and without repeats. */
function phases(tags: string[], facts = {}) {
  const given = { previous: "Failed", provisions: true, broughtUp: true, ...facts };
  return [...new Set(states.filter(({ state }) => tags.includes(state)).map((state) => phaseOf(state, given)))];
}

const BRING_UP = ["created", "initializing", "configuring", "fetchinfo", "validating", "bomvalidating", "ready"];

test("P01 each state has one phase", () => {
  expect(phases(["created", "initializing"])).toEqual(["Pending"]);
  expect(phases(["configuring"])).toEqual(["Provisioning"]);
  expect(phases(["fetchinfo", "validating", "bomvalidating"])).toEqual(["Provisioned"]);
  expect(phases(["ready"])).toEqual(["Running"]);
  expect(phases(["error"], { previous: "Running" })).toEqual(["Failed"]);
});

test("P02 bring-up passes through the phases in order", () => {
  expect(phases(BRING_UP)).toEqual(["Pending", "Provisioning", "Provisioned", "Running"]);
});

test("P03 with nothing to provision, Pending leads straight to Running", () => {
  expect(phases(BRING_UP, { provisions: false })).toEqual(["Pending", "Running"]);
});

test("X07 Ready with bring-up unfinished is Pending", () => {
  expect(phases(["ready"], { broughtUp: false })).toEqual(["Pending"]);
});

test.each(PHASES)("P09 an operation leaves the phase at %s", (previous) => {
  expect(phases(["maintenance", "reprovisioning", "decommissioning", "deleting"], { previous })).toEqual([previous]);
});
