import { describe, expect, test } from "vitest";
import {
  answer,
  aSwitch,
  JOB,
  job,
  NO_MANAGER,
  NOW,
  ONLY_FABRIC_SERVICES,
  OVERDUE,
  pass,
  scenarios,
} from "../scenario.fixture.ts";
import { requestFor, running } from "./maintenance.fixture.ts";

const ending = (ends: string, state: string, record = {}) => ({
  ends,
  record: { maintenanceRequested: null, ...record },
  operations: [{ slot: "maintenance", state }],
});
const SUCCEEDS = ending("Ready", "succeeded");
const FAILS = ending("Error", "failed", { bringUpFailure: null });
const lostReply = (powerState: string) => ({ ...answer("unknown", "connection reset"), getPower: { powerState } });

describe("power", () => {
  scenarios(running("power-off"), {
    "S39 no component manager": { given: { policy: NO_MANAGER }, ...FAILS, calls: [] },
    "S39 no rack": { given: { record: { rackId: null } }, ...FAILS, says: "no rack", calls: [] },
    "S39 no endpoint": { replies: answer("incomplete", "no BMC login"), ...FAILS, says: "no BMC login" },
    "S40 a switch that was powered off is Ready": { ...SUCCEEDS, calls: ["submit"] },
    "S41 a failure is not retried": { replies: answer("failed", "BMC said 500"), ...FAILS, says: "BMC said 500" },
    "S41 a backend without power control": { replies: answer("unsupported"), ...FAILS },
    "X08 a rejection is retried up to the end of the limit, and can be cancelled meanwhile": {
      given: { record: { slaEndsAt: NOW } },
      replies: answer("rejected", "locked by a flash"),
      ends: "retry",
      record: { callKey: null, maintenanceRequested: requestFor("power-off") },
    },
    "X08 a rejection after the limit": {
      given: { record: OVERDUE },
      replies: answer("rejected", "locked by a flash"),
      ...FAILS,
      says: "was not sent: locked by a flash",
    },
    "X08 a lost reply, and the switch is off": { replies: lostReply("off"), ...SUCCEEDS },
    "X08 a lost reply, and the switch is still on": { replies: lostReply("on"), ...FAILS, says: "power state is on" },
    "X08 a lost reply, and the switch is going off": { replies: lostReply("poweringoff"), ends: "wait" },
    "X08 a lost reply, and no reading within the limit": {
      given: { record: OVERDUE },
      replies: lostReply("unknown"),
      ...FAILS,
    },
    "X08 a lost reply to power-on": { given: { record: running("power-on") }, replies: lostReply("on"), ...SUCCEEDS },
    "X08 a graceful shutdown is given time": {
      given: { record: running("graceful-shutdown") },
      replies: lostReply("on"),
      ends: "wait",
    },
    "X08 a lost reply to a restart": {
      given: { record: running("restart") },
      replies: lostReply("on"),
      ...FAILS,
      calls: ["submit"],
    },
  });

  test.each([
    ["incomplete", "incomplete"],
    ["unsupported", "unsupported"],
    ["rejected", "rejected"],
    ["failed", "callFailed"],
    ["unknown", "outcomeUnknown"],
  ])("a restart whose call is %s fails the switch and its operation with the code %s", (outcome, code) => {
    const result = pass(aSwitch({ record: { ...running("restart"), ...OVERDUE } }), answer(outcome));
    expect(result).toMatchObject({ ends: "Error", record: { failure: { code } }, operations: [{ code }] });
  });

  test.each([
    [{ operation: "poweron" }, "power-on"],
    [{ operation: "poweroff", graceful: false }, "power-off"],
    [{ operation: "poweroff", graceful: true }, "graceful-shutdown"],
    [{ operation: "reset", graceful: false }, "restart"],
    [{ operation: "reset", graceful: true }, "graceful-restart"],
  ])("X13 %j is sent as %s", (operation, value) => {
    const { requests } = pass(aSwitch({ record: { state: { state: "maintenance", operation } } }));
    expect(requests.submit.action).toEqual({ kind: "power", action: value });
  });

  test("X14 retries are counted, come later each time, and keep their key", () => {
    const silent = { submit: new Error("no answer") };
    const first = pass(aSwitch({ record: running("restart") }), silent);
    const third = pass(pass(first.next, silent).next, silent);
    expect([first.record.retries, third.record.retries]).toEqual([1, 3]);
    expect(third.dueInMs).toBeGreaterThan(first.dueInMs);
    expect(third.requests.submit.key).toBe(first.requests.submit.key);
    expect(pass(third.next).record.retries).toBe(0);
  });
});

