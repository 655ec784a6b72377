import { status } from "@grpc/grpc-js";
import { JobError, JobExecutionState, PowerOperation, ReturnCode, SwitchService } from "@signalbox/proto/rms";
import { describe, expect, test } from "vitest";
import { FaultKind, JobKind } from "../index.ts";
import { codeOf, first, HOUR, node, nodes, SLOW, second, startRack, switches, third } from "../simulator.fixture.ts";

const { QUEUED, RUNNING, COMPLETED, FAILED, UNRECOGNIZED } = JobExecutionState;
const { SUCCESS, FAILURE } = ReturnCode;
const states = (jobs) => jobs.map((job) => job.executionState);

test("an RPC outside the wire table, or one switched off, is UNIMPLEMENTED", async () => {
  const { rms, rmsConnection, control, disable, state } = await startRack({
    unimplemented: { names: ["BatchDisableSwitchMtls"] },
  });
  const same = (bytes) => bytes;
  const error = await new Promise((resolve) =>
    rmsConnection.makeUnaryRequest("/rack_manager.RackManager/ListJobs", same, same, Buffer.alloc(0), resolve),
  );
  expect(error.code).toBe(status.UNIMPLEMENTED);
  expect(await codeOf(disable(first))).toBe(status.UNIMPLEMENTED);
  expect(await codeOf(rms.getVersion())).toBe(status.OK);
  await control.configure({ unimplemented: { names: [] } });
  await disable(first);
  expect((await state(first)).jobsSubmitted.disableMtls).toBe(1);
  expect((await control.getStats()).calls).toEqual({ BatchDisableSwitchMtls: 2, GetVersion: 1 });
});

