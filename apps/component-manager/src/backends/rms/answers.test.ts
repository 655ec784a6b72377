import { status } from "@grpc/grpc-js";
import * as rms from "@signalbox/proto/rms";
import { describe, expect, test } from "vitest";
import { first, profile } from "../backends.fixture.ts";
import { placementIn, powerIn } from "./devices.ts";
import { membersIn, servicesIn } from "./fabric.ts";
import { nodeInfo } from "./nodes.ts";
import { readJobStates, readKindStatus } from "./reports.ts";
import { readJobSubmission, readPowerSubmission, readSubmissionError } from "./submissions.ts";

const { SUCCESS, FAILURE, UNSPECIFIED } = rms.ReturnCode;
const { QUEUED, RUNNING, COMPLETED, FAILED, UNRECOGNIZED } = rms.JobExecutionState;

const reply = (response, jobs) => rms.ConfigureSwitchCertificateResponse.create({ response, jobs });
const result = (code, errorMessage = "") => [{ nodeId: "sw", status: code, errorMessage }];
const refused = (reason) => reply({ status: FAILURE, jobId: "parent", nodeResults: result(FAILURE, reason) });

describe("a node", () => {
  test.each([
    ["gb200", "NVIDIA", rms.NodeType.SWITCH_GB200_NVIDIA],
    ["GB-300", "nvidia", rms.NodeType.SWITCH_GB300_NVIDIA],
    ["vr_nvl72", "Nvidia", rms.NodeType.SWITCH_VRNVL72_NVIDIA],
    ["gb900", "nvidia", undefined],
    ["gb200", "other", undefined],
  ])("of family %s by %s has the type %s", (product_family, vendor, type) => {
    const rack_capabilities = { switch: { vendor, attributes: {} } };
    expect(nodeInfo({ ...first, profile: { ...profile, product_family, rack_capabilities } }, 0).type).toBe(type);
  });

  test("has the profile's attributes under the switch's and its own, and the configured NVUE port", () => {
    const layered = {
      ...profile,
      attributes: { inventory_profile: "rack", role: "compute", site: "lab" },
      rack_capabilities: { switch: { vendor: "nvidia", attributes: { inventory_profile: "switch" } } },
    };
    const { nodeDescriptor, bmcEndpoint, hostEndpoint } = nodeInfo({ ...first, profile: layered }, 8765);
    expect(nodeDescriptor.attributes).toEqual({
      inventory_profile: "switch",
      site: "lab",
      role: "switch",
      vendor: "nvidia",
      product_family: "gb200",
    });
    expect([bmcEndpoint.port, hostEndpoint.port]).toEqual([443, 8765]);
  });
});

describe("a submission", () => {
  const child = [{ nodeId: "sw", jobId: "child" }];
  test.each([
    ["in node_results", reply({ status: SUCCESS, jobId: "parent", nodeResults: result(SUCCESS) }), "parent", "parent"],
    ["in jobs", reply({ status: SUCCESS, jobId: "parent" }, child), "child", "parent"],
    ["in a batch that says FAILURE", reply({ status: FAILURE, jobId: "parent" }, child), "child", "parent"],
    ["with no parent", reply({ status: FAILURE }, child), "child", "child"],
    ["and refused as a duplicate", { ...refused("duplicate target"), jobs: child }, "child", "parent"],
  ])("admitted %s", (_case, answer, jobId, batchId) => {
    expect(readJobSubmission(answer, "sw")).toEqual({ outcome: "queued", message: "", jobId, batchId });
  });

  test.each([
    ["busy", refused("job already in progress for rack r node sw (job_id 1)"), "rejected"],
    ["held", refused("mutation scope ip:127.0.2.1 is occupied (owner_id 1)"), "rejected"],
    ["a full table", refused("job tracker at capacity (10000)"), "rejected"],
    ["stopping", refused("server is shutting down"), "rejected"],
    ["a text that is new to us", refused("not now"), "rejected"],
    ["a bad node", refused("Missing host credentials for switch sw"), "invalid"],
    ["FAILURE with no job at all", reply({ status: FAILURE, message: "server is shutting down" }), "rejected"],
    ["no response", reply(), "unknown"],
    ["an empty response", reply({}), "unknown"],
    ["success with no job id", reply({ status: SUCCESS, nodeResults: result(SUCCESS) }), "unknown"],
    ["a node mentioned nowhere", reply({ status: SUCCESS, jobId: "parent" }), "unknown"],
    ["the same in a failed batch", reply({ status: FAILURE, jobId: "parent" }), "unknown"],
    ["UNSPECIFIED", reply({ status: SUCCESS, jobId: "parent", nodeResults: result(UNSPECIFIED) }), "unknown"],
  ])("S10 %s", (_case, answer, outcome) => {
    expect(readJobSubmission(answer, "sw").outcome).toBe(outcome);
  });

  test.each([
    [result(SUCCESS), "completed"],
    [result(FAILURE, "401 Unauthorized"), "failed"],
    [result(FAILURE, "operation timed out"), "unknown"],
    [result(UNSPECIFIED), "unknown"],
    [[], "unknown"],
  ])("S40 S41 power with %j is %s", (nodeResults, outcome) => {
    expect(readPowerSubmission(reply({ status: FAILURE, nodeResults }), "sw").outcome).toBe(outcome);
  });

  const PROVEN = {
    certificate: { INVALID_ARGUMENT: "invalid", FAILED_PRECONDITION: "rejected", RESOURCE_EXHAUSTED: "rejected" },
    fabric: { INVALID_ARGUMENT: "rejected", FAILED_PRECONDITION: "rejected" },
    "factory-reset": { INVALID_ARGUMENT: "invalid" },
    power: { INVALID_ARGUMENT: "invalid" },
  };
  test.each(Object.keys(PROVEN))("S60 for %s, a gRPC error is an unknown outcome unless it proves more", (kind) => {
    for (let code = status.CANCELLED; code <= status.UNAUTHENTICATED; code++) {
      const outcome = { UNIMPLEMENTED: "unsupported", ...PROVEN[kind] }[status[code]] ?? "unknown";
      expect(readSubmissionError(kind, { code, details: "no" }).outcome, status[code]).toBe(outcome);
    }
  });
});

