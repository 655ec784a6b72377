import { status } from "@grpc/grpc-js";
import {
  FirmwareJobState,
  FirmwareUpdateError,
  JobError,
  JobExecutionState,
  PowerOperation,
  ReturnCode,
  SwitchService,
} from "@signalbox/proto/rms";
import { describe, expect, test } from "vitest";
import { BUNDLES, FaultKind, firmwareManifest } from "../index.ts";
import { codeOf, first, node, nodes, second, startRack, switches, third } from "../simulator.fixture.ts";

const { COMPLETED, FAILED } = JobExecutionState;
const { SUCCESS, FAILURE } = ReturnCode;
const result = (job) => JSON.parse(job.resultJson);

describe("power", () => {
  test.each([
    [PowerOperation.OFF, "GracefulShutdown", "Off", 0],
    [PowerOperation.ON, "On", "On", 0],
    [PowerOperation.RESET, "PowerCycle", "On", 1],
    [PowerOperation.FORCE_RESTART, "ForceRestart", "On", 1],
  ])("%s is %s, and shows on the BMC", async (operation, lastResetType, power, restarts) => {
    const { rms, bmc, state } = await startRack();
    await rms.batchSetPowerState({ nodes: nodes(first), operation });
    expect(await state(first)).toMatchObject({ lastResetType, restarts });
    expect((await bmc(first, "Systems/System_0")).body.PowerState).toBe(power);
    expect((await rms.batchGetPowerState({ nodes: nodes(first) })).nodePowerStates[0].pstate).toBe(power.toUpperCase());
  });

  test("a wrong BMC login fails that node alone", async () => {
    const { rms, state } = await startRack();
    expect(await rms.batchGetPowerState({ nodes: nodes({ ...first, bmcPassword: "wrong" }, second) })).toMatchObject({
      response: { status: FAILURE },
      nodePowerStates: [{ nodeId: second.serial }],
    });
    expect((await state(first)).failedLogins).toBe(1);
  });

  test("NVOS does not answer when it is off or cut off", async () => {
    const { control, child, disable } = await startRack();
    await control.changeSwitch({ bmcMac: first.bmcMac, powerOn: false });
    await control.injectFault({ kind: FaultKind.NVOS_UNREACHABLE, bmcMac: second.bmcMac });
    for (const spec of [first, second]) expect((await child(disable(spec))).errorMessage).toContain("unreachable");
  });
});

describe("certificates", () => {
  test("NVUE answers only while NVUE_API is bound", async () => {
    const { rms, certify, disable, child } = await startRack();
    const info = () => rms.batchGetNodeDeviceInfo({ nodes: nodes(first, second) });
    await certify(second);
    expect(await info()).toMatchObject({
      status: FAILURE,
      message: expect.stringContaining(`${first.serial}: NVUE`),
      nodeDeviceDetails: [{ nodeId: second.serial, slotNumber: 10, trayIndex: 1 }],
    });
    expect(result(await child(disable(second))).service_results).toEqual([{ service: "nvue_api", status: "cleared" }]);
    expect(result(await child(disable(second))).service_results[0].status).toBe("already_disabled");
    expect((await info()).nodeDeviceDetails).toEqual([]);
  });

  test("the services and the domain are recorded, and a fabric service enables the cluster", async () => {
    const { rms, certify, state } = await startRack();
    const services = [SwitchService.SCALE_UP_FABRIC_MANAGER, SwitchService.NVUE_API];
    await rms.configureSwitchCertificate({ nodes: nodes(first), services, domain: "site-a" });
    expect(await state(first)).toMatchObject({
      lastServices: ["scale_up_fabric_manager", "nvue_api"],
      lastDomain: "site-a",
      clusterEnabled: true,
    });
    await certify(first);
    expect(await state(first)).toMatchObject({ lastDomain: undefined, certificateImports: 2 });
  });

  test("out of secure mode a certificate job removes mTLS and completes", async () => {
    const { control, certify, child, state } = await startRack();
    await certify(first);
    await control.configure({ secureMode: false });
    expect(result(await child(certify(first))).mode).toBe("insecure-switch");
    expect(await state(first)).toMatchObject({ boundServices: [], certificateImports: 1 });
  });

  test("missing material is FAILED_PRECONDITION", async () => {
    const { control, certify } = await startRack();
    await control.injectFault({ kind: FaultKind.RMS_NO_CERTIFICATES });
    expect(await codeOf(certify(first))).toBe(status.FAILED_PRECONDITION);
  });
});

