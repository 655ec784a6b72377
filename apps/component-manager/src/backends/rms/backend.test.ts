import { BUNDLES, FaultKind, firmwareManifest } from "@signalbox/simulator";
import { describe, expect, test } from "vitest";
import {
  CERTIFICATE,
  first,
  HOUR,
  inOtherRack,
  outcomes,
  profile,
  RESTART,
  rack,
  SLOW,
  second,
  startBackend,
  third,
} from "../backends.fixture.ts";

const DISABLE = { kind: "disable-mtls", services: ["nvue_api"] };
const NEW = BUNDLES.get("2.0.0");
const FIRMWARE = { kind: "firmware", manifest: firmwareManifest("2", NEW), components: [], force: false };
const IMAGE = { kind: "image", manifest: FIRMWARE.manifest };
const FABRIC = { kind: "fabric", topology: "gb200_nvl72r1_c2g4_topology" };
const RACK_CERTIFICATE = { ...CERTIFICATE, kind: "rack-certificate" };

const startRms = (simulated, options) => startBackend("rms", { simulated, ...options });
const ofUnknownType = (node) => ({ ...node, profile: { ...profile, product_family: "gb900" } });

test("X42 a refused or expired login fails the mTLS job with a code, and no other failure has it", async () => {
  const { run, control, fault } = await startRms();
  const factory = { ...second, nvos: { ...second.nvos, login: { username: "admin", password: "admin" } } };
  for (const { bmc } of [first, second]) await control.changeSwitch({ bmcMac: bmc.mac, factoryFresh: true });
  await fault(FaultKind.NVOS_UNREACHABLE, { node: third });
  const results = await run(DISABLE, [first, factory, third]);
  expect(outcomes(results)).toEqual(Array(3).fill("failed"));
  expect(results.map(({ failureCode }) => failureCode)).toEqual(["nvosLoginRefused", "nvosLoginRefused", undefined]);
});

describe("the name in a switch's certificate", () => {
  const WILDCARD = ["*.nvos.example"];
  test.each([
    [
      "RMS has a dns_domain",
      { inCertificate: ["fabric.example"], dnsDomain: "fabric.example" },
      undefined,
      "completed",
    ],
    ["it has the address", {}, undefined, "completed"],
    ["it has a wildcard, and no host name is sent", { inCertificate: WILDCARD }, undefined, "failed"],
    ["it has a wildcard for the host name", { inCertificate: WILDCARD }, "sw1.nvos.example", "completed"],
    ["it has only the address, and a host name is sent", {}, "sw1.nvos.example", "failed"],
  ])("%s", async (_, names, hostName, outcome) => {
    const { run, backend } = await startRms({ switchNames: { inCertificate: [], dnsDomain: "", ...names } });
    expect(outcomes(await run(CERTIFICATE, [{ ...first, hostName }]))).toEqual([outcome]);
    const [placement] = await backend.readPlacement([{ ...first, hostName }]);
    expect(placement instanceof Error).toBe(outcome === "failed");
  });

  test("text that is no host name is never sent, and stops everything but power", async () => {
    const { backend, calls } = await startRms();
    const node = { ...first, hostName: "row 3/sw1.nvos.example" };
    expect(await backend.submit(DISABLE, [node])).toMatchObject([
      { outcome: "invalid", message: expect.stringContaining("host_name") },
    ]);
    expect(await calls("BatchDisableSwitchMtls")).toBe(0);
    expect(outcomes(await backend.submit(RESTART, [node]))).toEqual(["completed"]);
  });
});

