import { randomUUID } from "node:crypto";
import { status } from "@grpc/grpc-js";
import {
  NVSwitchComponent,
  PowerAction,
  PowerControlRequest,
  QueueUpdatesRequest,
  RegisterNVSwitchesRequest,
  StatusCode,
  UpdateState,
} from "@signalbox/proto/nsm";
import { describe, expect, test } from "vitest";
import { BUNDLES, FaultKind, NsmStorage } from "../index.ts";
import { codeOf, first, HOUR, SLOW, second, startRack } from "../simulator.fixture.ts";

const { SUCCESS, INVALID_ARGUMENT, INTERNAL_ERROR } = StatusCode;
const { NVSWITCH_COMPONENT_BMC: BMC, NVSWITCH_COMPONENT_NVOS: NVOS } = NVSwitchComponent;
const bmcLogin = (spec) => ({ username: spec.bmcUsername, password: spec.bmcPassword });
const nvosLogin = (spec) => ({ username: spec.nvosUsername, password: spec.nvosPassword });

/** With the first switch registered as `uuid`. */
async function startNsm(settings) {
  const rack = await startRack(settings);
  const { nsm } = rack;
  const register = async (spec) => {
    const bmc = { macAddress: spec.bmcMac, ipAddress: spec.bmcIp, credentials: bmcLogin(spec) };
    const nvos = { macAddress: spec.nvosMac, ipAddress: spec.nvosIp, credentials: nvosLogin(spec) };
    const request = RegisterNVSwitchesRequest.create({ registrationRequests: [{ bmc, nvos }] });
    return (await nsm.registerNvSwitches(request)).responses[0];
  };
  const { uuid } = await register(first);
  const updates = async () => (await nsm.getUpdatesForSwitch({ switchUuid: uuid })).updates;
  return {
    ...rack,
    register,
    uuid,
    updates,
    steps: async () => (await updates()).map(({ state }) => state.replace("UPDATE_STATE_", "")),
    power: async (request) =>
      (await nsm.powerControl(PowerControlRequest.create({ uuids: [uuid], ...request }))).responses,
    queue: async (request) =>
      (await nsm.queueUpdates(QueueUpdatesRequest.create({ switchUuids: [uuid], bundleVersion: "2.0.0", ...request })))
        .results[0],
  };
}

describe("registration", () => {
  test("the UUID is stable, and credentials are replaced unchecked until the switch is touched", async () => {
    const { register, uuid, power, queue, updates } = await startNsm();
    const wrong = { ...first, bmcMac: first.bmcMac.replaceAll(":", "-"), bmcPassword: "wrong" };
    expect(await register(wrong)).toMatchObject({ uuid, isNew: false, status: SUCCESS });
    expect(await power({ action: PowerAction.ON })).toMatchObject([
      { uuid, status: INTERNAL_ERROR, error: expect.stringMatching(/^On failed/) },
    ]);
    await queue({ components: [BMC] });
    expect(await updates()).toMatchObject([
      { state: UpdateState.FAILED, errorMessage: expect.stringContaining("401") },
    ]);
    await register(first);
    expect(await power({ action: PowerAction.ON })).toMatchObject([{ status: SUCCESS }]);
  });

  test.each([{ bmcMac: "nope" }, { nvosIp: "switch-1" }, { nvosPassword: "" }])(
    "%j fails its entry",
    async (change) => {
      const { register } = await startNsm();
      expect(await register({ ...second, ...change })).toMatchObject({ uuid: "", status: INVALID_ARGUMENT });
    },
  );

  test("a listing has addresses but no versions, and skips unknown ids", async () => {
    const { nsm, uuid } = await startNsm();
    expect((await nsm.getNvSwitches({ uuids: [uuid, "junk", randomUUID()] })).nvswitches).toMatchObject([
      { uuid, bmc: { ipAddress: first.bmcIp, port: 443, firmwareVersion: "" }, nvos: { port: 22, version: "" } },
    ]);
  });

  test("in memory mode a restart forgets everything", async () => {
    const { control, register, uuid, queue, updates, power, state } = await startNsm(SLOW);
    await queue();
    await control.injectFault({ kind: FaultKind.NSM_RESTART });
    expect(await updates()).toEqual([]);
    expect((await power({ action: PowerAction.ON }))[0].error).toMatch(/^switch not found/);
    expect(await register(first)).toMatchObject({ isNew: true, uuid: expect.not.stringContaining(uuid) });
    await control.advanceClock(100 * HOUR);
    expect((await state(first)).flashes).toBe(0);
  });

  test("in persistent mode updates carry on through a restart, and addresses are unique", async () => {
    const { control, register, uuid, queue, steps } = await startNsm({ ...SLOW, nsmStorage: NsmStorage.PERSISTENT });
    await queue({ components: [BMC] });
    await control.injectFault({ kind: FaultKind.NSM_RESTART });
    await control.advanceClock(4 * HOUR);
    expect(await steps()).toEqual(["COMPLETED"]);
    const replacement = { ...second, bmcIp: first.bmcIp };
    expect((await register(replacement)).status).toBe(INTERNAL_ERROR);
    expect((await register({ ...first, bmcIp: "127.9.9.9" })).uuid).toBe(uuid);
    expect((await register(replacement)).status).toBe(SUCCESS);
  });
});

