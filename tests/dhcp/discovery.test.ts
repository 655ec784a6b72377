import { listExpectedSwitches, subscribe } from "@signalbox/client";
import { CredentialCreationRequest, CredentialDeletionRequest, CredentialType } from "@signalbox/proto/forge";
import { FaultKind } from "@signalbox/simulator";
import { findEndpoints } from "@signalbox/store";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { startSite, type TestSite, type TestSwitch } from "../site.fixture.ts";
import {
  expectedStatus,
  lease,
  lookAgain,
  nvosMacOf,
  rackWithoutAddresses,
  struck,
  untilProblem,
} from "./discovery.fixture.ts";

let site: TestSite;
beforeAll(async () => {
  site = await startSite();
});
afterAll(() => site.stop());

async function oneSwitch() {
  const rack = await site.newRack(1);
  return { rack, one: rack.switches[0] as TestSwitch };
}

/** Until the end of the test. */
async function storeSiteWidePassword(password: string) {
  const { forge } = site.api;
  const kind = { credentialType: CredentialType.SiteWideBmcRoot };
  onTestFinished(async () => void (await forge.deleteCredential(CredentialDeletionRequest.create(kind))));
  await forge.createCredential(CredentialCreationRequest.create({ ...kind, password }));
}

describe("an expected switch that does not appear says why", () => {
  test.each([
    [FaultKind.BMC_NOT_A_SWITCH, "is not an NVLink switch's", true],
    [FaultKind.BMC_SERIAL_NA, "reports no serial number", false],
  ])("S01: %s, until that ends", async (kind, text, needsOperator) => {
    const { rack, one } = await oneSwitch();
    await site.sim.injectFault({ kind, bmcMac: one.mac });
    await site.importRacks(rack);
    await untilProblem(site, one, text, { switchId: "", needsOperator });

    await site.sim.clearFaults({ bmcMac: one.mac });
    await expect.poll(() => expectedStatus(site, one)).toMatchObject({ switchId: one.id, problem: "" });
  });

  test("S01: it reports zeros for a serial number, until Chassis_0 has the real one", async () => {
    const { rack, one } = await oneSwitch();
    await site.sim.injectFault({ kind: FaultKind.BMC_SERIAL_ON_CHASSIS, bmcMac: one.mac });
    await site.sim.injectFault({ kind: FaultKind.BMC_SERIAL_NA, bmcMac: one.mac, message: "0".repeat(16) });
    await site.importRacks(rack);
    await untilProblem(site, one, "reports no serial number", { switchId: "" });

    await site.sim.clearFaults({ kind: FaultKind.BMC_SERIAL_NA, bmcMac: one.mac });
    await expect.poll(() => expectedStatus(site, one)).toMatchObject({ switchId: one.id, problem: "" });
  });

  test("S01: its serial number is another switch's", async () => {
    const first = (await site.readyRack(1)).switches[0] as TestSwitch;
    const { rack, one } = await oneSwitch();
    await site.sim.changeSwitch({ bmcMac: one.mac, serial: first.spec.serial });
    await site.importRacks(rack);

    await untilProblem(site, one, `the switch with the BMC MAC ${first.mac}`, { switchId: "", needsOperator: true });
    expect(await site.show(first)).toMatchObject({ bmcMac: first.mac, bmcIp: first.spec.bmcIp, usable: true });
  });

  test("its password is wrong, until the inventory has the right one", async () => {
    const { rack, one } = await oneSwitch();
    one.entry.bmc_password = "not-the-password";
    await site.importRacks(rack);
    await untilProblem(site, one, "refused", { switchId: "", needsOperator: true });
    expect((await expectedStatus(site, one))?.problem).not.toContain("not-the-password");

    one.entry.bmc_password = one.spec.bmcPassword;
    await site.importRacks(rack);
    await site.until(one, { usable: true });
  });

  test("its BMC demands a new password, until there is a site-wide one", async () => {
    const { rack, one } = await oneSwitch();
    await site.sim.injectFault({ kind: FaultKind.BMC_PASSWORD_CHANGE_REQUIRED, bmcMac: one.mac });
    await site.importRacks(rack);
    await untilProblem(site, one, "password", { switchId: "", needsOperator: true });

    const password = "example-site-wide";
    await storeSiteWidePassword(password);
    await site.until(one, { usable: true });
    expect(await site.sim.getSwitch(one.mac)).toMatchObject({ bmcPassword: password });
  });

  test("its BMC demands a new password, and the inventory says to keep the factory's", async () => {
    const { rack, one } = await oneSwitch();
    await storeSiteWidePassword("example-site-wide");
    await site.sim.injectFault({ kind: FaultKind.BMC_PASSWORD_CHANGE_REQUIRED, bmcMac: one.mac });
    Object.assign(one.entry, { bmc_retain_credentials: true });
    await site.importRacks(rack);
    await untilProblem(site, one, "password", { switchId: "", needsOperator: true });
    expect(await site.sim.getSwitch(one.mac)).toMatchObject({ bmcPassword: one.spec.bmcPassword });

    Object.assign(one.entry, { bmc_retain_credentials: false });
    await site.importRacks(rack);
    await site.until(one, { usable: true });
  });

  test.each(["create_switches", "enabled"])("%s is off, and its BMC is left alone", async (key) => {
    const { rack, one } = await oneSwitch();
    await site.restartService("site-explorer", { site_explorer: { [key]: false } });
    try {
      await site.importRacks(rack);
      await untilProblem(site, one, `${key} is false`, { switchId: "", needsOperator: true });
      expect(await site.sim.getSwitch(one.mac)).toMatchObject({ bmcRequests: 0 });
    } finally {
      await site.restartService("site-explorer");
    }
    await site.until(one, { usable: true });
  });
});