describe("the request slot", () => {
  const failure = { step: "PowerOn", cause: "the BMC was away" };
  scenarios(running("restart"), {
    "X09 a request that was cancelled sends nothing": {
      given: { record: { maintenanceRequested: null } },
      ends: "Ready",
      calls: [],
      operations: [],
    },
    "X09 a cancelled request that came from Error goes back there": {
      given: { record: { maintenanceRequested: null, failure } },
      ends: "Error",
      says: failure.cause,
      calls: [],
      record: { failure },
    },
    "X09 a call that may have been sent is seen through, and a newer request survives it": {
      given: { record: { callKey: "sent", maintenanceRequested: requestFor("power-on") } },
      ends: "Ready",
      calls: ["submit"],
      operations: [],
      record: { maintenanceRequested: requestFor("power-on") },
    },
    "X09 a state without a copy of its request clears nothing": {
      given: { record: { state: running("restart", { request: undefined }).state } },
      ends: "Ready",
      calls: ["submit"],
      record: { maintenanceRequested: requestFor("restart") },
    },
  });
});

describe("ReconfigureCertificate/Start", () => {
  scenarios(running("certificate", { configure_certificate: "Start" }), {
    "S42 no rack": { given: { record: { rackId: null } }, ...FAILS, says: "no rack", calls: [] },
    "S42 no component manager": { given: { policy: NO_MANAGER }, ...FAILS, calls: [] },
    "S43 no service": { given: { policy: ONLY_FABRIC_SERVICES }, ...SUCCEEDS, calls: [] },
    "S44 no BMC MAC": { given: { record: { bmcMac: null } }, ...FAILS, says: "no BMC MAC", calls: [] },
    "S44 X01 a missing login is named": { replies: answer("incomplete", "no login"), ...FAILS, says: "no login" },
    "S45 the job's id is kept, and so is the request": {
      ends: "Maintenance/ReconfigureCertificate/WaitForComplete",
      requests: { submit: { action: { kind: "certificate" } } },
      record: running("certificate", { configure_certificate: JOB }),
    },
    "S45 a rejection": { replies: answer("rejected"), ends: "retry" },
    "X02 success is not faked on a backend without certificates": { replies: answer("unsupported"), ...FAILS },
  });
});

describe("ReconfigureCertificate/WaitForComplete", () => {
  const START = "Maintenance/ReconfigureCertificate/Start";
  scenarios(running("certificate", { configure_certificate: JOB }), {
    "S46 a failed job": {
      replies: job("failed", "store is full"),
      ...ending("Error", "failed", { failure: { step: "ReconfigureCertificate", jobId: "job-7" } }),
      says: "store is full",
    },
    "S46 no component manager": { given: { policy: NO_MANAGER }, ...FAILS, calls: [] },
    "S47 a completed job, after which the certificate no longer counts as skipped": {
      given: { record: { skippedSteps: [{ step: "DisableMtls" }, { step: "ConfigureCertificate" }] } },
      ...ending("Ready", "succeeded", { skippedSteps: [{ step: "DisableMtls" }] }),
    },
    "S48 a running job": { replies: job("running"), ends: "wait", says: "job-7", operations: [] },
    "S48 no answer": { replies: { getCall: new Error("no answer") }, ends: "retry" },
    "X03 a lost job starts again": { replies: job("unknown"), ends: START, operations: [] },
    "X04 a failed job starts again": { given: { policy: { attempts: 2 } }, replies: job("failed"), ends: START },
  });
});
