import { once } from "node:events";
import { request } from "node:http";
import { get } from "node:https";
import { json } from "node:stream/consumers";
import { connect } from "node:tls";
import { describe, expect, test } from "vitest";
import { DetectorMode, FaultKind, Heat, Observer } from "./index.ts";
import { first, second, startRack } from "./simulator.fixture.ts";

const { bmcMac } = first;
const LEAKS = "Chassis/MGX_BMC_0/ThermalSubsystem/LeakDetection";
const ASIC = "Chassis/MGX_NVSwitch_0/Sensors/MGX_NVSwitch_0_TEMP_0";

async function start() {
  const rack = await startRack();
  async function tunnel(port) {
    const options = { method: "CONNECT", path: `${first.nvosIp}:${port}`, agent: false };
    const [{ statusCode }, socket] = await once(request(`http://${rack.addresses.nvue}`, options).end(), "connect");
    return { isOpen: statusCode === 200, socket };
  }
  return {
    ...rack,
    change: (change) => rack.control.changeHealth({ bmcMac, ...change }),
    redfish: async (path, spec = first) => (await rack.bmc(spec, path)).body,
    async listens(port) {
      const { isOpen, socket } = await tunnel(port);
      socket.destroy();
      return isOpen;
    },
    async nvue(path) {
      const { socket } = await tunnel(443);
      const asked = get(`https://${first.nvosIp}/nvue_v1/${path}`, {
        auth: `${first.nvosUsername}:${first.nvosPassword}`,
        createConnection: () => connect({ socket, rejectUnauthorized: false }),
      });
      return json((await once(asked, "response"))[0]);
    },
  };
}

describe("a tray's health", () => {
  test("heat crosses each threshold, rolls up, and stays on its own tray", async () => {
    const { change, redfish, nvue } = await start();
    for (const [heat, crossed, health] of [
      [Heat.WARNING, ["UpperCaution"], "Warning"],
      [Heat.CRITICAL, ["UpperCaution", "UpperCritical"], "Critical"],
      [Heat.FATAL, ["UpperCaution", "UpperCritical", "UpperFatal"], "Critical"],
      [Heat.NORMAL, [], "OK"],
    ]) {
      await change({ heat });
      const { Reading, ReadingRangeMax, Thresholds, Status } = await redfish(ASIC);
      const upper = Object.keys(Thresholds).filter((name) => name.startsWith("Upper"));
      expect(upper.filter((name) => Reading >= Thresholds[name].Reading)).toEqual(crossed);
      expect(Reading).toBeLessThan(ReadingRangeMax);
      expect(Status.Health).toBe(health);
      expect((await redfish("Systems/System_0")).Status.HealthRollup).toBe(health);
      expect((await redfish("Chassis/MGX_NVSwitch_0")).Status.HealthRollup).toBe(health);
      expect((await redfish("Systems/System_0", second)).Status.HealthRollup).toBe("OK");
      expect((await nvue("system/health")).status).toBe(health === "OK" ? "OK" : "Not OK");
    }
  });

  test("a leak shows to the side that sees it, and in nothing above its detector", async () => {
    const { change, redfish, nvue } = await start();
    await change({ wet: true, detector: "leakage-2", seenBy: Observer.BMC });
    await change({ wet: true, detector: "LEAKAGE-3", seenBy: Observer.NVUE });
    expect(await redfish(`${LEAKS}/LeakDetectors/leakage2`)).toMatchObject({ DetectorState: "Critical" });
    expect(await redfish(`${LEAKS}/LeakDetectors/leakage3`)).toMatchObject({ DetectorState: "OK" });
    expect(await nvue("platform/environment/leakage")).toMatchObject({
      "LEAKAGE-2": { state: "ok" },
      "LEAKAGE-3": { state: "leak" },
    });
    for (const path of ["Systems/System_0", "Chassis/MGX_NVSwitch_0", "Chassis/MGX_BMC_0", LEAKS])
      expect((await redfish(path)).Status).toMatchObject({ Health: "OK", HealthRollup: "OK" });
    await change({ wet: false });
    expect(await redfish(`${LEAKS}/LeakDetectors/leakage2`)).toMatchObject({ DetectorState: "OK" });
  });

  test("detectors can be disabled, unreadable or absent", async () => {
    const { change, redfish, bmc, nvue } = await start();
    await change({ wet: true, mode: DetectorMode.DISABLED });
    expect((await redfish(`${LEAKS}/LeakDetectors/leakage1`)).Status.State).toBe("Disabled");
    await change({ mode: DetectorMode.UNREADABLE, detector: "LEAKAGE-2" });
    expect((await bmc(first, `${LEAKS}/LeakDetectors/leakage2`)).status).toBe(500);
    const leakage = await nvue("platform/environment/leakage");
    expect(leakage).toMatchObject({ "LEAKAGE-1": { state: "N/A" }, "LEAKAGE-2": null });
    await change({ hasDetectors: false, seenBy: Observer.BMC });
    expect(await redfish("Chassis/MGX_BMC_0/ThermalSubsystem")).not.toHaveProperty("LeakDetection");
    expect((await bmc(first, LEAKS)).status).toBe(404);
    expect(await nvue("platform/environment/leakage")).toEqual(leakage);
  });

  test("ports go down, and show only in the operational tree", async () => {
    const { change, nvue } = await start();
    await change({ portsDown: 3 });
    const ports = Object.values(await nvue("interface?rev=operational")).filter(({ type }) => type === "nvl");
    expect([ports.length, ports.filter(({ link }) => link.state.down).length]).toEqual([144, 3]);
    expect(await nvue("interface")).toEqual({});
  });

  test("NVOS is silent while the tray is off, and the BMC too once it is dead", async () => {
    const { control, redfish, listens, state } = await start();
    expect([await listens(443), await listens(9352)]).toEqual([true, false]);
    await expect.poll(() => state(first)).toMatchObject({ portProbes: 1, nvueConnections: 0 });
    await control.changeSwitch({ bmcMac, powerOn: false });
    expect(await listens(443)).toBe(false);
    expect(await redfish(ASIC)).toMatchObject({ Reading: null, Status: { State: "UnavailableOffline" } });
    await control.changeSwitch({ bmcMac, powerOn: true });
    await control.injectFault({ kind: FaultKind.TRAY_DEAD, bmcMac });
    expect(await listens(443)).toBe(false);
    await expect(redfish(ASIC)).rejects.toThrow("socket hang up");
  });

  test.each([
    [{ heat: Heat.FATAL, sensor: "nowhere" }, "sensor: "],
    [{ heat: Heat.FATAL, wet: true, detector: "LEAKAGE-7" }, "detector: "],
    [{ heat: Heat.FATAL, portsDown: 145 }, "ports_down: "],
  ])("%j is refused whole", async (request, message) => {
    const { change, state } = await start();
    await expect(change(request)).rejects.toThrow(message);
    expect((await state(first)).health.heat).toEqual({});
  });
});
