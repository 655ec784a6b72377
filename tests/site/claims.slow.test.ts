// The gate and claims, tried where two kinds of work meet on one switch.
import { status } from "@grpc/grpc-js";
import {
  MaintenanceAction as Action,
  RackWork,
  StartRolloutRequest,
  OperationState as State,
} from "@signalbox/proto/api";
import { FirmwareUpdateState, NvSwitchComponent } from "@signalbox/proto/forge";
import { FaultKind, JobKind } from "@signalbox/simulator";
import { describe, expect, test } from "vitest";
import { eventually } from "../site.fixture.ts";
import { componentCalls } from "./components.fixture.ts";
import { refusal } from "./operator.fixture.ts";
import { FIRMWARE, has, manifestOf, NVOS, operateRacks } from "./racks.fixture.ts";

const site = await operateRacks();
const { api, sim, ask, device, devices, until, untilRack, untilAtRest, ingestedRack, start, succeeds, fails, rows } =
  site;
const components = componentCalls(api);
const manifest = manifestOf("3");

/** Starts a direct update, and gives its operation. */
async function update(one, ...wanted: NvSwitchComponent[]) {
  await components.update([one], manifest, { components: wanted });
  return (await site.operationsOf(one.id))[0];
}
const abandon = async ({ id }) => (await api.operations.abandonOperation({ id, reason: "RMS is stuck" })).operation;
const restart = (one, options = {}) => ask(one, Action.RESTART, options);
const loseReply = ({ mac }, jobKind: JobKind) =>
  sim.injectFault({ kind: FaultKind.REPLY_LOST, bmcMac: mac, jobKind, times: 1 });
const results = (...statuses: string[]) => ({ switches: statuses.map((word) => ({ progress: [{ status: word }] })) });
const inSlotOrder = async (rack) =>
  (await site.showRack(rack)).switches.map(({ id }) => rack.switches.find((one) => one.id === id));

const forceDelete = ({ id }) => api.forge.adminForceDeleteSwitch({ switchId: { id }, deleteInterfaces: false });
/** Stands in for the pause before a removed switch is looked for. */
async function rediscover(one) {
  await rows("update site.explorations set due_at = now(), not_before = now() where bmc_mac = $1", one.mac);
  await until(one, { state: has("Configuring") });
}
const releaseJobs = ({ mac }) => sim.clearFaults({ kind: FaultKind.JOB_STUCK, bmcMac: mac });

async function expectStoredPassword(one) {
  const { nvosPassword, spec } = await device(one);
  expect(nvosPassword).toBe(spec.nvosPassword);
}