describe("admission", () => {
  test("refused nodes come first, each with its reason, and the parent covers only the others", async () => {
    const { control, disable, certify, poll } = await startRack(SLOW);
    const [busy] = (await certify(second)).jobs;
    const { response } = await disable(first, second, first, node(third, { hostEndpoint: undefined }));
    expect(response).toMatchObject({ status: FAILURE, stats: { totalNodes: 4, successfulNodes: 1, failedNodes: 3 } });
    expect(response.nodeResults.map((result) => result.errorMessage)).toEqual([
      `job already in progress for rack rack-01 node ${second.serial} (job_id ${busy.jobId})`,
      `duplicate target rack_id/node_id: rack-01/${first.serial}`,
      `Missing host credentials for switch ${third.serial}`,
      "",
    ]);
    await control.advanceClock(HOUR);
    expect(states(await poll(response.jobId))).toEqual([COMPLETED, COMPLETED]);
  });

  test("a certificate's admitted nodes are in jobs only; with none admitted the parent has already failed", async () => {
    const { certify, poll } = await startRack(SLOW);
    expect(await certify(first)).toMatchObject({
      response: { status: SUCCESS, nodeResults: [] },
      jobs: [{ nodeId: first.serial }],
    });
    const again = await certify(first);
    expect(again.jobs).toEqual([]);
    expect(await poll(again.response.jobId)).toMatchObject([{ executionState: FAILED, childJobIds: [] }]);
  });

  const submissions = ({ rms, disable, certify, fabric }, specs) => [
    () => disable(...specs),
    () => rms.updateSwitchSystemPassword({ nodes: nodes(...specs), username: "admin", password: "new" }),
    () => rms.batchResetSwitchFactoryDefault({ nodes: nodes(...specs) }),
    () => certify(...specs),
    () => rms.applyFirmwareObject({ nodes: nodes(...specs), hardwareType: "any" }),
    () => rms.applySwitchSystemImage({ nodes: nodes(...specs), hardwareType: "any" }),
    () => fabric(specs),
  ];
  const outcomes = (calls) =>
    Promise.all(
      calls.map((call) =>
        call().then(
          ({ response }) => [response.status, response.jobId, response.stats?.totalNodes],
          (error) => status[error.code],
        ),
      ),
    );
  const inBand = (total) => [FAILURE, "", total];

  test("each RPC refuses an empty list in its own way", async () => {
    const bad = "INVALID_ARGUMENT";
    expect(await outcomes(submissions(await startRack(), []))).toEqual([
      bad,
      bad,
      inBand(0),
      bad,
      inBand(0),
      inBand(0),
      bad,
    ]);
  });

  test.each([
    ["job tracker at capacity", (control) => control.configure({ maxJobRecords: 0 })],
    ["server is shutting down", (control) => control.injectFault({ kind: FaultKind.RMS_SHUTTING_DOWN })],
  ])("each RPC says %s in its own way", async (text, cause) => {
    const rack = await startRack({ secureMode: false });
    await cause(rack.control);
    expect(await outcomes(submissions(rack, [first]))).toEqual([
      inBand(undefined),
      inBand(undefined),
      inBand(1),
      "RESOURCE_EXHAUSTED",
      inBand(0),
      inBand(0),
      "INTERNAL",
    ]);
    expect((await rack.disable(first)).response.message).toMatch(new RegExp(`^${text}`));
  });

  test("bad arguments fail the whole call", async () => {
    const { rms, disable, control } = await startRack();
    const described = (attributes) => node(second, { nodeDescriptor: { attributes } });
    const one = nodes(first);
    const calls = [
      disable(first, described({ role: "switch", vendor: "acme", product_family: "gb200" })),
      disable(described({ role: "switch", vendor: "nvidia", product_family: "gb200", colour: "black" })),
      rms.batchDisableSwitchMtls({ nodes: one }),
      rms.batchDisableSwitchMtls({ nodes: one, services: [SwitchService.UNSPECIFIED] }),
      rms.configureSwitchCertificate({
        nodes: one,
        services: [SwitchService.SCALE_UP_FABRIC_TELEMETRY],
        testHello: true,
      }),
      rms.updateSwitchSystemPassword({ nodes: one, username: "ad-min", password: "x" }),
      rms.updateSwitchSystemPassword({ nodes: one, username: "admin" }),
      rms.updateSwitchSystemPassword({ nodes: nodes(first, first), username: "admin", password: "x" }),
      rms.applyFirmwareObject({ nodes: one }),
      rms.batchSetPowerState({ nodes: one }),
      rms.getJobStatus({ jobId: " " }),
    ];
    expect(await Promise.all(calls.map(codeOf))).toEqual(calls.map(() => status.INVALID_ARGUMENT));
    expect((await control.getStats()).rmsJobRecords).toBe(0);
  });
});

describe("locks", () => {
  test("a fabric job holds every switch, and power goes through regardless", async () => {
    const { rms, fabric, disable, state } = await startRack({ ...SLOW, secureMode: false });
    const { jobId } = await fabric(switches);
    const { response } = await disable(...switches);
    expect(response.stats.failedNodes).toBe(9);
    expect(response.nodeResults[8].errorMessage).toMatch(
      new RegExp(`^mutation scope .+ is occupied \\(owner_id ${jobId}\\)$`),
    );
    await expect(fabric(switches)).rejects.toMatchObject({
      code: status.FAILED_PRECONDITION,
      details: expect.stringContaining(`(job_id ${jobId})`),
    });
    await rms.batchSetPowerState({ nodes: nodes(first), operation: PowerOperation.FORCE_OFF });
    expect((await state(first)).powerOn).toBe(false);
  });

  test("the same switch under another id is admitted, and fails before it changes anything", async () => {
    const { rms, control, child, state } = await startRack(SLOW);
    const reset = (target) => rms.batchResetSwitchFactoryDefault({ nodes: nodes(target), allowSshFallback: true });
    await reset(first);
    expect(await child(reset(node(first, { nodeId: "alias" })))).toMatchObject({
      errorCode: JobError.UPDATE_IN_PROGRESS,
    });
    await control.advanceClock(HOUR);
    expect((await state(first)).nvosResets).toBe(1);
  });
});

