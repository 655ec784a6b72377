// NICo's component methods, on a site that routes them through the controller and on a replica that does not.
import { status } from "@grpc/grpc-js";
import { vaultClient } from "@signalbox/bus";
import { connect } from "@signalbox/client";
import { deriveSwitchId } from "@signalbox/model";
import { MaintenanceAction as Action, OperationState } from "@signalbox/proto/api";
import { SystemPowerControl as Power } from "@signalbox/proto/common";
import {
  AdminForceDeleteSwitchRequest,
  ComponentManagerStatusCode as Code,
  NvSwitchComponent as Component,
  FirmwareUpdateState as Firmware,
} from "@signalbox/proto/forge";
import { PowerState } from "@signalbox/proto/site-explorer";
import { BUNDLES, FaultKind, firmwareManifest, JobKind } from "@signalbox/simulator";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { eventually } from "../site.fixture.ts";
import { byId, byMac, componentCalls } from "./components.fixture.ts";
import { operateSite, refusal } from "./operator.fixture.ts";

const site = await operateSite();
const { sim, device, readySwitch } = site;
const routed = componentCalls(site.api);
const startUnrouted = () =>
  site.startReplica("component-manager", { component_manager: { nv_switch_use_state_controller: false } });
const unroutedApi = connect({ address: (await startUnrouted()).addresses.api });
afterAll(unroutedApi.close);
const unrouted = componentCalls(unroutedApi);

const NOBODY = { id: deriveSwitchId("NO-SUCH-TRAY", "NVIDIA") };
const BYPASS = { bypassStateController: true };
const NEWER = BUNDLES.get("2.0.0");
const manifest = (Id: string, versions = NEWER) =>
  JSON.stringify({ Id, ...JSON.parse(firmwareManifest(Id, versions)) });
const accepted = { status: Code.SUCCESS, error: "" };
const failed = (code: Code, text: string | RegExp) => ({ status: code, error: expect.stringMatching(text) });
const newest = async ({ mac }: { mac: string }) => (await site.operationsOf(mac))[0];
const keptSecrets = async (one) =>
  vaultClient(site.servers.bus).list(`signalbox/operations/${(await newest(one)).id}/`, "", 10);