describe.concurrent("a direct update", () => {
  test("X30 X31 keeps its switch from its first step to its last, on every route, and a rollout waits for it", async () => {
    const rack = await ingestedRack();
    const [one] = rack.switches;
    await site.holdJobs(one, JobKind.IMAGE);
    const operation = await update(one, NvSwitchComponent.NVOS);
    const claimed = { code: "claimed", blocker: { operationId: operation.id, person: "tester" } };
    for (const options of [{}, { dryRun: true }, { direct: true }, { direct: true, dryRun: true }])
      expect(await restart(one, options)).toMatchObject(claimed);
    const wipe = await api.switches.decommissionSwitches({ filter: site.filter(one), dryRun: false });
    expect(wipe.results).toMatchObject([claimed]);
    for (const dryRun of [true, false]) {
      await expect(start(rack, { manifest }, { dryRun })).rejects.toMatchObject(
        refusal(status.FAILED_PRECONDITION, operation.id),
      );
    }

    const work = RackWork.create({ activities: [FIRMWARE], manifest: manifestOf("4") });
    const { rollout } = await api.rollouts.startRollout(
      StartRolloutRequest.create({ filter: { rackIds: [rack.id] }, work }),
    );
    const showRollout = async () => (await api.rollouts.getRollout({ id: rollout.id })).rollout;
    await eventually(showRollout, { racks: [{ state: "waiting", message: has(operation.id) }] });
    expect(await site.show(one)).toMatchObject({ state: "Ready", usable: false });

    await site.cure(one);
    await succeeds(operation);
    await eventually(showRollout, { racks: [{ state: "succeeded" }] });
    expect(await device(one)).toMatchObject({
      restarts: 0,
      versions: { nvos: "3", bmc: "4" },
      jobsSubmitted: { password: 1 },
    });
    await expectStoredPassword(one);
  });

  test("X32 whose flash has lost its reply keeps the switch until the deadline, and only then sets the password", async () => {
    const [one] = (await ingestedRack()).switches;
    await site.holdJobs(one, JobKind.IMAGE);
    await loseReply(one, JobKind.IMAGE);
    await expect(update(one, NvSwitchComponent.NVOS)).rejects.toThrow("the outcome is unknown");
    const [operation] = await site.operationsOf(one.id);
    expect(operation).toMatchObject({ state: State.RUNNING, needsOperator: true, message: has("operation abandon") });
    expect((await components.status(one)).state).toBe(FirmwareUpdateState.FW_STATE_IN_PROGRESS);
    expect((await restart(one)).refusal).toContain("with an image call whose outcome is unknown");
    const unknown = { code: "outcomeUnknown", nextAction: { kind: "abandon-operation", operationId: operation.id } };
    for (const direct of [true, false]) expect(await restart(one, { direct })).toMatchObject(unknown);
    expect(await device(one)).toMatchObject({ restarts: 0, jobsSubmitted: { image: 1, password: 0 } });

    await site.cure(one);
    await eventually(() => device(one), { versions: { nvos: "3" } });
    await site.outlastFlash(one);
    await eventually(() => site.operation(operation), { state: State.FAILED, code: "outcomeUnknown" });
    await expectStoredPassword(one);
    await succeeds((await restart(one)).operation);
    expect(await device(one)).toMatchObject({ restarts: 1, jobsSubmitted: { image: 1 } });
  });

  test("X32 of an undiscovered switch says that it needs an operator when its flash has lost its reply", async () => {
    const one = await site.undiscoveredSwitch();
    await loseReply(one, JobKind.IMAGE);
    await expect(components.update(one.mac, manifest)).rejects.toThrow("the outcome is unknown");
    const [operation] = await site.operationsOf(one.mac);
    expect(operation).toMatchObject({ needsOperator: true, nextAction: { kind: "abandon-operation" } });
  });

  test("X32 whose job never ends is abandoned, which is audited, fails it and frees the switch", async () => {
    const [one] = (await ingestedRack()).switches;
    await sim.injectFault({ kind: FaultKind.JOB_UNKNOWN_STATE, bmcMac: one.mac, jobKind: JobKind.FIRMWARE });
    const operation = await update(one, NvSwitchComponent.BMC);
    await expect(api.operations.abandonOperation({ id: operation.id, reason: " " })).rejects.toMatchObject(
      refusal(status.INVALID_ARGUMENT, "reason"),
    );
    expect(await abandon(operation)).toMatchObject({
      state: State.FAILED,
      code: "abandoned",
      message: "abandoned by tester: RMS is stuck",
    });
    await succeeds((await restart(one, { direct: true })).operation);
    await expect(abandon(operation)).rejects.toMatchObject(refusal(status.FAILED_PRECONDITION, "holds no switch"));
    expect(await device(one)).toMatchObject({ restarts: 1, jobsSubmitted: { firmware: 1, image: 0 } });
    const audited = await rows(
      "select to_jsonb(entry)::text as text from audit.entries as entry where method like '%AbandonOperation'",
    );
    expect(audited.map(({ text }) => text)).toContainEqual(
      expect.stringMatching(`${operation.id}.*RMS is stuck|RMS is stuck.*${operation.id}`),
    );
  });

  test("X31 that is abandoned after its image still gets the password job, and a resume sends one that failed again", async () => {
    const [one] = (await ingestedRack()).switches;
    await sim.injectFault({ kind: FaultKind.JOB_UNKNOWN_STATE, bmcMac: one.mac, jobKind: JobKind.IMAGE });
    await site.failJob(one, JobKind.PASSWORD);
    const operation = await update(one, NvSwitchComponent.NVOS);
    await eventually(() => device(one), { versions: { nvos: "3" } });
    await abandon(operation);
    const [password] = await site.operationsOf(one.id);
    expect([password.kind, await fails(password)]).toEqual(["password", has("the switch said no")]);
    await until(one, {
      usable: false,
      attention: "password_owed",
      explanation: { code: "passwordOwed", nextAction: { kind: "resume" } },
    });
    expect(await ask(one, Action.CERTIFICATE)).toMatchObject({ code: "passwordOwed" });

    // An update without an image sets no password, so the resume must not be left to it.
    await site.holdJobs(one, JobKind.FIRMWARE);
    await update(one, NvSwitchComponent.BMC);
    const resumed = await site.resume(one);
    expect(resumed).toMatchObject({ joined: false, operation: { kind: "password" } });
    expect(await site.show(one)).toMatchObject({
      attention: undefined,
      explanation: { needsOperator: false, nextAction: { kind: "wait", operationId: resumed.operation.id } },
    });
    await releaseJobs(one);
    await succeeds(resumed.operation);
    expect(await site.show(one)).toMatchObject({ usable: true });
    await expectStoredPassword(one);
  });

  test("X31 that is abandoned between its image and its password job still gets that job", async () => {
    const [one] = (await ingestedRack()).switches;
    await site.holdJobs(one, JobKind.IMAGE);
    const operation = await update(one, NvSwitchComponent.NVOS);
    await site.pause(one);
    await releaseJobs(one);
    await eventually(() => site.operation(operation), { message: has("paused") });
    await abandon(operation);
    const wipe = await api.switches.decommissionSwitches({ filter: site.filter(one), dryRun: true });
    expect(wipe.results).toMatchObject([{ code: "passwordOwed" }]);
    await site.unpause(one);
    const [password] = await site.operationsOf(one.id);
    expect(password.kind).toBe("password");
    await succeeds(password);
    await expectStoredPassword(one);
  });

  test("X31 leaves the password owed by a switch that was discovered after the image was sent", async () => {
    const one = await site.readySwitch();
    await site.holdJobs(one, JobKind.IMAGE);
    await site.failJob(one, JobKind.PASSWORD);
    await eventually(async () => (await restart(one, { direct: true, dryRun: true })).refusal, "");
    const operation = await update(one, NvSwitchComponent.NVOS);
    await forceDelete(one);
    await rediscover(one);
    await releaseJobs(one);
    await fails(operation);
    expect(await site.show(one)).toMatchObject({
      attention: "password_owed",
      explanation: { code: "passwordOwed", nextAction: { kind: "resume" } },
    });
    await succeeds((await site.resume(one)).operation);
    await expectStoredPassword(one);
  });
});

