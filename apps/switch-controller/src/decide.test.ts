// Rules that show only over several passes.
import { BRING_UP, isStuck, isUsable } from "@signalbox/model";
import { expect, test } from "vitest";
import { aSwitch, edited, job, NO_MANAGER, settle } from "./scenario.fixture.ts";
import { requestFor } from "./states/maintenance.fixture.ts";

const RESUME = { resumeRequested: { started: false } };
const NEW = { state: { state: "created" }, phase: "Pending" };
const at = (state, policy = {}) => aSwitch({ record: { state }, policy });
const phases = ({ passes }) => [...new Set(passes.map(({ record }) => record.phase))];
const keys = ({ passes }) => passes.flatMap(({ requests }) => requests.submit?.key ?? []);
const operations = ({ passes }) =>
  passes.flatMap((pass) => pass.operations).map(({ slot, state }) => `${slot} ${state}`);

test("P02 bring-up takes every step and every phase in order", () => {
  const run = settle(aSwitch({ record: NEW }));
  expect(run.path).toEqual([
    "Initializing/WaitForOsMachineInterface",
    "Configuring/DisableMtls/Start",
    "Configuring/DisableMtls/WaitForComplete",
    "Configuring/ConfigureCertificate/Start",
    "Configuring/ConfigureCertificate/WaitForComplete",
    "Configuring/RotateOsPassword",
    "FetchInfo",
    "Validating/ValidationComplete",
    "BomValidating/BomValidationComplete",
    "Ready",
    "idle",
  ]);
  expect(phases(run)).toEqual(["Pending", "Provisioning", "Provisioned", "Running"]);
  expect(isUsable(run.record)).toBe(true);
});

test.each([
  ["no rack", { record: { ...NEW, rackId: null } }],
  ["no component manager", { record: NEW, policy: NO_MANAGER }],
])("P03 a switch with %s goes from Pending to Running, and nothing is sent to it", (_, given) => {
  const run = settle(aSwitch(given));
  expect(phases(run)).toEqual(["Pending", "Running"]);
  expect(keys(run)).toEqual([]);
});

test.each([
  ["DisableMtls", 1],
  ["DisableMtls", 3],
  ["ConfigureCertificate", 1],
  ["ConfigureCertificate", 3],
])("X04 a failing %s job runs %i times before Error, and as often again after Resume", (step, attempts) => {
  const run = settle(at(BRING_UP[step], { attempts }), job("failed"));
  expect(run.record.state.state).toBe("error");
  expect(new Set(keys(run)).size).toBe(attempts);

  const resumed = settle(edited(run.next, RESUME), job("failed"));
  expect(new Set([...keys(run), ...keys(resumed)]).size).toBe(2 * attempts);
  expect(operations(resumed)).toEqual(["resume running", "resume failed"]);
  expect(resumed.record.resumeRequested).toBeNull();
});

test("X03 a lost certificate job runs twice more, and then waits for an operator", () => {
  const run = settle(at(BRING_UP.ConfigureCertificate), job("unknown", "RMS restarted"));
  expect(new Set(keys(run)).size).toBe(3);
  expect(run).toMatchObject({ ends: "manual", dueInMs: null, record: { failure: { jobId: "job-7" } } });
  expect(settle(run.next, job("unknown")).path).toEqual(["manual"]);
});

test("X05 Resume restarts the step of a manual wait, and ends when the switch is Ready or stuck again", () => {
  const stuck = edited(settle(at(BRING_UP.ConfigureCertificate), job("unknown")).next, RESUME);
  const lostAgain = settle(stuck, job("unknown"));
  expect(keys(lostAgain)).toHaveLength(3);
  expect(operations(lostAgain)).toEqual(["resume running", "resume failed"]);

  const restarted = lostAgain.passes[0];
  expect(restarted.ends).toBe("Configuring/ConfigureCertificate/Start");
  expect(operations(settle(restarted.next))).toEqual(["resume succeeded"]);
});

test("X07 maintenance from a failed bring-up ends Ready but not usable, and Resume finishes the work", () => {
  const failed = settle(at(BRING_UP.DisableMtls), job("failed", "NVUE refused"));
  const restarted = settle(edited(failed.next, { maintenanceRequested: requestFor("restart") }));
  expect(restarted.path).toEqual(["Maintenance/Reset", "Ready", "idle"]);
  expect(restarted.record).toMatchObject({ phase: "Pending", bringUpFailure: { backendMessage: "NVUE refused" } });
  expect([isUsable(restarted.record), isStuck(restarted.record)]).toEqual([false, true]);

  const resumed = settle(edited(restarted.next, RESUME));
  expect(resumed.path[0]).toBe("Configuring/DisableMtls/Start");
  expect(resumed.record).toMatchObject({ phase: "Running", bringUpFailure: null, resumeRequested: null });
  expect(operations(resumed)).toEqual(["resume running", "resume succeeded"]);
});
