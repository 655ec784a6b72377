// Signalbox's own probes of BMCs, from the simulated tray to the stored reports.
import { OWN_SOURCES } from "@signalbox/model";
import { DetectorMode, FaultKind, Heat, Observer } from "@signalbox/simulator";
import { inTransaction, readHealth, requestExplorations } from "@signalbox/store";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { eventually, startSite, type TestSite, type TestSwitch } from "../site.fixture.ts";

const { bmc, sensors, bmcLeaks, trayLeak } = OWN_SOURCES;
const WELL = { alerts: [] };

let site: TestSite;
let spare: TestSwitch[];
beforeAll(async () => {
  site = await startSite({ settings: { signalbox: { health: { interval: "500ms" } } } });
  spare = (await site.readyRack(7)).switches;
});
afterAll(() => site.stop());

async function nextSwitch() {
  const one = spare.pop() as TestSwitch;
  const { db } = site.servers;
  const reports = async () => (await readHealth(db, "switch", [one.id])).get(one.id)?.merges ?? {};
  await eventually(reports, { [bmc]: WELL, [bmcLeaks]: WELL, [sensors]: WELL, [trayLeak]: WELL });
  return {
    one,
    reports,
    change: (health: object) => site.sim.changeHealth({ bmcMac: one.mac, seenBy: Observer.BMC, ...health }),
    fault: (kind: FaultKind, message = "") => site.sim.injectFault({ kind, bmcMac: one.mac, message }),
    heal: () => site.sim.clearFaults({ bmcMac: one.mac }),
    readEverything: () => inTransaction(db, (tx) => requestExplorations(tx, [one.mac], "firmware")),
    async readTwiceMore() {
      for (const _ of [1, 2]) {
        const last = (await reports())[bmcLeaks].observed_at;
        await eventually(async () => (await reports())[bmcLeaks].observed_at > last, true);
      }
    },
  };
}

const alerting = (...alerts: [target: string | undefined, classification: string][]) => ({
  alerts: alerts.map(([target, one]) => ({
    ...(target && { target }),
    classifications: expect.arrayContaining([one]),
  })),
});

describe.concurrent("a BMC's probes", () => {
  test("H19 H21 X39 a leak is found, outlasts its detector's failure, and ends when that reads dry", async () => {
    const { reports, change, readTwiceMore } = await nextSwitch();
    const leaking = {
      [bmcLeaks]: alerting(["LEAKAGE-5", "LeakDetector"]),
      [trayLeak]: alerting([undefined, "TrayLeak"]),
    };
    await change({ detector: "LEAKAGE-5", wet: true });
    await eventually(reports, leaking);
    for (const mode of [DetectorMode.UNREADABLE, DetectorMode.DISABLED]) {
      await change({ detector: "LEAKAGE-5", wet: false, mode });
      await readTwiceMore();
      expect(await reports()).toMatchObject(leaking);
    }
    await change({ mode: DetectorMode.WORKING });
    await eventually(reports, { [bmcLeaks]: WELL, [trayLeak]: WELL });
  });

  test("H19 X39 a disabled detector raises no leak, and a tray without any has an empty report", async () => {
    const { reports, change } = await nextSwitch();
    await change({ detector: "LEAKAGE-2", wet: true, mode: DetectorMode.DISABLED });
    await eventually(reports, { [bmcLeaks]: alerting(["LEAKAGE-2", "SensorFailure"]), [trayLeak]: WELL });
    await change({ hasDetectors: false });
    await eventually(reports, { [bmcLeaks]: { successes: [], alerts: [] } });
  });

  test("H18 X38 heat shows in the BMC's health and at its sensor, and a tray that is off has no failing sensors", async () => {
    const { one, reports, change } = await nextSwitch();
    await change({ heat: Heat.FATAL });
    await eventually(reports, {
      [bmc]: alerting(["chassis", "SensorCritical"], ["system", "SensorCritical"]),
      [sensors]: alerting(["MGX_NVSwitch_0_TEMP_0", "SensorFatal"]),
    });
    await site.sim.changeSwitch({ bmcMac: one.mac, powerOn: false });
    await eventually(reports, { [bmc]: WELL, [sensors]: WELL });
  });

  test("X38 a dead tray has an alert until it answers again", async () => {
    const { one, reports, fault, heal } = await nextSwitch();
    await fault(FaultKind.BMC_DROPS_CONNECTION);
    await eventually(reports, { [bmc]: { successes: [], alerts: [{ id: "BmcUnreachable" }] } });
    expect(await site.show(one)).toMatchObject({ reachable: false });
    await heal();
    await eventually(reports, { [bmc]: WELL });
  });

  test("X38 a firmware entry and a minor chassis that fail cost only themselves", async () => {
    const { one, reports, fault, heal, change, readEverything } = await nextSwitch();
    const target = { $case: "switchIds", value: { ids: [{ id: one.id }] } };
    const inventory = async () => (await site.api.forge.getComponentInventory({ target })).entries[0].report;
    const versions = async () => Object.keys((await inventory()).firmwareVersions).filter((id) => id !== "NVOS");
    await eventually(versions, { length: 11 });
    await fault(FaultKind.BMC_RESOURCE_FAILS, "500 MGX_FW_CPU_0");
    await fault(FaultKind.BMC_RESOURCE_FAILS, "503 Chassis/CPLD_0");
    await readEverything();
    await eventually(reports, { [bmc]: WELL, [sensors]: alerting(["CPLD_0", "SensorFailure"]) });
    await eventually(versions, { length: 10 });
    expect((await inventory()).firmwareVersions).not.toHaveProperty("MGX_FW_CPU_0");
    expect((await inventory()).lastExplorationError).toMatch(/503 to GET .*CPLD_0.*1 more/);

    await site.sim.changeSwitch({ bmcMac: one.mac, powerOn: false });
    await change({ wet: true });
    await site.until(one, { reachable: true, powerState: "off" });
    await eventually(reports, { [bmcLeaks]: alerting(["LEAKAGE-1", "LeakDetector"]) });
    await heal();
    await readEverything();
    await eventually(versions, { length: 11 });
    expect((await reports())[sensors]).toMatchObject(WELL);
  });

  test("X34 another tray's leak is not stored as this switch's", async () => {
    const { one, reports, change } = await nextSwitch();
    await site.sim.changeSwitch({ bmcMac: one.mac, serial: "ANOTHER1" });
    await eventually(reports, { [bmc]: { alerts: [{ id: "BmcUnreadable" }] } });
    await change({ wet: true });
    const requests = async () => (await site.sim.getSwitch(one.mac)).bmcRequests;
    const before = await requests();
    await eventually(async () => (await requests()) > before + 24, true);
    expect(await reports()).toMatchObject({ [bmcLeaks]: WELL, [trayLeak]: WELL });
  });

  test("X38 a BMC that answers with a web page is reachable, has no known power, and needs a person", async () => {
    const { one, reports, fault } = await nextSwitch();
    await fault(FaultKind.BMC_HTML);
    await site.until(one, {
      reachable: true,
      powerState: "unknown",
      explanation: { code: "bmcBadAnswer", needsOperator: true },
    });
    await eventually(reports, { [bmc]: { alerts: [{ id: "BmcUnreadable" }] } });
  });
});