describe.concurrent("a rack's cycle", () => {
  test("X31 that is terminated while its images run still sets every password, and each switch's result is its own", async () => {
    const rack = await ingestedRack();
    const [quick, stuck, broken] = await inSlotOrder(rack);
    for (const one of rack.switches) await site.holdJobs(one, JobKind.IMAGE);
    const operation = await start(rack, { activities: [NVOS], manifest });
    await untilRack(rack, "Maintenance/NVOSUpdate/WaitForComplete");
    await api.racks.terminateRack({ rackId: rack.id });
    await fails(operation);
    for (const one of rack.switches)
      await until(one, { state: "Ready", usable: false, attention: undefined, explanation: { code: "passwordOwed" } });
    expect(await site.showRack(rack)).toMatchObject(results("running", "running", "running"));

    await site.cure(quick);
    await site.failJob(broken, JobKind.PASSWORD);
    await releaseJobs(broken);
    await untilRack(rack, results("completed", "running", "failed"));
    const { FW_STATE_COMPLETED, FW_STATE_IN_PROGRESS, FW_STATE_FAILED } = FirmwareUpdateState;
    const statuses = await Promise.all([quick, stuck, broken].map(components.status));
    expect(statuses.map(({ state }) => state)).toEqual([FW_STATE_COMPLETED, FW_STATE_IN_PROGRESS, FW_STATE_FAILED]);
    expect((await site.showRack(rack)).switches.map(({ usable }) => usable)).toEqual([true, false, false]);
    expect(await restart(stuck)).toMatchObject({ code: "claimed" });

    await site.cure(stuck);
    await succeeds((await site.resume(broken)).operation);
    await untilAtRest(rack, "Error");
    // A switch is usable once it has its password, and stays claimed until its version has been checked.
    await succeeds((await site.operationsOf(stuck.id))[0]);
    await Promise.all(rack.switches.map(expectStoredPassword));
    await succeeds(await start(rack, { activities: [NVOS], manifest: manifestOf("4") }));
  });

  test("X31 that is terminated sets the password of a switch that was removed, whether or not it is back", async () => {
    const rack = await ingestedRack();
    const [gone, back] = rack.switches;
    for (const one of [gone, back]) await site.holdJobs(one, JobKind.IMAGE);
    const operation = await start(rack, { activities: [NVOS], manifest });
    await untilRack(rack, "Maintenance/NVOSUpdate/WaitForComplete");
    await sim.injectFault({ kind: FaultKind.BMC_SERIAL_NA, bmcMac: gone.mac });
    for (const one of [gone, back]) await forceDelete(one);
    await rediscover(back);
    await api.racks.terminateRack({ rackId: rack.id });
    await fails(operation);
    for (const one of [gone, back]) {
      const [successor] = await site.operationsOf(one.id);
      expect(successor).toMatchObject({ kind: "firmware", state: State.RUNNING });
      await releaseJobs(one);
      await succeeds(successor);
      await expectStoredPassword(one);
    }
  });

  test("X31 does not send a failed password job again, so a resume while it runs gets a job of its own", async () => {
    const rack = await ingestedRack();
    const [broken, slow] = rack.switches;
    await site.failJob(broken, JobKind.PASSWORD);
    await site.holdJobs(slow, JobKind.IMAGE);
    await start(rack, { activities: [NVOS], manifest });
    await until(broken, "Error");
    const resumed = await site.resume(broken);
    expect(resumed).toMatchObject({ joined: false, operation: { kind: "password" } });
    await releaseJobs(slow);
    await succeeds(resumed.operation);
    await expectStoredPassword(broken);
  });

  test("X31 that passes its deadline names the one switch that is stuck, whose password still follows", async () => {
    const rack = await ingestedRack();
    const [, stuck] = await inSlotOrder(rack);
    await site.holdJobs(stuck, JobKind.IMAGE);
    const operation = await start(rack, { activities: [NVOS], manifest });
    await untilRack(rack, results("completed", "running", "completed"));
    await site.outlastDeadline(rack);
    expect(await fails(operation)).toContain(`has not ended on 1/3 switches: ${stuck.name}`);
    await site.cure(stuck);
    await untilRack(rack, results("completed", "completed", "completed"));
    await untilAtRest(rack, "Error");
    await expectStoredPassword(stuck);
  });

  test("X32 whose flash has lost its reply fails, and keeps every switch until the cycle is abandoned", async () => {
    const rack = await ingestedRack();
    const [one] = rack.switches;
    await loseReply(one, JobKind.FIRMWARE);
    const operation = await start(rack, { activities: [FIRMWARE], manifest });
    await fails(operation);
    for (const each of rack.switches)
      expect(await restart(each, { direct: true })).toMatchObject({ code: "outcomeUnknown" });
    await untilRack(rack, results("unknown", "unknown", "unknown"));
    await abandon(operation);
    await eventually(() => device(one), { versions: { bmc: "3" } });
    await succeeds((await restart(one)).operation);
    expect((await devices(rack)).map(({ jobsSubmitted }) => jobsSubmitted.firmware)).toEqual([1, 1, 1]);
  });

  test("X32 is abandoned while its job runs, and a restart that waited behind it then goes out", async () => {
    const rack = await ingestedRack();
    const [one] = rack.switches;
    await sim.injectFault({ kind: FaultKind.JOB_UNKNOWN_STATE, bmcMac: one.mac, jobKind: JobKind.FIRMWARE });
    const operation = await start(rack, { activities: [FIRMWARE], manifest });
    await untilRack(rack, { explanation: { summary: has("1/3 switches") } });
    await eventually(() => device(one), { versions: { bmc: "3" } });
    const waiting = (await restart(one)).operation;
    await expect(abandon(waiting)).rejects.toMatchObject(refusal(status.FAILED_PRECONDITION, "cancel it"));
    expect(await abandon(operation)).toMatchObject({ state: State.FAILED, code: "abandoned" });
    await succeeds(waiting);
    await untilRack(rack, { state: "Error", cycle: { open: false } });
  });
});

