import { BACKEND_NAMES, cannot } from "@signalbox/model";
import { settingsFrom } from "@signalbox/service/settings";
import { BUNDLES, FaultKind, firmwareManifest } from "@signalbox/simulator";
import { describe, expect, test } from "vitest";
import {
  backendAt,
  CERTIFICATE,
  first,
  outcomes,
  pollAll,
  RESTART,
  rack,
  second,
  startBackend,
} from "./backends.fixture.ts";
import { createBackend } from "./index.ts";

const manifest = firmwareManifest("2", BUNDLES.get("2.0.0"));
const ACTIONS = [
  RESTART,
  CERTIFICATE,
  { kind: "disable-mtls", services: ["nvue_api"] },
  { kind: "bundle", components: [] },
  { kind: "firmware", manifest, components: [], force: false },
  { kind: "image", manifest },
  { kind: "password" },
  { kind: "first-password" },
  { kind: "factory-reset" },
  { kind: "rack-certificate", services: ["nvue_api"] },
  { kind: "fabric", topology: "gb200_nvl72r1_c2g4_topology" },
];

test("a site file without [component_manager] has no backend", () => {
  expect(createBackend(settingsFrom({}, "site.toml").settings)).toBeUndefined();
});

describe.each(BACKEND_NAMES)("%s", (name) => {
  const able = ACTIONS.filter(({ kind }) => !cannot(name, kind));
  const unable = ACTIONS.filter((action) => !able.includes(action));

  test.each(able)("$kind is accepted, and another process can follow it to its end", async (template) => {
    const { address, backend } = await startBackend(name, { simulated: { secureMode: false } });
    const action = template.kind === "bundle" ? { ...template, version: (await backend.listBundles())[1] } : template;
    const nodes = [first, second];
    expect(backend.name).toBe(name);
    expect(backend.cannot(action.kind)).toBeUndefined();
    await backend.ready();

    const submissions = await backend.submit(action, nodes);
    if (action.kind === "power")
      return expect(submissions).toEqual(Array(2).fill({ outcome: "completed", message: "" }));
    expect(outcomes(submissions)).toEqual(["queued", "queued"]);
    const reports = await pollAll(backendAt(name, address), action, nodes, submissions);
    expect(outcomes(reports)).toEqual(["completed", "completed"]);
  });

  test.each(unable)("X02 $kind is unsupported, and nothing is sent", async (action) => {
    const { backend, control } = await startBackend(name);
    const message = backend.cannot(action.kind);
    expect(message).toMatch(/ cannot /);
    expect(await backend.submit(action, [first])).toEqual([{ outcome: "unsupported", message }]);
    expect((await control.getStats()).calls).toEqual({});
  });

  test("a job that it never had has an unknown outcome", async () => {
    const { backend } = await startBackend(name);
    const jobId = crypto.randomUUID();
    expect(outcomes(await backend.poll(jobId, [{ nodeId: first.id, jobId, action: "certificate" }]))).toEqual([
      "unknown",
    ]);
  });

  test("readings come in the order asked, or empty", async () => {
    const { backend, control } = await startBackend(name, { simulated: { secureMode: false } });
    await control.changeSwitch({ bmcMac: second.bmc.mac, powerOn: false });
    const [power, placement] = [
      await backend.readPower([second, first]),
      await backend.readPlacement([rack[2], first]),
    ];
    if (name !== "rms")
      return expect([power, placement]).toEqual([
        [undefined, undefined],
        [{}, {}],
      ]);
    expect(power).toEqual(["off", "on"]);
    expect(placement).toEqual([
      { slotNumber: 11, trayIndex: 2 },
      { slotNumber: 9, trayIndex: 0 },
    ]);
  });

  test("it lists bundles, and reads the fabric only if it can configure one", async () => {
    const { backend } = await startBackend(name, { simulated: { secureMode: false } });
    expect(await backend.listBundles()).toEqual([expect.stringContaining("1.0.0"), expect.stringContaining("2.0.0")]);
    const readings = [await backend.readFabric(rack), await backend.readFabricServices(rack)];
    expect(outcomes(readings)).toEqual(Array(2).fill(name === "rms" ? "read" : "unsupported"));
  });

  test("different actions never share a batch", async () => {
    const { backend } = await startBackend(name);
    const variants = [
      { kind: "power", action: "power-off" },
      { ...CERTIFICATE, domain: "lab" },
    ];
    const keys = [...ACTIONS, ...variants].map((action) => backend.batchKey(action, first));
    expect(new Set(keys).size).toBe(keys.length);
    expect(backend.batchKey(RESTART, first)).toBe(backend.batchKey(RESTART, second));
  });
});