describe("a job", () => {
  const parent = (executionState, rest) => ({ jobId: "parent", executionState, childJobIds: ["child"], ...rest });
  const child = (executionState, rest) => ({ jobId: "child", nodeId: "sw", executionState, ...rest });
  const mate = child(COMPLETED, { jobId: "other", nodeId: "mate" });
  const failures = (node_id) => ({ resultJson: JSON.stringify({ failed_jobs: [{ node_id, error: "disk full" }] }) });
  const read = (action, jobId, jobs) =>
    readJobStates(
      "parent",
      jobs.map((job) => rms.JobStatus.create(job)),
      { nodeId: "sw", jobId, action },
    );

  test.each([
    ["S14 queued", [parent(RUNNING), child(QUEUED)], "queued"],
    ["S14 running", [parent(RUNNING), mate, child(RUNNING)], "running"],
    ["S14 not yet reported", [parent(RUNNING), mate], "queued"],
    ["S14 not reported, under a completed parent", [parent(COMPLETED), mate], "queued"],
    ["S14 a completed parent with no children", [parent(COMPLETED, { childJobIds: [] })], "queued"],
    ["S12 completed before its mates", [parent(RUNNING), child(COMPLETED)], "completed"],
    ["S12 completed in a failed batch", [parent(FAILED), child(COMPLETED)], "completed"],
    ["S13 failed", [parent(RUNNING), child(FAILED)], "failed"],
    ["S13 failed by its parent's account", [parent(FAILED, failures("sw"))], "failed"],
    ["S13 a failed parent with no children", [parent(FAILED, { childJobIds: [] })], "failed"],
    ["S13 missing from a failed batch", [parent(FAILED, failures("mate"))], "unknown"],
    ["S13 the same, with a result that is no JSON", [parent(FAILED, { resultJson: "{" })], "unknown"],
  ])("%s", (_case, jobs, state) => {
    expect(read("disable-mtls", "parent", jobs).outcome).toBe(state);
    expect(read("certificate", "child", jobs).outcome).toBe(state);
  });

  test.each([
    ["certificate", "running"],
    ["firmware", "running"],
    ["image", "running"],
    ["disable-mtls", "unknown"],
    ["factory-reset", "unknown"],
    ["password", "unknown"],
  ])("%s in an unknown state is %s", (action, state) => {
    for (const value of [UNRECOGNIZED, rms.JobExecutionState.UNSPECIFIED]) {
      expect(read(action, "parent", [parent(COMPLETED), child(value)]).outcome).toBe(state);
    }
  });

  test.each([
    [RUNNING, "running"],
    [COMPLETED, "completed"],
    [FAILED, "failed"],
    [UNRECOGNIZED, "failed"],
  ])("R42 a fabric job in %s is %s", (value, state) => {
    expect(read("fabric", "parent", [parent(value, { childJobIds: [] })]).outcome).toBe(state);
  });

  test("the failure text is the child's, or else its description", () => {
    const failed = (rest) =>
      read("image", "child", [parent(FAILED, { errorMessage: "1 failed" }), child(FAILED, rest)]);
    expect(failed({ errorMessage: "disk full", stateDescription: "copying" }).message).toBe("disk full");
    expect(failed({ stateDescription: "copying" }).message).toBe("copying");
  });

  test("an answer without the job teaches nothing", () => {
    expect(() => read("certificate", "child", [])).toThrow("leaves out job parent");
  });

  test.each([
    ["queued Pending", "queued"],
    ["running IN_PROGRESS active paused completed-ish", "running"],
    ["verifying verify validating Validation", "verifying"],
    ["completed SUCCESS done", "completed"],
    ["failed Error", "failed"],
  ])("the words %s mean %s", (words, state) => {
    for (const word of words.split(" ")) {
      const answer = rms.GetSwitchSystemImageJobStatusResponse.create({ status: SUCCESS, state: word });
      expect(readKindStatus(answer, { action: "image", jobId: "child" }).outcome, word).toBe(state);
    }
  });

  test("a status call's own status only says whether the job was found", () => {
    const answer = (code) => rms.GetSwitchSystemImageJobStatusResponse.create({ status: code, state: "completed" });
    expect(readKindStatus(answer(FAILURE), { action: "image", jobId: "child" }).outcome).toBe("unknown");
    expect(() => readKindStatus(answer(UNSPECIFIED), { action: "image", jobId: "child" })).toThrow("does not say");
  });
});