describe.concurrent("a switch's own job that never ends", () => {
  test("X32 is abandoned in bring-up, as explain advises, and a resume then finishes", async () => {
    const one = await site.newSwitch((fresh) => site.holdJobs(fresh, JobKind.CERTIFICATE));
    await until(one, "Configuring/ConfigureCertificate/WaitForComplete");
    await site.outlastSla(one);
    await until(one, { explanation: { nextAction: { kind: "abandon-operation" } } });
    const { operationId } = (await site.show(one)).explanation.nextAction;
    expect(await abandon({ id: operationId })).toMatchObject({
      kind: "bring-up",
      switchId: one.id,
      state: State.FAILED,
    });
    await until(one, { state: "Error", explanation: { summary: has("abandoned by tester") } });
    await site.cure(one);
    await succeeds((await site.resume(one)).operation);
  });

  test("X32 outlives the removal of its switch, and is still abandoned through its operation", async () => {
    const one = await site.readySwitch();
    await eventually(async () => (await ask(one, Action.CERTIFICATE, { direct: true, dryRun: true })).refusal, "");
    await sim.injectFault({ kind: FaultKind.JOB_UNKNOWN_STATE, bmcMac: one.mac, jobKind: JobKind.CERTIFICATE });
    const { operation } = await ask(one, Action.CERTIFICATE);
    await until(one, "Maintenance/ReconfigureCertificate/WaitForComplete");
    await forceDelete(one);
    await fails(operation);
    const claims = () => rows("select holder_id from site.claims where bmc_mac = $1", one.mac);
    expect(await claims()).toEqual([{ holder_id: operation.id }]);
    await abandon(operation);
    expect(await claims()).toEqual([{ holder_id: null }]);
  });
});