describe.concurrent("power", () => {
  test("S32: a routed call is an operation in NICo's stored form; overrides are ignored, and a second one is not swapped in", async () => {
    const one = await readySwitch();
    await site.pause(one);
    expect(
      await routed.power(byId(one, NOBODY, one), Power.GRACEFUL_RESTART, { credentialOverrides: {} }),
    ).toMatchObject([
      { componentId: NOBODY.id, ...failed(Code.INTERNAL_ERROR, "there is no switch") },
      { componentId: one.id, ...accepted },
    ]);
    expect(await routed.power(byId(one), Power.FORCE_OFF)).toMatchObject([failed(Code.INVALID_ARGUMENT, "still open")]);
    expect(await routed.power(byId(one), Power.AC_POWERCYCLE)).toMatchObject([failed(Code.INTERNAL_ERROR, "bypass")]);

    await site.unpause(one);
    await site.succeeds(await newest(one));
    const { entries } = await site.api.switches.getSwitchHistory({ switch: one.id });
    expect(JSON.parse(entries.at(-2)?.stateJson ?? "")).toMatchObject({
      state: "maintenance",
      operation: { operation: "reset", graceful: true },
      request: { initiator: "component-manager" },
    });
    expect(await device(one)).toMatchObject({ restarts: 1, powerOn: true });
  });

  test("X13: all six actions go straight to the backend when routing is off, and change no state", async () => {
    const one = await readySwitch();
    const before = await site.history(one);
    for (const [action, lastResetType] of [
      [Power.GRACEFUL_RESTART, "GracefulRestart"],
      [Power.FORCE_RESTART, "ForceRestart"],
      [Power.AC_POWERCYCLE, "PowerCycle"],
      [Power.GRACEFUL_SHUTDOWN, "GracefulShutdown"],
      [Power.ON, "On"],
      [Power.FORCE_OFF, "ForceOff"],
    ] as const) {
      expect(await unrouted.power(byId(one), action)).toMatchObject([accepted]);
      expect(await device(one)).toMatchObject({ lastResetType });
    }
    expect(await site.history(one)).toEqual(before);
    expect(await newest(one)).toMatchObject({ kind: "power-off", direct: true, requester: "anonymous" });
    await eventually(() => routed.inventory(byId(one)), [{ report: { systems: [{ powerState: PowerState.Off }] } }]);
  });

  test("by MAC, a known switch is routed, an undiscovered one is direct, and each other name gets its own code", async () => {
    const [known, hidden, unaddressed] = await Promise.all([
      readySwitch(),
      site.undiscoveredSwitch(),
      site.newSwitch(({ entry }) => delete entry.bmc_ip_address),
    ]);
    const macs = [
      known.mac.toLowerCase().replaceAll(":", "-"),
      hidden.mac,
      unaddressed.mac,
      "02:00:00:0F:0F:0F",
      "nonsense",
    ];
    const results = await routed.power(byMac(...macs), Power.FORCE_RESTART);
    expect(Object.fromEntries(results.map((result) => [result.macAddress, result]))).toMatchObject({
      [known.mac]: { componentId: known.id, ...accepted },
      [hidden.mac]: { componentId: undefined, ...accepted },
      [unaddressed.mac]: failed(Code.NOT_FOUND, "its BMC has no address"),
      "02:00:00:0F:0F:0F": failed(Code.NOT_FOUND, "no expected switch"),
      nonsense: failed(Code.INVALID_ARGUMENT, "not a MAC"),
    });
    expect(await newest(known)).toMatchObject({ direct: false });
    expect((await device(hidden)).restarts).toBe(1);

    const early = await newest(hidden);
    expect(early).toMatchObject({ switchId: hidden.mac, direct: true, state: OperationState.SUCCEEDED });
    await site.cure(hidden);
    await site.until(hidden, "Ready");
    expect(await site.operationsOf(hidden.id)).toEqual([early]);
  });

  test("an override goes before the vault's login, for that call alone", async () => {
    const one = await readySwitch();
    const password = "changed-at-the-rack";
    await sim.changeSwitch({ bmcMac: one.mac, bmcPassword: password });
    const credentialOverrides = { bmc: { username: "root", password }, nvos: { username: "", password: "" } };
    expect(await routed.power(byId(one), Power.FORCE_RESTART, { ...BYPASS, credentialOverrides })).toMatchObject([
      accepted,
    ]);
    expect(await routed.power(byId(one), Power.FORCE_RESTART, BYPASS)).toMatchObject([{ status: Code.INTERNAL_ERROR }]);
    expect((await device(one)).restarts).toBe(1);
  });
});

describe.concurrent("certificates", () => {
  test("domain_name is dropped when routed, and forwarded with every service when direct", async () => {
    const one = await readySwitch();
    expect(await routed.certificate([one], { domainName: "site-b" })).toMatchObject([accepted]);
    await site.succeeds(await newest(one));
    expect(await device(one)).toMatchObject({ lastDomain: undefined, lastServices: { length: 2 } });

    expect(await routed.certificate([one], { domainName: "site-b", ...BYPASS })).toMatchObject([accepted]);
    await site.succeeds(await newest(one));
    expect(await device(one)).toMatchObject({ lastDomain: "site-b", lastServices: { length: 4 } });
  });

  test("P07: a paused switch is INTERNAL_ERROR for a direct certificate, and INVALID_ARGUMENT for direct power", async () => {
    const one = await readySwitch();
    await site.pause(one);
    expect(await unrouted.certificate([one])).toMatchObject([failed(Code.INTERNAL_ERROR, "paused by tester")]);
    expect(await unrouted.power(byId(one), Power.ON)).toMatchObject([
      failed(Code.INVALID_ARGUMENT, "paused by tester"),
    ]);
  });
});

