import { firmwareState, newPlan, parseSwitchState, updateSteps } from "@signalbox/model";
import { expect, test } from "vitest";
import { directCallsInDoubt, isRackInDoubt, isSwitchInDoubt } from "./in-doubt.ts";

const READY = { state: { state: "ready" }, decommissionRequested: false, maintenanceRequested: null };
const doing = (operation: string) => ({ state: { state: "maintenance", operation: { operation } } });
const asked = (operation: string) => ({ maintenanceRequested: { operation: { operation } } });
const retiring = (state: string) => ({ state: { state: "decommissioning", decommissioning_state: { state } } });

test.each([
  ["is Ready", {}, false],
  ["is in bring-up", { state: { state: "fetchinfo" } }, false],
  ["waits for a restart", asked("reset"), true],
  ["is restarting", doing("reset"), true],
  ["renews its certificate", { ...doing("reconfigurecertificate"), ...asked("reconfigurecertificate") }, false],
  ["is about to be decommissioned", { decommissionRequested: true }, true],
  ["is being decommissioned", retiring("rebootingswitch"), true],
  ["has had its last reset", retiring("waitingforbmcdhcpacknowledgement"), false],
  ["is decommissioned", retiring("decommissioned"), false],
  ["is in an unknown state", { state: parseSwitchState({ state: "adopting" }) }, true],
])("whether a switch that %s is in doubt", (_, record, wanted) => {
  expect(isSwitchInDoubt({ ...READY, ...record })).toBe(wanted);
});

test.each([
  ["is at rest", { state: "ready" }, undefined, false],
  ["has not been ingested", { state: "discovering" }, undefined, true],
  ["has no plan for its ingestion yet", firmwareState("Start"), { cycle: { plan: null } }, true],
  ["waits for an NVOS update", { state: "ready" }, { cycle: { plan: { nvos: {} } } }, true],
  ["is being flashed", firmwareState("WaitForComplete"), { cycle: { plan: { firmware: {} } } }, true],
  ["only configures its fabric", { state: "ready" }, { cycle: { plan: {} } }, false],
])("whether a rack that %s is in doubt", (_, state, open, wanted) => {
  expect(isRackInDoubt(state, open, true)).toBe(wanted);
});

test("a direct update's flashes are in doubt, but not its password, nor a flash that its rack sent", () => {
  const plan = newPlan("mac", updateSteps("digest", [], false), { at: 1, repeats: 1 });
  expect(directCallsInDoubt("op", plan)).toEqual([
    { key: "op/1/image", action: "image" },
    { key: "op/3/firmware", action: "firmware" },
  ]);
  expect(directCallsInDoubt("op", { ...plan, steps: plan.steps.slice(0, 2), sentAs: ["cycle/image"] })).toEqual([]);
});

test("X35: an ingestion is in no doubt where no profile names firmware", () => {
  expect(isRackInDoubt({ state: "discovering" }, undefined, false)).toBe(false);
  expect(isRackInDoubt(firmwareState("Start"), { cycle: { plan: null } }, false)).toBe(false);
  expect(isRackInDoubt(firmwareState("Start"), { cycle: { plan: { firmware: {} } } }, false)).toBe(true);
});

test("X35: a direct restart is in doubt, and an emergency power-off never is", () => {
  const inDoubt = (action) => directCallsInDoubt("op", newPlan("mac", [{ kind: "power", action }]));
  expect(inDoubt("restart")).toEqual([{ key: "op/1/restart", action: "restart" }]);
  expect(inDoubt("power-off")).toEqual([]);
});