describe("a switch that exists", () => {
  test("keeps its identity when its BMC reports another serial number", async () => {
    const one = (await site.readyRack(1)).switches[0] as TestSwitch;
    await site.sim.changeSwitch({ bmcMac: one.mac, serial: "REPLACED1" });
    await lookAgain(site, one);

    await untilProblem(site, one, `REPLACED1, not ${one.spec.serial}`, { switchId: one.id, needsOperator: true });
    expect(await site.show(one)).toMatchObject({ serialNumber: one.spec.serial });
  });

  test("X12: has its reachability published when it changes, and its power read", async () => {
    const one = (await site.readyRack(1)).switches[0] as TestSwitch;
    await site.sim.injectFault({ kind: FaultKind.BMC_DROPS_CONNECTION, bmcMac: one.mac });
    await lookAgain(site, one);
    const away = await site.until(one, { reachable: false, powerState: "on" });

    await site.sim.changeSwitch({ bmcMac: one.mac, powerOn: false });
    await site.sim.clearFaults({ bmcMac: one.mac });
    const back = await site.until(one, { reachable: true, powerState: "off" });
    expect(Number(back?.observedAt)).toBeGreaterThan(Number(away?.observedAt));

    const published = [];
    for await (const message of await subscribe({ ...site.servers.subscriber, switchId: one.id })) {
      if (message.kind !== "switch.conditions") continue;
      published.push(message.event.conditions.find(({ type }) => type === "Reachable")?.status);
      if (published.length === 2) break;
    }
    expect(published).toEqual(["False", "True"]);
  });
});

