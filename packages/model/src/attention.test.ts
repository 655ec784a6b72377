import { expect, test } from "vitest";
import { rackAttention, switchAttention } from "./attention.ts";
import { firmwareState, parseRackState } from "./rack-state.ts";
import { parseSwitchState } from "./switch-state.ts";

const READY = { state: { state: "ready" }, nvosPassword: "set", bmc: "fine" };
const ERROR = { state: "error", cause: "it broke" };
const FLASHING = { state: "reprovisioning", reprovisioning_state: "WaitingForNVOSUpgrade" };
const retiring = (state: string) => ({ state: "decommissioning", decommissioning_state: { state } });

test.each([
  ["Ready", {}, undefined],
  ["in Error", { state: ERROR, bmc: "unreachable" }, "error"],
  ["held after a failover", { isPaused: true, mayRepeat: true }, "may_repeat"],
  ["in Error and paused", { state: ERROR, isPaused: true }, undefined],
  ["in Error in a paused rack", { state: ERROR, isRackPaused: true }, undefined],
  ["waiting for an operator", { state: retiring("rebootingswitch"), isManualWait: true, isPastSla: true }, "manual"],
  ["at work", { state: { state: "fetchinfo" } }, undefined],
  ["at work for too long", { state: { state: "fetchinfo" }, isPastSla: true }, "overdue"],
  ["in a long flash", { state: FLASHING, isPastSla: true, bmc: "unreachable", nvosPassword: "owed" }, undefined],
  ["out of reach", { bmc: "unreachable" }, "unreachable"],
  ["behind a BMC that refuses its login", { bmc: "faulty" }, "bmc"],
  ["decommissioned and unplugged", { state: retiring("decommissioned"), bmc: "unreachable" }, undefined],
  ["Ready with bring-up unfinished", { isBringUpUnfinished: true }, "bring_up_unfinished"],
  ["about to get its password", { nvosPassword: "setting" }, undefined],
  ["left without its password", { nvosPassword: "owed" }, "password_owed"],
  ["in an unknown state", { state: parseSwitchState({ state: "adopting" }), isManualWait: true }, "unknown_state"],
])("the attention that a switch needs when it is %s", (_, facts, wanted) => {
  expect(switchAttention({ ...READY, ...facts })).toBe(wanted);
});

const failed = (recovery_policy: string) => ({ ...ERROR, recovery_policy });

test.each([
  ["in maintenance", { state: firmwareState("WaitForComplete") }, undefined],
  ["past its deadline", { state: firmwareState("WaitForComplete"), isPastSla: true }, "overdue"],
  ["in Error after its maintenance", { state: failed("maintenance_request_required") }, "error"],
  ["in such an Error and paused", { state: failed("maintenance_request_required"), isPaused: true }, undefined],
  ["in Error until its switches recover", { state: failed("components_ready") }, undefined],
  ["in an unknown state", { state: parseRackState({ state: "draining" }) }, "unknown_state"],
])("the attention that a rack needs when it is %s", (_, facts, wanted) => {
  expect(rackAttention(facts)).toBe(wanted);
});