describe.concurrent("direct firmware on RMS", () => {
  test("X48 image, password and firmware follow each other; nothing cuts in, and the token is gone at the end", async () => {
    const one = await readySwitch();
    expect(await routed.status(one)).toMatchObject({
      state: Firmware.FW_STATE_UNKNOWN,
      result: { status: Code.INTERNAL_ERROR },
    });
    await site.holdJobs(one, JobKind.FIRMWARE);
    const accessToken = "a-secret-token";
    expect(await routed.update([one], manifest("spring"), { accessToken })).toMatchObject([accepted]);
    await eventually(() => device(one), { jobsSubmitted: { firmware: 1, image: 1, password: 1 } });
    expect(await routed.status(one)).toMatchObject({
      state: Firmware.FW_STATE_IN_PROGRESS,
      targetVersion: "firmware_object_json:spring",
    });
    expect(await keptSecrets(one)).toHaveLength(1);
    expect(JSON.stringify(await site.rows("select * from site.operations"))).not.toContain(accessToken);
    expect(await unrouted.power(byId(one), Power.FORCE_RESTART)).toMatchObject([
      failed(Code.INVALID_ARGUMENT, "claimed by"),
    ]);
    expect(await routed.update([one], manifest("summer"))).toMatchObject([failed(Code.INVALID_ARGUMENT, "claimed by")]);

    await site.cure(one);
    await eventually(() => routed.status(one), {
      state: Firmware.FW_STATE_COMPLETED,
      targetVersion: "firmware_object_json:spring",
      result: accepted,
    });
    expect(await device(one)).toMatchObject({ versions: NEWER, flashes: 2, nvosPassword: one.spec.nvosPassword });
    expect(await keptSecrets(one)).toEqual([]);
    await eventually(
      async () => Object.values((await routed.inventory(byId(one)))[0].report?.firmwareVersions ?? {}),
      expect.arrayContaining([NEWER?.bmc]),
    );
  });

  test.for([
    ["BMC alone", [Component.BMC, Component.UNKNOWN], { firmware: 1, image: 0, password: 0 }, { bmc: 1 }],
    ["NVOS alone", [Component.NVOS], { firmware: 0, image: 1, password: 1 }, { nvos: 1 }],
  ] as const)("an update of %s runs only its own steps", async ([, components, jobsSubmitted, flashes]) => {
    const one = await readySwitch();
    await routed.update([one], manifest("part"), { components: [...components] });
    await site.succeeds(await newest(one));
    const after = await device(one);
    expect(after).toMatchObject({ jobsSubmitted });
    expect(Object.fromEntries(Object.entries(after.flashesByComponent).filter(([, count]) => count))).toEqual(flashes);
  });

  test("status is read just after a new update is requested: it describes that request, and follows it to its end", async () => {
    const one = await readySwitch();
    await site.failJob(one, JobKind.IMAGE);
    await routed.update([one], manifest("first"));
    await eventually(() => routed.status(one), {
      state: Firmware.FW_STATE_FAILED,
      result: failed(Code.INTERNAL_ERROR, /^the image job .* failed: .*the switch said no/),
    });
    expect((await device(one)).jobsSubmitted?.firmware).toBe(0);

    await site.holdJobs(one, JobKind.FIRMWARE);
    await routed.update([one], manifest("second"));
    expect(await unrouted.status(one)).toMatchObject({
      state: expect.toBeOneOf([Firmware.FW_STATE_QUEUED, Firmware.FW_STATE_IN_PROGRESS]),
      targetVersion: "firmware_object_json:second",
      result: accepted,
    });
    await site.cure(one);
    await eventually(() => routed.status(one), { state: Firmware.FW_STATE_COMPLETED });
  });

  test("an update by MAC after a forced removal is newer than one by id before it", async () => {
    const one = await readySwitch();
    const bmcOnly = { components: [Component.BMC] };
    await routed.update([one], manifest("by-id"), bmcOnly);
    await site.succeeds(await newest(one));
    await sim.injectFault({ kind: FaultKind.BMC_SERIAL_NA, bmcMac: one.mac });
    await site.api.forge.adminForceDeleteSwitch(AdminForceDeleteSwitchRequest.create({ switchId: { id: one.id } }));
    await routed.update(one.mac, manifest("by-mac"), bmcOnly);
    await site.succeeds(await newest(one));
    await site.cure(one);
    await site.api.switches.trustBmc({ switch: one.mac });
    await eventually(() => routed.status(one), { targetVersion: "firmware_object_json:by-mac" });
  });

  test("a failed image is reported after the password has been recovered", async () => {
    const one = await readySwitch();
    await site.failJob(one, JobKind.IMAGE);
    await routed.update([one], manifest("bad"), { components: [Component.NVOS] });
    expect(await site.fails(await newest(one))).toMatch(/^the image job .* failed/);
    expect((await device(one)).jobsSubmitted?.password).toBe(1);
  });

  test("P07: a pause holds an update between its steps, says so, and lets no other request in", async () => {
    const one = await readySwitch();
    await site.holdJobs(one, JobKind.IMAGE);
    await routed.update([one], manifest("held"));
    expect((await site.pause(one)).inFlight).toContain("the image job");
    await site.cure(one);
    await eventually(() => newest(one), { needsOperator: true, message: expect.stringContaining("switch unpause") });
    expect((await device(one)).jobsSubmitted).toMatchObject({ password: 0, firmware: 0 });

    await site.holdJobs(one, JobKind.FIRMWARE);
    const { id } = await newest(one);
    await site.unpause(one);
    expect(await routed.update([one], manifest("intruder"))).toMatchObject([failed(Code.INVALID_ARGUMENT, id)]);
    await site.cure(one);
    await site.succeeds({ id });
    expect(await device(one)).toMatchObject({ jobsSubmitted: { firmware: 1, image: 1 } });
  });
});