describe("submitting", () => {
  test("S17 a certificate request has the services, and a domain only when one is given", async () => {
    const { run, device } = await startRms();
    await run({ kind: "certificate", services: ["scale_up_fabric_telemetry"] }, [{ ...first, bmc: null }]);
    await run({ ...CERTIFICATE, domain: "lab" }, [second]);
    expect(await device(first)).toMatchObject({ boundServices: ["scale_up_fabric_telemetry"], lastDomain: undefined });
    expect(await device(second)).toMatchObject({ boundServices: ["nvue_api"], lastDomain: "lab" });
  });

  test("a profile's attributes stay out of a component filter, which RMS would refuse", async () => {
    const { run, device } = await startRms({ secureMode: false });
    const node = { ...first, profile: { ...profile, attributes: { "fm_config:MNNVL_TOPOLOGY": "gb200" } } };
    expect(outcomes(await run({ ...FIRMWARE, components: ["BIOS"] }, [node]))).toEqual(["completed"]);
    expect((await device(first)).flashesByComponent).toEqual({ bios: 1 });
  });

  test("a node that fails the whole call is found, and the others run once", async () => {
    const { backend, control, calls } = await startRms();
    const nodes = rack.with(5, ofUnknownType(rack[5]));
    const submissions = await backend.submit(CERTIFICATE, nodes);
    expect(outcomes(submissions)).toEqual(Array(9).fill("queued").with(5, "invalid"));
    const devices = (await control.listSwitches()).slice(0, 9);
    expect(devices.map((device) => device.certificateImports)).toEqual(Array(9).fill(1).with(5, 0));
    expect(await calls("ConfigureSwitchCertificate")).toBe(7);
    expect(await backend.readPower(nodes)).toEqual(Array(9).fill("on").with(5, expect.any(Error)));
  });

  test("a switch without a rack or a profile is told what to import, and does not hold up the others", async () => {
    const { backend } = await startRms();
    const nodes = [{ ...first, rackId: null }, { ...second, profile: null }, third];
    expect(await backend.submit(CERTIFICATE, nodes)).toMatchObject([
      { outcome: "invalid", message: expect.stringContaining("import its expected switch with a rack_id") },
      { outcome: "rejected", message: expect.stringContaining("import the expected rack") },
      { outcome: "queued" },
    ]);
    expect(await backend.readPower(nodes)).toEqual([expect.any(Error), expect.any(Error), "on"]);
  });

  test("power reaches a switch without a rack or a profile", async () => {
    const { backend, device } = await startRms();
    const nodes = [
      { ...first, rackId: null, profile: null },
      { ...second, profile: null },
    ];
    expect(outcomes(await backend.submit({ kind: "power", action: "power-off" }, nodes))).toEqual([
      "completed",
      "completed",
    ]);
    for (const node of nodes) expect((await device(node)).powerOn).toBe(false);
  });

  test("a busy switch is rejected, one without a login is invalid, and their batch mate runs", async () => {
    const { backend, start } = await startRms(SLOW);
    await start(CERTIFICATE, [first]);
    const submissions = await backend.submit(DISABLE, [first, { ...second, nvos: null }, third]);
    expect(outcomes(submissions)).toEqual(["rejected", "invalid", "queued"]);
  });

  const KINDS = [DISABLE, CERTIFICATE, FIRMWARE, IMAGE, { kind: "password" }, { kind: "factory-reset" }];
  test.each([
    ["shutting down", ({ fault }) => fault(FaultKind.RMS_SHUTTING_DOWN)],
    ["at capacity", ({ control }) => control.configure({ maxJobRecords: 1 })],
  ])("every kind of job is rejected by an RMS that is %s", async (reason, arrange) => {
    const site = await startRms();
    await arrange(site);
    for (const action of KINDS) {
      const [submission] = await site.backend.submit(action, [first]);
      expect(submission, action.kind).toEqual({ outcome: "rejected", message: expect.stringContaining(reason) });
    }
  });

  test("S09 S18 a missing call is unsupported, and missing certificate material is a rejection", async () => {
    const { backend, fault } = await startRms({ unimplemented: { names: ["BatchDisableSwitchMtls"] } });
    await fault(FaultKind.RMS_NO_CERTIFICATES);
    expect(outcomes(await backend.submit(DISABLE, [first]))).toEqual(["unsupported"]);
    expect(outcomes(await backend.submit(CERTIFICATE, [first]))).toEqual(["rejected"]);
  });

  test("S60 factory resets go one to a call, so a lost reply leaves one switch in doubt", async () => {
    const { backend, fault, device } = await startRms();
    await fault(FaultKind.REPLY_LOST, { times: 1 });
    const identified = [first, second].map((node) => ({ ...node, allowsSsh: true }));
    expect(outcomes(await backend.submit({ kind: "factory-reset" }, identified))).toEqual(["unknown", "queued"]);
    expect([(await device(first)).nvosResets, (await device(second)).nvosResets]).toEqual([1, 1]);
  });

  test("X34 a switch without mTLS is not reset over SSH unless it has been identified", async () => {
    const { backend, device } = await startRms();
    expect(outcomes(await backend.submit({ kind: "factory-reset" }, [first]))).toEqual(["queued"]);
    expect(await device(first)).toMatchObject({ nvosResets: 0, lastAllowedSsh: false });
  });

  test("R32 after an image each switch gets its own password back", async () => {
    const { backend, run, device } = await startRms({ secureMode: false });
    await run(IMAGE, [first, second]);
    expect((await device(first)).nvosPassword).toBe("admin");
    expect(outcomes(await run({ kind: "password" }, [first, second]))).toEqual(["completed", "completed"]);
    for (const node of [first, second]) expect((await device(node)).nvosPassword).toBe(node.nvos.login.password);
    expect(backend.batchKey({ kind: "password" }, first)).not.toBe(backend.batchKey({ kind: "password" }, second));
  });

  test("firmware goes rack by rack, for the components named", async () => {
    const { backend, run, device, calls } = await startRms({ secureMode: false });
    const action = { ...FIRMWARE, components: ["BIOS"] };
    const submissions = await backend.submit(action, [first, inOtherRack, second]);
    expect(outcomes(submissions)).toEqual(Array(3).fill("queued"));
    expect(await calls("ApplyFirmwareObject")).toBe(2);
    expect((await device(first)).flashesByComponent).toEqual({ bios: 1 });
    expect(await run(action, [first])).toEqual([{ outcome: "completed", message: "already up to date" }]);
    await run({ ...action, force: true }, [first]);
    expect((await device(first)).flashes).toBe(2);
  });

  test("a manifest that RMS could not receive is invalid", async () => {
    const { backend } = await startRms();
    expect(outcomes(await backend.submit({ ...IMAGE, manifest: " ".repeat(2 ** 22) }, [first]))).toEqual(["invalid"]);
  });

  test("a power call that is lost leaves only its own few switches in doubt", async () => {
    const { backend, fault } = await startRms();
    await fault(FaultKind.REPLY_LOST, { node: first });
    expect(outcomes(await backend.submit(RESTART, rack))).toEqual(Array(9).fill("completed").fill("unknown", 0, 4));
  });
});