describe("power", () => {
  test("it passes during an update, reaches direct targets, and shows on the BMC", async () => {
    const { queue, power, bmc, state } = await startNsm(SLOW);
    await queue();
    const targets = [{ bmcIp: second.bmcIp, bmcCredentials: bmcLogin(second) }, { bmcIp: "bmc-3" }];
    expect(await power({ action: PowerAction.FORCE_OFF, targets })).toMatchObject([
      { status: SUCCESS },
      { status: SUCCESS, uuid: "", bmcIp: second.bmcIp },
      { status: INVALID_ARGUMENT },
    ]);
    expect((await bmc(second, "Systems/System_0")).body.PowerState).toBe("Off");
    await power({ action: PowerAction.POWER_CYCLE });
    expect(await state(first)).toMatchObject({ powerOn: true, restarts: 1 });
  });

  test("an unknown action is one entry with no uuid", async () => {
    const { power } = await startNsm();
    expect(await power({})).toMatchObject([{ uuid: "", status: INVALID_ARGUMENT }]);
  });
});

describe("the firmware queue", () => {
  test("a chain takes one step per tick, and its switch is busy meanwhile", async () => {
    const { control, nsm, uuid, queue, steps, state } = await startNsm(SLOW);
    const [head, tail] = (await queue({ components: [BMC, NVOS] })).updates;
    expect(tail).toMatchObject({ sequenceOrder: 2, predecessorId: head.id, bundleUpdateId: head.bundleUpdateId });
    const error = `update already in progress for switch ${uuid}: ${head.id}`;
    expect(await queue()).toMatchObject({ status: INTERNAL_ERROR, error });
    await expect(nsm.queueUpdate({ switchUuid: uuid, bundleVersion: "2.0.0", components: [] })).rejects.toMatchObject({
      code: status.INVALID_ARGUMENT,
      details: error,
    });

    const seen = [];
    for (let tick = 0; tick <= 12; tick++, await control.advanceClock(HOUR)) seen.push((await steps()).join(" "));
    expect(seen).toEqual([
      ...["QUEUED", "UPLOAD", "POLL_COMPLETION", "VERIFY", "COMPLETED"].map((step) => `${step} QUEUED`),
      ...["POWER_CYCLE", "WAIT_REACHABLE", "COPY", "UPLOAD", "INSTALL", "VERIFY", "CLEANUP", "COMPLETED"].map(
        (step) => `COMPLETED ${step}`,
      ),
    ]);
    expect(await state(first)).toMatchObject({ flashesByComponent: { bmc: 1, nvos: 1 }, restarts: 1 });
  });

  test("a repeat flashes again", async () => {
    const { queue, state } = await startNsm();
    await queue();
    await queue();
    expect(await state(first)).toMatchObject({
      versions: BUNDLES.get("2.0.0"),
      flashes: 8,
      jobsSubmitted: { nsmUpdate: 2 },
    });
  });

  test("a failure cancels its successors, and the old chain stays next to a newer single record", async () => {
    const { control, queue, updates, steps } = await startNsm();
    await control.injectFault({ kind: FaultKind.JOB_FAILS, times: 1, message: "script exited 1" });
    await queue({ bundleVersion: "1.0.0" });
    await queue({ components: [BMC] });
    expect(await steps()).toEqual(["FAILED", "CANCELLED", "CANCELLED", "CANCELLED", "COMPLETED"]);
    const all = await updates();
    expect([all[0].errorMessage, all[4].bundleUpdateId]).toEqual(["script exited 1", ""]);
  });

  test("cancelling takes the successors too, and works once", async () => {
    const { nsm, queue, steps } = await startNsm(SLOW);
    const updateId = (await queue()).updates[2].id;
    expect((await nsm.cancelUpdate({ updateId })).success).toBe(true);
    expect((await nsm.cancelUpdate({ updateId })).success).toBe(false);
    expect(await steps()).toEqual(["QUEUED", "QUEUED", "CANCELLED", "CANCELLED"]);
  });

  test("a target is registered on the way", async () => {
    const { nsm, queue, register } = await startNsm();
    const target = { ...second, bmcCredentials: bmcLogin(second), nvosCredentials: nvosLogin(second) };
    const { switchUuid } = await queue({ switchUuids: [], targets: [target] });
    expect((await register(second)).uuid).toBe(switchUuid);
    expect((await nsm.getAllUpdates({})).updates).toHaveLength(4);
  });

  test("refusals have NSM's codes and texts", async () => {
    const { nsm, queue } = await startNsm();
    expect((await queue({ bundleVersion: "9" })).error).toContain("invalid bundle version");
    expect((await queue({ switchUuids: ["junk"] })).error).toContain("invalid switch UUID");
    expect((await queue({ switchUuids: [randomUUID()] })).error).toContain("switch not found");
    expect(await codeOf(queue({ switchUuids: [] }))).toBe(status.INVALID_ARGUMENT);
    expect(await codeOf(queue({ targets: [{}] }))).toBe(status.INVALID_ARGUMENT);
    expect(await codeOf(queue({ components: ["UNRECOGNIZED"] }))).toBe(status.INVALID_ARGUMENT);
    expect(await codeOf(nsm.getUpdate({ updateId: "junk" }))).toBe(status.INVALID_ARGUMENT);
    expect(await codeOf(nsm.getUpdate({ updateId: randomUUID() }))).toBe(status.NOT_FOUND);
  });
});