describe("passwords and reset", () => {
  test("a password change can be repeated, and the old password then fails in the job", async () => {
    const { rms, child, disable, certify } = await startRack();
    const change = (password) =>
      child(rms.updateSwitchSystemPassword({ nodes: nodes(first), username: "admin", password }));
    expect((await change("New-password-1")).errorCode, "without NVUE").toBe(JobError.UNAUTHENTICATED);
    await certify(first);
    expect((await change("soft")).errorMessage).toContain("BAD PASSWORD");
    expect((await change("New-password-1")).executionState).toBe(COMPLETED);
    expect((await change("New-password-1")).executionState).toBe(COMPLETED);
    expect((await change("Newer-password-2")).errorCode).toBe(JobError.UNAUTHENTICATED);
    expect(await child(disable(first))).toMatchObject({ executionState: FAILED, errorCode: JobError.OTHER });
    expect((await child(disable({ ...first, nvosPassword: "New-password-1" }))).executionState).toBe(COMPLETED);
  });

  test("NVOS counts each password that RMS tries, and after five refusals locks out the right one too", async () => {
    const { rms, control, child, disable, certify, state } = await startRack();
    await certify(first);
    await control.changeSwitch({ bmcMac: first.bmcMac, nvosPassword: "By-hand-1" });
    const change = () =>
      child(rms.updateSwitchSystemPassword({ nodes: nodes(first), username: "admin", password: "New-password-1" }));
    const logIn = async () => (await child(disable({ ...first, nvosPassword: "By-hand-1" }))).executionState;
    await change();
    expect(await state(first)).toMatchObject({ nvosRefusals: 3, nvosLocked: false });
    await change();
    expect(await logIn()).toBe(FAILED);
    await control.advanceClock(600_000);
    expect(await logIn()).toBe(COMPLETED);
    expect(await state(first)).toMatchObject({ nvosLockouts: 1, nvosLocked: false });
  });

  test("a fresh tray opens nothing until its password has been changed to a hard one", async () => {
    const { rms, control, child, disable } = await startRack();
    await control.changeSwitch({ bmcMac: first.bmcMac, factoryFresh: true });
    const change = async (password) =>
      (await child(rms.updateSwitchSystemPassword({ nodes: nodes(first), username: "admin", password })))
        .executionState;
    const disableWith = async (nvosPassword) => (await child(disable({ ...first, nvosPassword }))).executionState;
    expect([await disableWith(first.nvosPassword), await disableWith("admin")]).toEqual([FAILED, FAILED]);
    expect([await change("admin"), await change("Hard-admin-1"), await change("soft")]).toEqual(Array(3).fill(FAILED));
    expect([await change("Hard-enough-1"), await disableWith("Hard-enough-1")]).toEqual([COMPLETED, COMPLETED]);
  });

  test("a reset restores the factory login and clears certificates and fabric, and a repeat wipes again", async () => {
    const { rms, certify, fabric, child, state } = await startRack();
    const reset = (allowSshFallback) =>
      child(rms.batchResetSwitchFactoryDefault({ nodes: nodes(first), allowSshFallback }));
    await certify(first);
    await fabric([first]);
    await reset(false);
    expect(await state(first)).toMatchObject({
      nvosPassword: "admin",
      boundServices: [],
      clusterEnabled: false,
      fabricTopology: "",
      nvosResets: 1,
      restarts: 0,
    });
    expect((await reset(false)).executionState).toBe(FAILED);
    expect((await reset(true)).executionState).toBe(COMPLETED);
    expect((await state(first)).nvosResets).toBe(2);
  });
});

describe("firmware and images", () => {
  const target = BUNDLES.get("2.0.0");
  const configJson = firmwareManifest("m2", target);
  const request = { nodes: nodes(first), hardwareType: "any", firmwareType: "prod", softwareType: "prod", configJson };

  test("firmware is flashed once, then skipped unless forced or raw", async () => {
    const { rms, certify, child, bmc, state } = await startRack();
    await certify(first);
    const { objectId, jobs } = await rms.applyFirmwareObject(request);
    expect(objectId).toBe("SIM_m2");
    expect(await rms.getFirmwareJobStatus(jobs[0])).toMatchObject({ jobState: FirmwareJobState.COMPLETED });
    expect((await bmc(first, "Managers/BMC_0")).body.FirmwareVersion).toBe(target.bmc);
    const [{ firmwareList }] = (await rms.batchGetFirmwareInventory(request)).nodes;
    expect(firmwareList.find(({ name }) => name === "BIOS").version).toBe(target.bios);

    expect(result(await child(rms.applyFirmwareObject(request))).status).toBe("already_up_to_date");
    expect((await state(first)).flashes).toBe(1);
    await rms.applyFirmwareObject({ ...request, forceUpdate: true });
    await rms.applyFirmwareObject({ ...request, configJson: configJson.replaceAll(".fwpkg", ".raw") });
    expect((await state(first)).flashesByComponent).toEqual({ bmc: 3, cpld: 3, bios: 3 });
  });

  test("filters choose components, and a node of an unlisted type fails", async () => {
    const { rms, state } = await startRack({ secureMode: false });
    await rms.applyFirmwareObject({ ...request, componentFilters: { 3: { components: ["CPLD"] } } });
    const byDescriptor = { nodeDescriptor: node(first).nodeDescriptor, componentFilter: { components: ["BIOS"] } };
    await rms.applyFirmwareObject({ ...request, nodeDescriptorComponentFilters: [byDescriptor] });
    expect((await state(first)).flashesByComponent).toEqual({ cpld: 1, bios: 1 });
    const { jobs } = await rms.applyFirmwareObject({ ...request, componentFilters: { 1: { components: ["BMC"] } } });
    expect((await rms.getFirmwareJobStatus(jobs[0])).errorCode).toBe(FirmwareUpdateError.TARGET_NOT_FOUND);
  });

  test.each([
    ["not JSON", { configJson: "<html>" }, ""],
    ["Milestones", { configJson: '{"ProductName":"P","Milestones":[]}' }, ""],
    ["exactly one NVOS .bin", { configJson: firmwareManifest("m2", { bmc: "1" }) }, "SIM_m2"],
    ["Missing host credentials", { nodes: nodes(node(first, { hostEndpoint: undefined })) }, "SIM_m2"],
    ["mTLS", {}, "SIM_m2"],
  ])("an image is admitted and then fails: %s", async (reason, change, objectId) => {
    const { rms } = await startRack();
    const submitted = await rms.applySwitchSystemImage({ ...request, ...change });
    expect(submitted).toMatchObject({ response: { status: SUCCESS }, objectId });
    expect(await rms.getSwitchSystemImageJobStatus(submitted.jobs[0])).toMatchObject({
      state: "failed",
      errorMessage: expect.stringContaining(reason),
    });
  });

  test("a new image leaves the factory login until a password job restores ours", async () => {
    const { rms, certify, child, state } = await startRack();
    await certify(first);
    await rms.applySwitchSystemImage(request);
    expect(await state(first)).toMatchObject({ versions: { nvos: target.nvos }, nvosPassword: "admin" });
    await rms.updateSwitchSystemPassword({ nodes: nodes(first), username: "admin", password: first.nvosPassword });
    expect(result(await child(rms.applySwitchSystemImage(request))).status).toBe("already_up_to_date");
  });

  test("an image can be set to keep the password, and the catalogue's manifests install", async () => {
    const { rms, state } = await startRack({ secureMode: false, imageResetsPassword: false });
    const { objects } = await rms.listFirmwareObjects();
    await rms.applySwitchSystemImage({ ...request, configJson: objects[1].configJson });
    expect(await state(first)).toMatchObject({ versions: { nvos: target.nvos }, nvosPassword: first.nvosPassword });
  });
});