describe("polling", () => {
  test.each([DISABLE, CERTIFICATE])("S12 S13 S14 $kind: one call judges each switch by its own job", async (action) => {
    const { start, control, fault, calls } = await startRms(SLOW);
    await fault(FaultKind.JOB_FAILS, { node: first, message: "disk full" });
    await fault(FaultKind.JOB_STUCK, { node: second });
    const poll = await start(action, [first, second, third]);
    expect(outcomes(await poll())).toEqual(["queued", "queued", "queued"]);
    await control.advanceClock(HOUR);
    expect(await poll()).toEqual([
      { outcome: "failed", message: "disk full" },
      { outcome: "running", message: "" },
      { outcome: "completed", message: "" },
    ]);
    await control.clearFaults();
    expect(outcomes(await poll())).toEqual(["failed", "completed", "completed"]);
    expect(await calls("GetJobStatus")).toBe(3);
  });

  test("X03 a restart of RMS loses its jobs", async () => {
    const { start, fault } = await startRms(SLOW);
    const poll = await start(CERTIFICATE, [first, second]);
    await fault(FaultKind.RMS_RESTART);
    expect(outcomes(await poll())).toEqual(["unknown", "unknown"]);
  });

  test("S21 a poll that fails in transport teaches nothing", async () => {
    const { start, fault } = await startRms();
    const poll = await start(CERTIFICATE, [first]);
    await fault(FaultKind.REPLY_LOST, { rpc: "GetJobStatus", times: 1 });
    await expect(poll()).rejects.toThrow("UNAVAILABLE");
    expect(outcomes(await poll())).toEqual(["completed"]);
  });

  test.each([
    [CERTIFICATE, "running"],
    [DISABLE, "unknown"],
  ])("S13 an unknown state value is never success (%#)", async (action, state) => {
    const { run, fault } = await startRms();
    await fault(FaultKind.JOB_UNKNOWN_STATE, { node: first });
    expect(outcomes(await run(action, [first, second]))).toEqual([state, "completed"]);
  });

  test("without GetJobStatus, the kinds that have a status call of their own are still followed", async () => {
    const { run, start, fault } = await startRms({ unimplemented: { names: ["GetJobStatus"] } });
    await fault(FaultKind.JOB_FAILS, { node: second, message: "disk full" });
    for (const action of [CERTIFICATE, FIRMWARE, IMAGE]) {
      expect(await run(action, [first, second])).toEqual([
        { outcome: "completed", message: "" },
        { outcome: "failed", message: "disk full" },
      ]);
    }
    expect(outcomes(await run(DISABLE, [third]))).toEqual(["unknown"]);
    const poll = await start(CERTIFICATE, [third]);
    await fault(FaultKind.RMS_RESTART);
    expect(outcomes(await poll())).toEqual(["unknown"]);
  });

  test("a certificate job that removed mTLS says so", async () => {
    const { run } = await startRms({ secureMode: false });
    expect((await run(CERTIFICATE, [first]))[0].message).toContain("removed mTLS");
  });
});

