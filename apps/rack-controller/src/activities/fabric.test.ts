import { fabricState } from "@signalbox/model";
import { FabricProblemKind } from "@signalbox/proto/internal";
import { describe, expect, test } from "vitest";
import {
  answer,
  aRack,
  each,
  enabled,
  FAILS,
  IDS,
  jobs,
  NO_MANAGER,
  OVERDUE,
  PAUSED,
  PROFILE,
  pass,
  RUNNING,
  scenarios,
  services,
} from "../scenario.fixture.ts";

const JOB = { job_id: "batch-1" };
const CERTIFICATES = fabricState({ WaitForSwitchCertificateJob: JOB });
const FABRIC = fabricState({ WaitForScaleUpFabricManagerJob: JOB });
const TELEMETRY = fabricState({ WaitForPrimarySwitchCertificateJob: JOB });
const NO_TELEMETRY = { policy: { mtlsServices: ["nvue_api"] } };

const problem = (kind: keyof typeof FabricProblemKind) => ({
  problem: { kind: FabricProblemKind[kind], message: "no luck" },
});
const certificateFailure = (job_id, ...node_failures) => ({
  ...FAILS,
  record: { state: { ...FAILS.record.state, certificate_failure: { job_id, node_failures } } },
});

describe("Start", () => {
  scenarios(
    { record: { state: fabricState("Start") }, cycle: { members: IDS } },
    {
      "R36 a rack with no switch, before its profile is looked at": {
        given: { cycle: { members: null, scope: null }, switches: { all: null }, profile: null },
        ends: "Completed",
      },
      "R37 no component manager": { given: { policy: NO_MANAGER }, ...FAILS, calls: [] },
      "R37 a switch lacks its NVOS address or login": { replies: answer("incomplete"), ...FAILS },
      "R37 unsupported": { replies: answer("unsupported"), ...FAILS },
      "R38 rejected before dispatch": { replies: answer("rejected"), ends: "retry" },
      "R38 the database or the vault does not answer": {
        replies: { submit: new Error("no vault") },
        ends: "retry",
      },
      "R39 one batch for every switch, whatever the scope": {
        given: { cycle: { scope: ["b"] } },
        record: { state: CERTIFICATES },
        requests: { submit: { switchIds: IDS } },
      },
      "R39 partial acceptance keeps the job and the switch that was left out": {
        replies: answer("queued", { b: "rejected" }),
        ...certificateFailure("batch-1", { node_id: "b", job_id: null }),
        says: "(job batch-1) failed on 1/3 switches: tray-b (b)",
      },
      "R39 an unknown outcome is never sent again": {
        replies: answer("unknown"),
        ...certificateFailure(null, ...IDS.map((node_id) => ({ node_id }))),
      },
    },
  );
});

test.each([
  [[], ["nvue_api"], ["scale_up_fabric_telemetry"]],
  [["scale_up_fabric_manager"], ["nvue_api"], undefined],
  [["scale_up_fabric_telemetry"], ["nvue_api"], ["scale_up_fabric_telemetry"]],
  [["scale_up_fabric_telemetry_interface"], ["nvue_api", "scale_up_fabric_telemetry_interface"], undefined],
])("R39 R46 with switch_mtls_services = %j, all get %j and the primary %j", (mtlsServices, all, primary) => {
  const at = (state) =>
    aRack({ record: { state }, cycle: { members: IDS, fabricJobId: "batch-1" }, policy: { mtlsServices } });
  const asked = ({ requests }) => requests.submit?.action.services;
  expect(asked(pass(at(fabricState("Start"))))).toEqual(all);
  expect(asked(pass(pass(at(FABRIC)).next))).toEqual(primary);
});

describe.each([CERTIFICATES, TELEMETRY])("%j", (state) => {
  scenarios(
    { record: { state }, cycle: { members: IDS, primary: "a" } },
    {
      "R40 running": { replies: jobs("completed", { a: "running" }), ends: "wait", says: "tray-a" },
      "R40 lost, and not sent again": {
        replies: jobs("lost"),
        ...FAILS,
        calls: ["getCall"],
        says: "(job batch-1)",
      },
      "R40 failed": {
        replies: jobs("completed", { a: "failed" }),
        ...certificateFailure("batch-1", {
          node_id: "a",
          job_id: "job-a",
          message: expect.stringContaining("RMS said so"),
        }),
      },
    },
  );
});

describe("after the certificates", () => {
  scenarios(
    { record: { state: CERTIFICATES }, cycle: { members: IDS } },
    {
      "R41 every switch and the topology are submitted": {
        record: { state: FABRIC },
        requests: { submit: { key: "c2/fabric/1", switchIds: IDS, action: { kind: "fabric", topology: "nvl72" } } },
      },
      "R41 X20 not while a switch is paused": {
        given: { switches: { c: PAUSED } },
        ends: "wait",
        calls: ["getCall"],
      },
      "R41 a missing BMC login is a retry": { replies: answer("rejected"), ends: "retry" },
      "R41 a missing NVOS login fails": { replies: answer("incomplete"), ...FAILS },
      "R41 so does a missing topology": {
        given: { profile: { ...PROFILE, rack_hardware_topology: undefined } },
        ...FAILS,
        says: "rack_hardware_topology",
      },
      "R41 after a lost reply it is sent again, as a new attempt": {
        replies: answer("unknown"),
        ends: "retry",
        record: { callKey: null, cycle: { fabricAttempt: 2 } },
      },
    },
  );
});