describe("fabric", () => {
  const all = { nodes: nodes(...switches) };
  const enabled = ({ fabricStatus }) =>
    fabricStatus.switches.filter((entry) => entry.enabled).map((entry) => entry.nodeId);

  test("the lowest tray, or the named switch, becomes the only primary", async () => {
    const { rms, fabric, poll } = await startRack();
    const services = [SwitchService.NVUE_API, SwitchService.SCALE_UP_FABRIC_MANAGER];
    await rms.configureSwitchCertificate({ ...all, services });
    expect((await rms.getScaleUpFabricStatus(all)).status).toBe(FAILURE);

    expect(await poll((await fabric(switches.toReversed())).jobId)).toMatchObject([{ executionState: COMPLETED }]);
    const configured = await rms.getScaleUpFabricStatus(all);
    expect(configured).toMatchObject({
      status: SUCCESS,
      fabricStatus: { topologyType: "gb200_nvl72r1_c2g4_topology" },
    });
    expect(enabled(configured)).toEqual([first.serial]);
    const { serviceStatuses } = await rms.batchGetScaleUpFabricServiceStatus(all);
    expect([first, second].map(({ serial }) => JSON.parse(serviceStatuses[serial].statusJson))).toMatchObject([
      { status: "ok", "addition-info": "CONTROL_PLANE_STATE_CONFIGURED" },
      { status: "not ok", reason: "stopped by user" },
    ]);

    await fabric(switches, { primarySwitchNodeId: third.serial });
    expect(enabled(await rms.getScaleUpFabricStatus(all))).toEqual([third.serial]);
  });

  test("an unreadable switch refuses the job, and shows in both status calls", async () => {
    const { rms, fabric, certify } = await startRack();
    expect((await rms.getScaleUpFabricStatus(all)).status).toBe(FAILURE);
    await certify(first);
    expect(await codeOf(fabric([first, second]))).toBe(status.FAILED_PRECONDITION);
    const { status: code, fabricStatus } = await rms.getScaleUpFabricStatus(all);
    expect([code, fabricStatus.switches[1].errorMessage]).toEqual([SUCCESS, expect.stringContaining("mTLS")]);
    expect(await rms.batchGetScaleUpFabricServiceStatus(all)).toMatchObject({
      status: SUCCESS,
      serviceStatuses: { [second.serial]: { errorMessage: expect.stringContaining("mTLS") } },
    });
  });

  test("a bad request is INVALID_ARGUMENT", async () => {
    const { fabric } = await startRack({ secureMode: false });
    const calls = [
      fabric([first], { config: undefined }),
      fabric([first, node(second, { nodeId: first.serial })]),
      fabric([first, node(first, { nodeId: "alias" })]),
      fabric([node(first, { hostEndpoint: undefined })]),
      fabric([first], { primarySwitchNodeId: second.serial }),
    ];
    expect(await Promise.all(calls.map(codeOf))).toEqual(calls.map(() => status.INVALID_ARGUMENT));
  });
});