describe("S27 slot and tray", () => {
  test("a switch that cannot be read does not spoil the others' readings", async () => {
    const { backend, run } = await startRms();
    await run(CERTIFICATE, [second]);
    const [unread, read] = await backend.readPlacement([first, second]);
    expect(unread.message).toContain("mTLS handshake");
    expect(read).toEqual({ slotNumber: 10, trayIndex: 1 });
  });

  test("a refused login is told from other failures", async () => {
    const { backend, run } = await startRms();
    await run(CERTIFICATE, [second]);
    const mistaken = { ...second, nvos: { ...second.nvos, login: { ...second.nvos.login, password: "mistaken" } } };
    expect((await backend.readPlacement([mistaken]))[0].reason).toBe("LoginRefused");
    expect((await backend.readPlacement([first]))[0].reason).toBeUndefined();
  });

  test("a patient lookup outlasts the limit of other calls", async () => {
    const { backend, run, fault } = await startRms({}, { timeout: "1s" });
    await run(CERTIFICATE, [second]);
    await fault(FaultKind.CALL_SLOW, { rpc: "BatchGetNodeDeviceInfo", message: "1.2" });
    expect(await backend.readPlacement([second], { isPatient: true })).toEqual([{ slotNumber: 10, trayIndex: 1 }]);
  });

  test("the lookup gives up long before other calls would", async () => {
    const { backend, fault } = await startRms({}, { timeout: "1h" });
    await fault(FaultKind.CALL_HANGS, { rpc: "BatchGetNodeDeviceInfo" });
    expect(await backend.readPlacement([first])).toEqual([new Error("RMS did not answer in time")]);
  });
});

describe("racks", () => {
  test("R41 R44 R45 one job configures the fabric, and the primary can then be read", async () => {
    const { backend, run, calls } = await startRms();
    await run(RACK_CERTIFICATE, rack);
    expect(outcomes(await run(FABRIC, rack))).toEqual(Array(9).fill("completed"));
    expect(await calls("ConfigureScaleUpFabricManager")).toBe(1);
    expect((await backend.readFabric(rack)).nodes).toEqual(
      rack.map((node) => ({ enabled: node === first, errorMessage: null })),
    );
    expect((await backend.readFabricServices([second, first])).nodes).toEqual([
      { fabric_manager_state: "not_ok", addition_info: "", reason: "stopped by user", error_message: null },
      { fabric_manager_state: "ok", addition_info: "CONTROL_PLANE_STATE_CONFIGURED", reason: "", error_message: null },
    ]);
  });

  test("R39 R41 a request for a rack is never split", async () => {
    const { backend, control } = await startRms({ secureMode: false });
    for (const odd of [ofUnknownType(first), { ...first, profile: null }]) {
      for (const action of [RACK_CERTIFICATE, FABRIC]) {
        expect(outcomes(await backend.submit(action, rack.with(0, odd)))).not.toContain("queued");
      }
    }
    expect((await control.getStats()).rmsJobRecords).toBe(0);
  });

  test("R44 R45 a failure, a missing call and a lost reply read differently", async () => {
    const { backend, control, fault } = await startRms();
    expect(await backend.readFabric(rack)).toMatchObject({ outcome: "failed" });
    await fault(FaultKind.REPLY_LOST, { rpc: "BatchGetScaleUpFabricServiceStatus", times: 1 });
    await expect(backend.readFabricServices(rack)).rejects.toThrow("UNAVAILABLE");
    await control.configure({ unimplemented: { names: ["GetScaleUpFabricStatus"] } });
    expect(await backend.readFabric(rack)).toMatchObject({ outcome: "unsupported" });
  });
});