describe.each([
  ["rms", FaultKind.RMS_DOWN, "BatchSetPowerState"],
  ["nsm", FaultKind.NSM_DOWN, "PowerControl"],
])("%s and real switches", (name, down, powerRpc) => {
  test("X13 each power action reaches the BMC as itself", async () => {
    const { start, device } = await startBackend(name);
    const resetTypes = {
      restart: "ForceRestart",
      "graceful-restart": "GracefulRestart",
      "power-cycle": "PowerCycle",
      "power-off": "ForceOff",
      "power-on": "On",
      "graceful-shutdown": "GracefulShutdown",
    };
    for (const [action, resetType] of Object.entries(resetTypes)) {
      await start({ kind: "power", action }, [first]);
      expect((await device(first)).lastResetType).toBe(resetType);
    }
  });

  test("a switch whose NVOS is not known can be powered off", async () => {
    const { start, device } = await startBackend(name);
    await start({ kind: "power", action: "power-off" }, [{ ...first, nvos: null }]);
    expect((await device(first)).powerOn).toBe(false);
  });

  test("S41 one BMC's failure is its own", async () => {
    const { backend, control } = await startBackend(name);
    await control.changeSwitch({ bmcMac: first.bmc.mac, bmcPassword: "changed" });
    expect(outcomes(await backend.submit(RESTART, [first, second]))).toEqual(["failed", "completed"]);
  });

  test("a lost reply is an unknown outcome, and the call is not repeated", async () => {
    const { backend, fault, device, calls } = await startBackend(name);
    await fault(FaultKind.REPLY_LOST, { times: 1 });
    expect(outcomes(await backend.submit(RESTART, [first]))).toEqual(["unknown"]);
    expect([(await device(first)).restarts, await calls(powerRpc)]).toEqual([1, 1]);
  });

  test("X14 a call that is never answered ends as an unknown outcome", async () => {
    const { backend, fault } = await startBackend(name, { timeout: "1s" });
    await expect.poll(() => backend.ready().then(() => true)).toBe(true);
    await fault(FaultKind.REPLY_HANGS);
    expect(await backend.submit(RESTART, [first])).toEqual([
      { outcome: "unknown", message: `${name.toUpperCase()} did not answer in time` },
    ]);
  });

  test("X08 while it is down calls are rejected, and afterwards they work again", async () => {
    const { backend, control, fault, device, start } = await startBackend(name);
    await backend.ready();
    await fault(down);
    const readiness = () =>
      backend.ready().then(
        () => "ready",
        (error) => error.message,
      );
    await expect.poll(readiness).toMatch(/^cannot connect to .* at 127.0.0.1:\d+: .*ECONNREFUSED/);
    expect(outcomes(await backend.submit(RESTART, [first, second]))).toEqual(["rejected", "rejected"]);
    await expect(backend.poll("a whole b", [])).rejects.toThrow("cannot connect");

    await control.clearFaults();
    await expect.poll(readiness).toBe("ready");
    await start(RESTART, [first]);
    expect((await device(first)).restarts).toBe(1);
  });

  test("a password that the backend repeats is kept out of the message", async () => {
    const { backend, fault } = await startBackend(name);
    await fault(FaultKind.REQUEST_LOST, { message: `no route for ${first.bmc.login.password}` });
    expect((await backend.submit(RESTART, [first]))[0].message).toContain("no route for [redacted]");
  });
});