describe("the job table", () => {
  test("children move with the clock and the parent follows them", async () => {
    const { control, certify, poll, rms } = await startRack({
      jobDurations: [{ kind: JobKind.CERTIFICATE, milliseconds: 10 * HOUR }],
    });
    const { response, jobs } = await certify(first, second);
    const seen = [];
    for (const hours of [0, 2, 8]) {
      await control.advanceClock(hours * HOUR);
      const { state } = await rms.getConfigureSwitchCertificateJobStatus({ jobId: jobs[0].jobId });
      seen.push([state, ...states(await poll(response.jobId))]);
    }
    expect(seen).toEqual([
      ["queued", RUNNING, QUEUED, QUEUED],
      ["running", RUNNING, RUNNING, RUNNING],
      ["completed", COMPLETED, COMPLETED, COMPLETED],
    ]);
    expect(await poll(jobs[1].jobId)).toMatchObject([{ parentJobId: response.jobId, nodeId: second.serial }]);
  });

  test("an expired job is not found, in the two ways", async () => {
    const { control, certify, poll, rms } = await startRack();
    const [{ jobId }] = (await certify(first)).jobs;
    await control.advanceClock(23 * HOUR);
    expect(states(await poll(jobId))).toEqual([COMPLETED]);
    await control.advanceClock(HOUR);
    expect(await codeOf(poll(jobId))).toBe(status.NOT_FOUND);
    const inBand = { status: FAILURE, state: "", message: `job ${jobId} not found` };
    expect(await rms.getConfigureSwitchCertificateJobStatus({ jobId })).toMatchObject(inBand);
    expect(await rms.getSwitchSystemImageJobStatus({ jobId })).toMatchObject(inBand);
    expect(await rms.getFirmwareJobStatus({ jobId })).toMatchObject({ status: FAILURE });
  });

  test("refused submissions fill the table too, and expiry empties it", async () => {
    const { control, disable } = await startRack({ ...SLOW, maxJobRecords: 5, jobExpiryMs: HOUR });
    await disable(first);
    await disable(first);
    const { response } = await disable(second, third);
    expect(response.nodeResults[0]).toMatchObject({
      nodeId: third.serial,
      errorMessage: expect.stringMatching(/^job tracker at capacity/),
    });
    expect((await control.getStats()).fullTableRefusals).toBe(1);
    await control.advanceClock(2 * HOUR);
    expect((await disable(third)).response.status).toBe(SUCCESS);
  });

  test("a restart drops jobs and locks but not switch state, and a running reset still lands", async () => {
    const { control, certify, disable, poll, rms, state } = await startRack();
    await certify(first);
    await control.configure(SLOW);
    const { response } = await disable(first);
    await rms.batchResetSwitchFactoryDefault({ nodes: nodes(second), allowSshFallback: true });
    await control.advanceClock(HOUR / 2);
    await control.injectFault({ kind: FaultKind.RMS_RESTART });
    expect(await codeOf(poll(response.jobId))).toBe(status.NOT_FOUND);
    expect((await certify(first)).response.status).toBe(SUCCESS);
    await control.advanceClock(HOUR * 0.75);
    expect((await state(first)).boundServices).toEqual(["nvue_api"]);
    expect((await state(second)).nvosResets).toBe(1);
  });
});