describe.concurrent("reading", () => {
  test("inventory comes from the last report, in the order asked, and an old power state is not passed off", async () => {
    const [one, hidden] = await Promise.all([
      readySwitch(),
      site.newSwitch(({ entry }) => delete entry.bmc_ip_address),
    ]);
    const report = {
      systems: [{ powerState: PowerState.On }],
      service: [
        { inventories: expect.arrayContaining([expect.objectContaining({ version: BUNDLES.get("1.0.0")?.bmc })]) },
      ],
    };
    await eventually(
      () => routed.inventory(byId(NOBODY, one)),
      [{ result: { componentId: NOBODY.id, status: Code.NOT_FOUND } }, { result: accepted, report }],
    );
    const [mine, unread, malformed] = await routed.inventory(byMac(one.mac, hidden.mac, "nonsense"));
    expect(mine.report?.chassis[0].serialNumber).toBe(one.spec.serial);
    expect([unread.result?.status, malformed.result?.status]).toEqual([Code.NOT_FOUND, Code.INVALID_ARGUMENT]);

    await sim.injectFault({ kind: FaultKind.BMC_DROPS_CONNECTION, bmcMac: one.mac });
    await site.api.switches.trustBmc({ switch: one.id });
    await eventually(
      () => routed.inventory(byId(one)),
      [{ report: { systems: [{ powerState: PowerState.Unknown }], lastExplorationError: expect.stringMatching(/./) } }],
    );
  });

  test("versions are the backend's catalogue, and are not listed where routing is on", async () => {
    const target = byId(await site.waitingSwitch(), NOBODY);
    expect((await unroutedApi.forge.listComponentFirmwareVersions({ target })).devices).toMatchObject([
      { result: accepted, versions: ["SIM_1.0.0", "SIM_2.0.0"] },
      { result: { status: Code.INTERNAL_ERROR }, versions: [] },
    ]);
    await expect(site.api.forge.listComponentFirmwareVersions({ target })).rejects.toMatchObject({
      code: status.UNIMPLEMENTED,
    });
  });
});

test("a bad request is refused whole, by field, and nothing is sent", async () => {
  const one = await readySwitch();
  const overriding = (credentialOverrides) => () => unrouted.power(byId(one), Power.ON, { credentialOverrides });
  for (const [send, text] of [
    [() => routed.power(undefined, Power.ON), "^target: is required"],
    [() => routed.power(byId(), Power.ON), "^switch_ids: is empty"],
    [() => routed.power(byId(one, { id: "sw100" }), Power.ON), "^switch_ids: .* not a switch id"],
    [() => routed.power(byMac(...Array(100_001).fill("")), Power.ON), "^switch_bmc_macs.*: has more than 100000"],
    [() => routed.power(byId(one), Power.UNKNOWN), "^action:"],
    [() => routed.power(byId(one), Power.UNRECOGNIZED), "^action:"],
    [overriding({}), "^credential_overrides: needs at least one"],
    [overriding({ bmc: { username: "root" } }), "^credential_overrides.bmc: needs both"],
    [overriding({ bmc: { username: "root\n", password: "x" } }), "^credential_overrides.bmc.username: holds a line"],
    [
      overriding({ nvos: { username: "admin", password: "x".repeat(1025) } }),
      "^credential_overrides.nvos.password: is longer",
    ],
    [() => routed.certificate([], { switchIds: undefined }), "^switch_ids: is required"],
    [() => unrouted.certificate([one], { domainName: "d".repeat(256) }), "^domain_name: is longer"],
    [() => routed.update([one], "2.0.0"), "^target_version: .* not JSON"],
    [() => routed.update([one], "[]"), "^target_version: .* not a JSON object"],
    [() => routed.update([one], "{}", { components: [Component.UNKNOWN] }), "^switches.components:"],
  ] as const) {
    await expect(send(), text).rejects.toMatchObject(refusal(status.INVALID_ARGUMENT, text));
  }
  await expect(routed.update([one], "")).rejects.toMatchObject(
    refusal(status.FAILED_PRECONDITION, "no firmware_object"),
  );
  expect(await site.operationsOf(one.id)).toEqual([]);
});