describe("addresses from DHCP", () => {
  test("S05: a switch waits for its BMC's lease, and then for its NVOS port's", async () => {
    const { rack, one } = await rackWithoutAddresses(site);
    await site.importRacks(rack);
    await untilProblem(site, one, "the BMC has no address", { needsOperator: true, bmcIp: "" });

    await lease(site, [one.spec.bmcMac, one.spec.bmcIp]);
    await site.until(one, { explanation: { summary: expect.stringContaining("has no address yet") }, nvosIp: "" });
    await lease(site, [one.spec.nvosMac, one.spec.nvosIp]);
    await site.until(one, { usable: true, bmcIp: one.spec.bmcIp, nvosIp: one.spec.nvosIp });
    expect(await expectedStatus(site, one)).toMatchObject({ bmcIp: one.spec.bmcIp, problem: "" });
  });

  test("leases from before the import count, and reach a switch that has not been discovered", async () => {
    const { rack, one } = await rackWithoutAddresses(site);
    await site.sim.injectFault({ kind: FaultKind.BMC_SERIAL_NA, bmcMac: one.mac });
    await lease(site, [one.mac, one.spec.bmcIp], [one.spec.nvosMac, one.spec.nvosIp]);
    await site.importRacks(rack);
    const endpoint = (await findEndpoints(site.servers.db, [one.mac])).get(one.mac);
    expect(endpoint).toMatchObject({ record: null, bmcIp: one.spec.bmcIp, nvosIp: one.spec.nvosIp });

    await site.sim.clearFaults({ bmcMac: one.mac });
    await site.until(one, { usable: true });
  });

  test("a changed address is followed, and one that another device takes over is given up", async () => {
    const { rack, one } = await rackWithoutAddresses(site);
    await lease(site, [one.mac, one.spec.bmcIp], [one.spec.nvosMac, one.spec.nvosIp]);
    await site.importRacks(rack);
    await site.until(one, { usable: true });

    const moved = { bmcIp: "127.200.1.1", nvosIp: "127.200.2.1" };
    await site.sim.changeSwitch({ bmcMac: one.mac, ...moved, powerOn: false });
    await lease(site, [one.mac, moved.bmcIp], [one.spec.nvosMac, moved.nvosIp]);
    await site.until(one, { ...moved, reachable: true, powerState: "off" });

    await lease(site, ["02:ff:00:00:00:01", moved.bmcIp]);
    await site.until(one, { bmcIp: "", nvosIp: moved.nvosIp, reachable: false });
  });

  test("a fixed address wins", async () => {
    const { rack, one } = await oneSwitch();
    await lease(site, [one.mac, "127.201.1.1"], [one.spec.nvosMac, "127.201.2.1"]);
    await site.importRacks(rack);
    await site.until(one, { usable: true, bmcIp: one.spec.bmcIp, nvosIp: one.spec.nvosIp });
  });

  test("S05: of two NVOS ports only the primary gates bring-up, and the other never stands in", async () => {
    const { rack } = await rackWithoutAddresses(site, 2);
    const [cabled, miscabled] = rack.switches as [TestSwitch, TestSwitch];
    const spare = (one: TestSwitch) => nvosMacOf(one).replace("02:00:00:02", "02:00:00:03");
    for (const one of rack.switches) {
      one.entry.nvos_interfaces = [{ mac_address: spare(one) }, { mac_address: one.spec.nvosMac, is_primary: true }];
      await lease(site, [one.mac, one.spec.bmcIp]);
    }
    await lease(site, [cabled.spec.nvosMac, cabled.spec.nvosIp], [spare(miscabled), "127.202.3.1"]);
    await site.importRacks(rack);
    const portAt = async (ip: string) => (await site.api.forge.findInterfaces({ ip })).interfaces[0];

    await site.until(cabled, { usable: true, nvosMac: nvosMacOf(cabled), nvosIp: cabled.spec.nvosIp });
    const linked = { macAddress: spare(miscabled), switchId: { id: miscabled.id }, primaryInterface: false };
    await expect.poll(() => portAt("127.202.3.1")).toMatchObject(linked);
    expect(await site.show(miscabled)).toMatchObject({ state: "Initializing/WaitForOsMachineInterface", nvosIp: "" });

    await lease(site, [miscabled.spec.nvosMac, miscabled.spec.nvosIp], [spare(cabled), "127.202.3.2"]);
    await site.until(miscabled, { usable: true, nvosIp: miscabled.spec.nvosIp });
    await expect.poll(() => portAt("127.202.3.2")).toMatchObject({ switchId: { id: cabled.id } });
    expect(await site.show(cabled)).toMatchObject({ nvosIp: cabled.spec.nvosIp });
  });
});

test("50 BMCs that accept and never answer delay no other switch", async () => {
  const racks = [];
  for (const size of [9, 9, 9, 9, 9, 5]) racks.push(await site.newRack(size));
  const hanging = racks.flatMap(({ switches }) => switches);
  for (const { mac } of hanging) await site.sim.injectFault({ kind: FaultKind.BMC_HANGS, bmcMac: mac });
  await site.importRacks(...racks);
  await expect.poll(() => struck(site, ...hanging)).toBe(50);

  await site.readyRack();

  // A whole rack has come up, and not one of the 50 first looks has ended.
  const macs = new Set(hanging.map(({ mac }) => mac));
  const statuses = (await Array.fromAsync(listExpectedSwitches(site.api))).filter(({ bmcMac }) => macs.has(bmcMac));
  expect(statuses.map(({ switchId, problem }) => switchId + problem)).toEqual(Array(50).fill(""));
});