describe("faults", () => {
  test("one child fails, once, and the parent reports it", async () => {
    const { control, certify, disable, child, poll, rms, state } = await startRack();
    const fault = { bmcMac: second.bmcMac, jobKind: JobKind.CERTIFICATE, times: 1, message: "store is full" };
    await control.injectFault({ kind: FaultKind.JOB_FAILS, ...fault });
    expect((await child(disable(second))).executionState).toBe(COMPLETED);
    const [parent, good, bad] = await poll((await certify(first, second)).response.jobId);
    expect(states([parent, good, bad])).toEqual([FAILED, COMPLETED, FAILED]);
    expect(parent.errorCode).toBe(JobError.OTHER);
    expect(JSON.parse(parent.resultJson)).toEqual({
      completed: 1,
      failed: 1,
      missing: 0,
      total: 2,
      failed_jobs: [{ job_id: bad.jobId, node_id: second.serial, error: "store is full" }],
    });
    expect(await rms.getConfigureSwitchCertificateJobStatus(bad)).toMatchObject({ status: SUCCESS, state: "failed" });
    await certify(second);
    expect(await state(second)).toMatchObject({ certificateImports: 1, jobsSubmitted: { certificate: 2 } });
  });

  test("a stuck job runs until the fault is cleared", async () => {
    const { control, certify, poll } = await startRack();
    await control.injectFault({ kind: FaultKind.JOB_STUCK, times: 1 });
    const { jobId } = (await certify(first, second)).response;
    await control.advanceClock(HOUR);
    expect(states(await poll(jobId))).toEqual([RUNNING, RUNNING, COMPLETED]);
    await control.clearFaults();
    expect(states(await poll(jobId))).toEqual([COMPLETED, COMPLETED, COMPLETED]);
  });

  test("an unknown state value shows on the switch's job and its parent", async () => {
    const { control, certify, poll, rms } = await startRack();
    await control.injectFault({ kind: FaultKind.JOB_UNKNOWN_STATE, bmcMac: first.bmcMac, times: 2 });
    const { response, jobs } = await certify(first, second);
    expect(states(await poll(response.jobId))).toEqual([UNRECOGNIZED, UNRECOGNIZED, COMPLETED]);
    expect((await rms.getConfigureSwitchCertificateJobStatus(jobs[0])).state).toBe("paused");
    expect(states(await poll(jobs[0].jobId))).toEqual([COMPLETED]);
  });

  test.each([
    [FaultKind.REPLY_LOST, 1],
    [FaultKind.REQUEST_LOST, 0],
  ])("%s answers UNAVAILABLE with %i imports", async (kind, imports) => {
    const { control, certify, rms, state } = await startRack();
    await control.injectFault({ kind, bmcMac: first.bmcMac });
    expect(await codeOf(rms.batchGetPowerState({ nodes: nodes(first) }))).toBe(status.OK);
    expect(await codeOf(certify(second))).toBe(status.OK);
    expect(await codeOf(certify(first))).toBe(status.UNAVAILABLE);
    expect((await state(first)).certificateImports).toBe(imports);
  });

  test.each([
    [FaultKind.REPLY_HANGS, 1],
    [FaultKind.CALL_HANGS, 0],
  ])("%s holds the call with %i imports until it is cleared", async (kind, imports) => {
    const { control, certify, state } = await startRack();
    await control.injectFault({ kind, rpc: "configureswitchcertificate" });
    const call = certify(first);
    await expect.poll(async () => (await control.listFaults())[0].hits).toBe(1);
    expect((await state(first)).certificateImports).toBe(imports);
    expect(await Promise.race([call, "still waiting"])).toBe("still waiting");
    await control.clearFaults();
    await call;
    expect((await state(first)).certificateImports).toBe(1);
  });

  test("RMS down cuts calls and closes the port; its jobs are there when it is back", async () => {
    const { control, certify, poll, rms, state } = await startRack();
    const { jobId } = (await certify(first)).response;
    await control.injectFault({ kind: FaultKind.CALL_HANGS, times: 1 });
    const cut = codeOf(certify(second));
    await expect.poll(async () => (await control.listFaults())[0].hits).toBe(1);
    await control.injectFault({ kind: FaultKind.RMS_DOWN });
    expect(await cut).toBe(status.UNAVAILABLE);
    await expect.poll(() => rms.getVersion().catch((error) => error.message)).toContain("ECONNREFUSED");
    await control.clearFaults();
    await expect.poll(() => codeOf(poll(jobId))).toBe(status.OK);
    expect((await state(second)).jobsSubmitted.certificate).toBe(0);
  });
});