describe("faults of the whole site", () => {
  test("a lost reply is UNAVAILABLE, and names the operation that holds the unknown outcome", async () => {
    const one = await readySwitch();
    await sim.injectFault({ kind: FaultKind.REPLY_LOST, bmcMac: one.mac, times: 1 });
    const error = await unrouted.power(byId(one), Power.FORCE_RESTART).catch((thrown) => thrown);
    const operation = await newest(one);
    expect(error).toMatchObject(refusal(status.UNAVAILABLE, `unknown .operation ${operation.id}`));
    expect(operation.state).toBe(OperationState.FAILED);
    expect((await device(one)).restarts).toBe(1);
  });

  test("RMS is down: direct power is UNAVAILABLE, a direct certificate fails for its switch, and routed calls are accepted", async () => {
    const one = await readySwitch();
    await site.during({ kind: FaultKind.RMS_DOWN }, async () => {
      const unavailable = refusal(status.UNAVAILABLE, "cannot connect to RMS");
      await eventually(() => unrouted.power(byId(one), Power.ON).catch((error) => error), unavailable);
      expect(await unrouted.certificate([one])).toMatchObject([failed(Code.INTERNAL_ERROR, "cannot connect to RMS")]);
      expect(await routed.power(byId(one), Power.ON)).toMatchObject([accepted]);
    });
    await site.succeeds(await newest(one));
    await eventually(() => unrouted.power(byId(one), Power.ON), [accepted]);
  });

  test("the vault is down: a request that is part routed and part direct still tells what became of each switch", async () => {
    const [known, hidden] = await Promise.all([readySwitch(), site.undiscoveredSwitch()]);
    await site.stopService("credential-vault");
    const results = await routed
      .power(byMac(known.mac, hidden.mac), Power.FORCE_RESTART)
      .finally(() => site.startService("credential-vault"));
    expect(results).toMatchObject([accepted, failed(Code.UNAVAILABLE, "credential-vault is not running")]);
    await site.succeeds(await newest(known));
    expect([(await device(known)).restarts, (await device(hidden)).restarts]).toEqual([1, 0]);
  });

  test("RMS no longer knows an image job: the outcome is unknown, nothing is flashed again, and the password still works", async () => {
    const one = await readySwitch();
    await sim.configure({ jobDurations: [{ kind: JobKind.IMAGE, milliseconds: 60_000 }] });
    await routed.update([one], manifest("lost"), { components: [Component.NVOS] });
    await sim.configure({ jobDurations: [{ milliseconds: 0 }] });
    // The flash ends, and RMS forgets it, before a poll can see that.
    await site.during({ kind: FaultKind.REQUEST_LOST, rpc: "GetJobStatus" }, async () => {
      await sim.advanceClock(60_000);
      await sim.injectFault({ kind: FaultKind.RMS_RESTART });
    });
    const operation = await newest(one);
    await eventually(() => site.operation(operation), { needsOperator: true });
    await site.outlastFlash(one);
    expect(await site.fails(operation)).toMatch(/^the outcome of the image job .* is unknown/);
    expect(await device(one)).toMatchObject({
      flashes: 1,
      jobsSubmitted: { image: 1 },
      nvosPassword: one.spec.nvosPassword,
    });
  });

  test("status is read after a service restart: another replica describes the request, and sees it through", async () => {
    const one = await readySwitch();
    await site.holdJobs(one, JobKind.FIRMWARE);
    const replica = await startUnrouted();
    const client = connect({ address: replica.addresses.api });
    onTestFinished(client.close);
    await componentCalls(client).update([one], manifest("handed-over"), { accessToken: "a-secret-token" });
    await replica.stop();
    expect(await routed.status(one)).toMatchObject({
      targetVersion: "firmware_object_json:handed-over",
      result: accepted,
    });
    expect((await site.ask(one, Action.RESTART, { direct: true })).refusal).toContain("claimed by");
    await site.cure(one);
    await eventually(() => routed.status(one), { state: Firmware.FW_STATE_COMPLETED });
    expect(await device(one)).toMatchObject({ versions: NEWER, jobsSubmitted: { firmware: 1, image: 1, password: 1 } });
  });
});
