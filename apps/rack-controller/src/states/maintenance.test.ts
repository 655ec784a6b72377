// What holds in every step of a cycle.
import { fabricState, firmwareState, nvosState } from "@signalbox/model";
import { describe, expect, test } from "vitest";
import { COMPLETED } from "../activities/cycle.ts";
import { deadlineMs } from "../progress.ts";
import {
  answer,
  aPlan,
  aRack,
  DEADLINES,
  each,
  FAILS,
  failsWith,
  IDS,
  jobs,
  OVERDUE,
  pass,
  scenarios,
} from "../scenario.fixture.ts";

const JOB = { job_id: "batch-1" };
const STARTED = each({ status: "in_progress", jobId: "j", message: "" });
const CYCLE = { members: IDS, firmwareJobs: STARTED, imageJobs: STARTED, fabricJobId: "batch-1" };
const STEPS = [
  [firmwareState("Start"), "start_deadline"],
  [firmwareState("WaitForComplete"), "firmware_deadline"],
  [nvosState("Start"), "start_deadline"],
  [nvosState("WaitForComplete"), "nvos_deadline"],
  [fabricState("Start"), "start_deadline"],
  [fabricState({ WaitForSwitchCertificateJob: JOB }), "fabric_deadline"],
  [fabricState({ WaitForScaleUpFabricManagerJob: JOB }), "fabric_deadline"],
  [fabricState({ WaitForPrimarySwitchCertificateJob: JOB }), "fabric_deadline", { primary: "a" }],
];
const RELEASED = each({ reprovisioningRequested: null });

describe.each(STEPS)("%j", (state, deadline, more) => {
  const slow = { ...answer("in_flight"), ...jobs("running") };
  const silent = { submit: new Error("no answer"), getCall: new Error("no answer") };
  scenarios(
    { record: { state }, cycle: { ...CYCLE, ...more } },
    {
      "R13 termination sends nothing, and releases every switch": {
        given: { record: { terminationRequested: "ada" } },
        ...FAILS,
        record: { ...FAILS.record, terminationRequested: null, failureCode: "terminated" },
        calls: [],
        switches: RELEASED,
        says: "already submitted may still be running",
      },
      "X23 at its deadline it still waits": { replies: slow, ends: "wait" },
      "X23 just past it, the cycle fails": {
        given: { record: OVERDUE },
        replies: slow,
        ...failsWith("deadlineExceeded"),
        says: "its deadline",
      },
      "X23 a component manager that does not answer is a retry": { replies: silent, ends: "retry" },
      "X23 which the deadline ends too": { given: { record: OVERDUE }, replies: silent, ...FAILS, says: "no answer" },
    },
  );

  test("X23 a step that has ended is not failed for being late", () => {
    const { ends } = pass(aRack({ record: { state, ...OVERDUE }, cycle: { ...CYCLE, ...more } }));
    expect(ends).not.toBeOneOf(["Error", "retry"]);
  });

  test(`X23 its limit is ${deadline}`, () => {
    expect(deadlineMs(state, { deadlines: DEADLINES })).toBe(DEADLINES[deadline]);
  });
});

describe("an activity that is not selected", () => {
  const only = (state, ...selected) => ({ record: { state }, cycle: { plan: aPlan(selected) } });
  scenarios(
    {},
    {
      "R14 firmware": { given: only(firmwareState("Start"), "ConfigureNmxCluster"), ends: "ConfigureNmxCluster/Start" },
      "R14 NVOS": { given: only(nvosState("Start"), "FirmwareUpgrade"), ends: "Completed", calls: [] },
      "R14 the fabric": { given: only(fabricState("Start"), "NvosUpdate"), ends: "Completed", calls: [] },
    },
  );
});

describe("the end of a cycle", () => {
  const status = (state, cycle_id = "c2") => ({ firmwareUpgradeStatus: { status: state, cycle_id } });
  scenarios(
    { record: { state: COMPLETED }, cycle: CYCLE },
    {
      "R15 X22 the requests are cleared, without waiting for the switches": {
        ends: "Validating",
        record: { maintenanceRequested: null },
        switches: RELEASED,
      },
      "R13 only the statuses of this cycle's unfinished work are cleared": {
        given: {
          record: { terminationRequested: "ada" },
          switches: { a: status("inprogress"), b: status("completed"), c: status("inprogress", "c1") },
        },
        switches: { a: { firmwareUpgradeStatus: null }, b: status("completed"), c: status("inprogress", "c1") },
      },
      "a step that NICo has retired fails": {
        given: { record: { state: fabricState("WaitForFabricStatus") } },
        ...FAILS,
        says: "retired",
      },
    },
  );
});