describe("a reading", () => {
  test("S27 an absent slot is not 0", () => {
    const nodeDeviceDetails = [{ nodeId: "sw", trayIndex: 0 }];
    const answer = rms.BatchGetNodeDeviceInfoResponse.create({ status: FAILURE, nodeDeviceDetails });
    expect(placementIn(answer, "sw")).toEqual({ trayIndex: 0 });
  });

  test.each([
    ["ON", "on"],
    ["OFF", "off"],
    ["UNKNOWN", "unknown"],
    ["PoweringOn", "unknown"],
  ])("S36 power %s is %s, even in a failed batch", (pstate, power) => {
    const nodePowerStates = [{ nodeId: "sw", pstate }];
    const answer = rms.BatchGetPowerStateResponse.create({ response: { status: FAILURE }, nodePowerStates });
    expect(powerIn(answer, "sw")).toBe(power);
  });

  test("R44 a switch that is left out has an error, and a primary from elsewhere fails the reading", () => {
    const switches = [{ nodeId: "sw", enabled: true }];
    const answer = rms.GetScaleUpFabricStatusResponse.create({ status: SUCCESS, fabricStatus: { switches } });
    expect(membersIn(answer, ["mate", "sw"], []).nodes).toEqual([
      { enabled: false, errorMessage: "RMS did not report on this switch" },
      { enabled: true, errorMessage: null },
    ]);
    expect(membersIn(answer, ["mate"], []).outcome).toBe("failed");
  });

  const services = (sw, code = SUCCESS) =>
    rms.BatchGetScaleUpFabricServiceStatusResponse.create({ status: code, serviceStatuses: { sw } });
  const NOTHING = { fabric_manager_state: "unknown", addition_info: null, reason: null, error_message: null };
  test.each([
    [{ statusJson: '{"status":"ok","addition-info":"A"}' }, { fabric_manager_state: "ok", addition_info: "A" }],
    [{ statusJson: '{"status":"ok","additional-info":"A"}' }, { fabric_manager_state: "ok", addition_info: "A" }],
    [{ statusJson: '{"status":"not ok","reason":""}' }, { fabric_manager_state: "not_ok", reason: "" }],
    [{ statusJson: '{"status":"starting","reason":7}' }, {}],
    [{ statusJson: '{"status":"ok"}', errorMessage: "bad hunter2" }, { error_message: "bad [redacted]" }],
    [{ statusJson: "" }, {}],
    [{ statusJson: "null" }, {}],
    [{ statusJson: "{" }, {}],
  ])("R45 %j", (entry, expected) => {
    expect(servicesIn(services(entry), ["sw"], ["hunter2"]).nodes).toEqual([{ ...NOTHING, ...expected }]);
  });

  test("R45 no success, or a switch left out, fails the reading", () => {
    expect(servicesIn(services({}, UNSPECIFIED), ["sw"], []).outcome).toBe("failed");
    expect(servicesIn(services({}), ["sw", "mate"], []).outcome).toBe("failed");
  });
});