describe("WaitForScaleUpFabricManagerJob", () => {
  const base = { record: { state: FABRIC }, cycle: { members: IDS, fabricJobId: "batch-1" } };
  const NOTHING_STORED = each({ isPrimary: false, fabricManagerStatus: null });
  const waits = (replies, says: string) => ({ replies, ends: "wait", says, switches: NOTHING_STORED });
  const fails = (replies) => ({ replies, ...FAILS, switches: NOTHING_STORED });
  scenarios(base, {
    "R42 running": waits(jobs("running"), "has not ended"),
    "R42 failed": { ...fails(jobs("failed")), says: "batch-1 for tray-a, tray-b, tray-c failed: RMS said so" },
    "R42 X23 the fifth job that is lost is the last": {
      given: { cycle: { fabricAttempt: 5 } },
      ...fails(jobs("lost")),
    },
    "R43 a switch has lost its BMC login": waits({ readFabric: problem("UNANSWERED") }, "no luck"),
    "R43 or its NVOS login": fails({ readFabric: problem("IMPOSSIBLE") }),
    "R44 no switch is enabled": waits(enabled(), "no switch has its cluster enabled"),
    "R44 two are": waits(enabled("a", "c"), "more than one switch: tray-a, tray-c"),
    "R44 the one that is has an error": waits(
      { readFabric: { members: [{ enabled: true, errorMessage: "no quorum" }] } },
      "tray-a (a) reports no quorum",
    ),
    "R44 RMS reports a failure": waits({ readFabric: problem("failed") }, "no luck"),
    "R44 X23 until the deadline": { given: { record: OVERDUE }, ...fails(enabled()) },
    "R45 the services cannot be read": waits({ readFabricServices: problem("UNANSWERED") }, "no luck"),
    "R45 RMS reports a failure, or leaves a switch out": fails({ readFabricServices: problem("failed") }),
    "R45 R46 statuses and the one primary are stored with the move, when no certificate is wanted": {
      given: { ...NO_TELEMETRY, switches: { a: { isPrimary: true } } },
      replies: { ...enabled("b"), ...services({ a: undefined, b: RUNNING }) },
      ends: "Completed",
      record: { fabricMembers: IDS, cycle: { findings: [] } },
      switches: {
        a: { isPrimary: false, fabricManagerStatus: { fabric_manager_state: "not_ok", cycle_id: "c2" } },
        b: { isPrimary: true, fabricManagerStatus: { fabric_manager_state: "ok", cycle_id: "c2" } },
      },
    },
    "R45 one switch's error does not fail the rack": {
      given: NO_TELEMETRY,
      replies: services({ c: { state: "unknown", errorMessage: "timed out" } }),
      ends: "Completed",
      record: { cycle: { findings: [expect.stringMatching(/tray-c.*timed out/)] } },
      switches: { c: { fabricManagerStatus: { error_message: "timed out" } } },
    },
    "R46 a primary that reports an error is sent no certificate": {
      replies: services({ a: { state: "unknown", errorMessage: "timed out" } }),
      ends: "Completed",
    },
  });

  test("R42 a lost job is submitted again, and the new id is stored", () => {
    const lost = pass(
      aRack({
        ...base,
        record: { state: fabricState({ WaitForScaleUpFabricManagerJob: { job_id: "old" } }) },
        cycle: { members: IDS, fabricJobId: "old" },
      }),
      jobs("lost"),
    );
    expect(lost.ends).toBe("retry");
    expect(pass(lost.next)).toMatchObject({
      record: { state: FABRIC },
      requests: { submit: { key: "c2/fabric/2" } },
    });
  });

  test("R46 R47 X22 the primary is stored first, and is held until its own certificate is installed", () => {
    const stored = pass(aRack(base));
    const kept = { isPrimary: true, fabricManagerStatus: { awaiting_certificate: true } };
    expect(stored).toMatchObject({ ends: "wait", dueInMs: 0, switches: { a: kept } });
    expect(stored.calls).not.toContain("submit");
    expect(pass(stored.next, answer("unknown"))).toMatchObject({ ...FAILS, switches: { a: { isPrimary: true } } });

    const sent = pass(stored.next);
    expect(sent).toMatchObject({ record: { state: TELEMETRY }, requests: { submit: { switchIds: ["a"] } } });
    const done = pass(sent.next);
    expect(done.ends).toBe("Completed");
    expect(done.switches.a.fabricManagerStatus).not.toHaveProperty("awaiting_certificate");
  });
});