describe("faults", () => {
  test("with no firmware manager only registration and power work", async () => {
    const { control, nsm, queue, power } = await startNsm();
    await control.injectFault({ kind: FaultKind.NSM_NO_FIRMWARE_MANAGER });
    const refusal = { code: status.UNAVAILABLE, details: "firmware manager not initialized" };
    await expect(nsm.listBundles({})).rejects.toMatchObject(refusal);
    await expect(queue()).rejects.toMatchObject(refusal);
    expect(await power({ action: PowerAction.ON })).toMatchObject([{ status: SUCCESS }]);
  });

  test("a lost reply can be settled by reading the switch's records", async () => {
    const { control, queue, steps } = await startNsm();
    await control.injectFault({ kind: FaultKind.REPLY_LOST, bmcMac: first.bmcMac });
    expect(await codeOf(queue({ components: [BMC] }))).toBe(status.UNAVAILABLE);
    expect(await steps()).toEqual(["COMPLETED"]);
  });

  test("the saved part of a half-saved chain runs", async () => {
    const { control, queue, state } = await startNsm();
    await control.injectFault({ kind: FaultKind.NSM_HALF_SAVED_CHAIN });
    expect(await queue()).toMatchObject({ status: INTERNAL_ERROR, updates: [] });
    expect((await state(first)).flashesByComponent).toEqual({ bmc: 1 });
  });

  test("a record can complete with the wrong version", async () => {
    const { control, nsm, queue } = await startNsm();
    await control.injectFault({ kind: FaultKind.NSM_WRONG_VERSION });
    const [{ id }] = (await queue({ components: [BMC] })).updates;
    expect((await nsm.getUpdate({ updateId: id })).update).toMatchObject({
      state: UpdateState.COMPLETED,
      versionTo: "88.0002.2010",
      versionActual: "88.0002.1950",
    });
  });

  test("a record can be held, and can report an unknown state", async () => {
    const { control, queue, steps } = await startNsm();
    await control.injectFault({ kind: FaultKind.JOB_STUCK });
    await control.injectFault({ kind: FaultKind.JOB_UNKNOWN_STATE, times: 1 });
    await queue({ components: [BMC] });
    expect([await steps(), await steps()]).toEqual([["UNRECOGNIZED"], ["POLL_COMPLETION"]]);
    await control.clearFaults();
    expect(await steps()).toEqual(["COMPLETED"]);
  });

  test("NSM goes down and comes back", async () => {
    const { control, nsm } = await startNsm();
    await control.injectFault({ kind: FaultKind.NSM_DOWN });
    expect(await codeOf(nsm.listBundles({}))).toBe(status.UNAVAILABLE);
    await control.clearFaults();
    await expect.poll(() => codeOf(nsm.listBundles({}))).toBe(status.OK);
  });
});