test("a job's end is stored, and its batch goes on, when the logins that its reason might quote cannot be read", async () => {
  const [failing, sound] = (await ingestedRack()).switches;
  await site.failJob(failing, JobKind.FIRMWARE);
  for (const one of [failing, sound]) await site.holdJobs(one, JobKind.FIRMWARE);
  await components.update([failing, sound], manifest, { components: [NvSwitchComponent.BMC] });
  await site.stopService("credential-vault");
  const newest = async ({ id }) => (await site.operationsOf(id))[0];
  try {
    for (const one of [failing, sound]) await releaseJobs(one);
    expect(await fails(await newest(failing))).toContain("its reason is withheld");
    // F: the vault's absence must not let an update go unverified.
    await eventually(() => newest(sound), {
      endedAt: undefined,
      message: expect.stringContaining("checking its versions"),
    });
  } finally {
    await site.startService("credential-vault");
  }
  await succeeds(await newest(sound));
  expect((await newest(sound)).update.groups).toMatchObject([{ result: "verified" }]);
});

test("F: a stop waits for a direct call whose caller has gone, and records its answer", async () => {
  const [one] = (await ingestedRack()).switches;
  await sim.injectFault({ kind: FaultKind.REPLY_HANGS, bmcMac: one.mac });
  const request = { filter: site.filter(one), action: Action.RESTART, direct: true, dryRun: false };
  const asked = api.switches.requestMaintenance(request, { deadline: Date.now() + 1_000 }).catch(() => "gone");
  await eventually(() => device(one), { restarts: 1 });
  await asked;
  const [operation] = await site.operationsOf(one.id);
  const restarting = site.restartService("component-manager");
  await site.cure(one);
  await restarting;
  await succeeds(operation);
});

test("X30 a rack's pause stops a flash that is waiting for its turn, and an abandonment stops a direct call", async () => {
  const [rack, other] = await Promise.all([ingestedRack(), ingestedRack()]);
  const [hung] = other.switches;
  await site.restartService("component-manager", { switch_state_controller: { controller: { max_concurrency: 1 } } });
  await using _ = { [Symbol.asyncDispose]: () => site.restartService("component-manager") };
  await sim.injectFault({ kind: FaultKind.REPLY_HANGS, bmcMac: hung.mac });
  await eventually(() => restart(hung), { refusal: "" });
  await eventually(() => device(hung), { restarts: 1 });
  const operation = await start(rack, { activities: [FIRMWARE], manifest });
  await untilRack(rack, { explanation: { summary: has("the firmware call is on its way") } });
  expect((await api.racks.pauseRack({ rackId: rack.id, reason: "a job starts" })).inFlight).toEqual([]);

  const queued = other.switches[2];
  const asked = restart(queued, { direct: true });
  await eventually(() => site.operationsOf(queued.id), [{ state: State.RUNNING }]);
  const abandoned = await abandon((await site.operationsOf(queued.id))[0]);

  await site.cure(hung);
  expect(await asked).toMatchObject({ code: "tooLate" });
  expect(await site.operation(abandoned)).toMatchObject({ code: "abandoned" });
  expect(await device(queued)).toMatchObject({ restarts: 0 });
  // Calls take their turns in order, so the flash has had its own once a later call is through.
  await succeeds((await ask(other.switches[1], Action.POWER_ON, { direct: true })).operation);
  expect((await devices(rack)).map(({ jobsSubmitted }) => jobsSubmitted.firmware)).toEqual([0, 0, 0]);
  await api.racks.unpauseRack({ rackId: rack.id });
  await succeeds(operation);
});
