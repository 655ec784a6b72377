import { GATEWAY_KEY_PATH, importedLoginPath, SITE_BMC_LOGIN_PATH } from "@signalbox/model";
import { BmcFailureKind as Kind } from "@signalbox/proto/internal";
import { FaultKind } from "@signalbox/simulator";
import { acknowledgeUnprobed, suppress } from "@signalbox/store";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startSimulatedRig } from "./gateway.fixture.ts";

let rig: Awaited<ReturnType<typeof startSimulatedRig>>;
beforeAll(async () => {
  rig = await startSimulatedRig();
});
afterAll(() => rig.stop());

describe("with two replicas", () => {
  beforeAll(async () => {
    const replicas = [await rig.startGateway(), await rig.startGateway()];
    return () => Promise.all(replicas.map(({ stop }) => stop()));
  });

  test("a tray is identified by its own chassis, not by the BMC's board", async () => {
    const { bmc, spec } = await rig.nextTray();
    expect(await rig.inspect(bmc)).toMatchObject({
      isSwitch: true,
      serialNumber: spec.serial,
      manufacturer: "NVIDIA",
      model: "N5110_LD",
      partNumber: "920-9K36F-00MV-GS0",
      powerState: "on",
      health: "OK",
      report: { vendor: "NVIDIA", chassis: [{ id: "MGX_NVSwitch_0" }], systems: [{ id: "System_0" }], service: [] },
    });
  });

  test("the inventory has every chassis and firmware version, without placeholders", async () => {
    const { bmc, state } = await rig.nextTray();
    const { report } = await rig.inspect(bmc, { withInventory: true });
    expect(report.chassis).toHaveLength(12);
    expect(report.chassis[0].id).toBe("MGX_NVSwitch_0");
    expect(report.chassis.find(({ id }) => id === "CPLD_0")).toEqual({ id: "CPLD_0", manufacturer: "Lattice" });
    expect(Object.keys(report.firmwareVersions)).toHaveLength(11);
    expect(report.firmwareVersions.MGX_FW_BMC_0).toBe((await state()).versions.bmc);
  });

  test("filler is no serial, and the BMC board's does not take its place", async () => {
    const { bmc, fault } = await rig.nextTray();
    for (const message of ["NA", "0000000000000000", "FFFFFFFF", "Default string"]) {
      await fault(FaultKind.BMC_SERIAL_NA, { message });
      expect(await rig.inspect(bmc)).toMatchObject({ isSwitch: true, serialNumber: "" });
      await rig.control.clearFaults({ bmcMac: bmc.mac });
    }
  });

  test("Chassis_0 has the serial of a Vera Rubin tray, unless the switch was recorded with its system's", async () => {
    const { bmc, spec, fault } = await rig.nextTray();
    await fault(FaultKind.BMC_SERIAL_ON_CHASSIS, { message: "BOARD-7" });
    // Enough for one of the replicas to go by the layout that it remembers.
    for (let probe = 0; probe < 3; probe++)
      expect(await rig.inspect(bmc)).toMatchObject({ isSwitch: true, serialNumber: spec.serial });
    expect(await rig.inspect({ ...bmc, serialNumber: "BOARD-7" })).toMatchObject({ serialNumber: "BOARD-7" });

    await fault(FaultKind.BMC_RESOURCE_FAILS, { message: "500 Chassis/Chassis_0" });
    expect(await rig.inspect(bmc)).toEqual({ kind: Kind.SERVER_ERROR, message: expect.stringMatching(/Chassis_0/) });
  });

  test("power and health are read afresh each time", async () => {
    const { bmc, fault } = await rig.nextTray();
    await Promise.all([rig.inspect(bmc), rig.inspect(bmc), rig.inspect(bmc)]);
    await fault(FaultKind.BMC_HEALTH_CRITICAL);
    await rig.control.changeSwitch({ bmcMac: bmc.mac, powerOn: false });
    expect(await rig.inspect(bmc)).toMatchObject({ powerState: "off", health: "Critical" });
  });

  test.each([
    ["BMC_HTML", Kind.BAD_ANSWER, /a web page/, 1],
    ["BMC_HUGE_BODY", Kind.BAD_ANSWER, /larger than 2 MiB/, 1],
    ["BMC_ENDLESS_PAGES", Kind.BAD_ANSWER, /do not end/, 65],
    ["BMC_FOREIGN_LINK", Kind.BAD_ANSWER, /another host, https:\/\/127.255.255.254/, 1],
    ["BMC_DROPS_CONNECTION", Kind.UNREACHABLE, /did not answer GET/, 2],
  ])("%s costs one bounded failure, and the next probe works", async (name, kind, message, requests) => {
    const { bmc, fault, state } = await rig.nextTray();
    await fault(FaultKind[name]);
    expect(await rig.inspect(bmc)).toEqual({ kind, message: expect.stringMatching(message) });
    expect((await state()).bmcRequests).toBe(requests);
    expect((await rig.control.getStats()).unknownHostRequests).toBe(0);
    await rig.control.clearFaults({ bmcMac: bmc.mac });
    expect(await rig.inspect(bmc)).toMatchObject({ isSwitch: true });
  });

  test("a busy BMC is asked again, unless its Retry-After lies beyond the deadline", async () => {
    const { bmc, fault, state } = await rig.nextTray();
    await fault(FaultKind.BMC_BUSY, { message: "3600", times: 1 });
    expect(await rig.inspect(bmc)).toMatchObject({ kind: Kind.BUSY });
    expect((await state()).bmcRequests).toBe(1);
    await fault(FaultKind.BMC_BUSY, { message: "0", times: 2 });
    expect(await rig.inspect(bmc)).toMatchObject({ isSwitch: true });
  });

  test("50 BMCs that never answer delay no other", async () => {
    const hanging = await Promise.all(Array.from({ length: 50 }, rig.nextTray));
    const healthy = await Promise.all(Array.from({ length: 50 }, rig.nextTray));
    await Promise.all(hanging.map(({ fault }) => fault(FaultKind.BMC_HANGS)));
    let answered = 0;
    const stuck = hanging.map(({ bmc }) => rig.inspect(bmc).finally(() => answered++));
    await expect
      .poll(
        async () =>
          (await rig.control.listFaults()).filter(({ fault, hits }) => fault.kind === FaultKind.BMC_HANGS && hits)
            .length,
      )
      .toBe(50);
    const trays = await Promise.all(healthy.map(({ bmc }) => rig.inspect(bmc)));
    expect(trays.map((tray) => tray.serialNumber)).toEqual(healthy.map(({ spec }) => spec.serial));
    expect(answered).toBe(0);
    await rig.control.clearFaults({ kind: FaultKind.BMC_HANGS });
    await Promise.all(stuck);
  });

  test("a missing login, a bad address and a bad MAC each say so, and send nothing", async () => {
    const { bmc, state } = await rig.nextTray();
    const empty = importedLoginPath("bmc", bmc.mac, "empty");
    expect(await rig.inspect({ ...bmc, loginPaths: [empty] })).toMatchObject({ kind: Kind.NO_LOGIN });
    expect((await rig.inspect({ ...bmc, ip: `x@${bmc.ip}` })).message).toMatch(/not an IP address/);
    await expect(rig.inspect({ ...bmc, mac: "02:\0" })).rejects.toThrow(/not a MAC/);
    expect((await state()).bmcRequests).toBe(0);
    expect(await rig.inspect({ ...bmc, loginPaths: [empty, ...bmc.loginPaths] })).toMatchObject({ isSwitch: true });
  });

  test("a caller cannot have any secret but the BMC's own login sent to it", async () => {
    const [{ bmc, state }, { bmc: other }] = [await rig.nextTray(), await rig.nextTray()];
    const imported = [importedLoginPath("bmc", other.mac, "one"), importedLoginPath("nvos", bmc.mac, "one")];
    for (const path of [...other.loginPaths, ...imported, SITE_BMC_LOGIN_PATH, GATEWAY_KEY_PATH]) {
      await expect(rig.inspect({ ...bmc, loginPaths: [path] })).rejects.toThrow(`${path} is not a login of the BMC`);
    }
    expect((await state()).bmcRequests).toBe(0);
  });

  test("a refused password is backed off by all replicas before the account locks, and a new one ends the backoff", async () => {
    const { bmc, login, state } = await rig.nextTray();
    await rig.vault.write(bmc.loginPaths[0], { ...login, password: "not-the-password" });
    const refusals = await Promise.all(Array.from({ length: 20 }, () => rig.inspect(bmc)));
    expect(new Set(refusals.map(({ kind }) => kind))).toEqual(new Set([Kind.LOGIN_REFUSED]));
    expect((await state()).failedLogins).toBe(2);
    for (let round = 0; round < 12; round++) {
      await rig.endHold(bmc);
      await rig.inspect(bmc);
    }
    expect((await state()).failedLogins).toBe(6);
    expect((await rig.inspect(bmc)).message).toMatch(/no more tries/);

    await rig.vault.write(bmc.loginPaths[0], login);
    expect(await rig.inspect(bmc)).toMatchObject({ isSwitch: true });
    expect(await rig.gateway.forgetBmc({ mac: bmc.mac })).toMatchObject({ hadHold: false });
  });

  test("a password that is put right on the BMC works after the pause, or at once when the backoff is forgotten", async () => {
    for (const lift of [rig.endHold, ({ mac }) => rig.gateway.forgetBmc({ mac: mac.toLowerCase() })]) {
      const { bmc, login } = await rig.nextTray();
      await rig.control.changeSwitch({ bmcMac: bmc.mac, bmcPassword: "changed-by-someone" });
      expect(await rig.inspect(bmc)).toMatchObject({ kind: Kind.LOGIN_REFUSED });
      await rig.control.changeSwitch({ bmcMac: bmc.mac, bmcPassword: login.password });
      await lift(bmc);
      expect(await rig.inspect(bmc)).toMatchObject({ isSwitch: true });
    }
  });

  test("one stray 401 heals within the call, and leaves no session", async () => {
    const { bmc, fault, state } = await rig.nextTray();
    await fault(FaultKind.BMC_STRAY_401);
    expect(await rig.inspect(bmc, { withInventory: true })).toMatchObject({ isSwitch: true });
    expect((await state()).bmcSessions).toBe(0);
    expect(await rig.gateway.forgetBmc({ mac: bmc.mac })).toMatchObject({ hadHold: false });
  });

  test("S58 a probe that arrives after its BMC's suppression was acknowledged sends nothing", async () => {
    const { bmc, state } = await rig.nextTray();
    await suppress(rig.servers.db, [{ mac: bmc.mac, subsystem: "site_explorer", reason: "test" }]);
    expect(await rig.inspect(bmc)).toMatchObject({ isSwitch: true });
    const { bmcRequests } = await state();
    await acknowledgeUnprobed(rig.servers.db);
    expect(await rig.inspect(bmc)).toMatchObject({ message: expect.stringContaining("is suppressed") });
    expect(await state()).toMatchObject({ bmcRequests });
  });

  test("a demand for a new password is not taken for a wrong one", async () => {
    const { bmc, fault } = await rig.nextTray();
    await fault(FaultKind.BMC_PASSWORD_CHANGE_REQUIRED);
    expect(await rig.inspect(bmc)).toMatchObject({ kind: Kind.PASSWORD_CHANGE_REQUIRED });
    expect(await rig.gateway.forgetBmc({ mac: bmc.mac })).toMatchObject({ hadHold: false });
  });
});

test("the first probe takes five requests, and later ones two", async () => {
  await using _ = await rig.startGateway();
  const { bmc, state } = await rig.nextTray();
  await rig.inspect(bmc);
  expect((await state()).bmcRequests).toBe(5);
  await rig.inspect(bmc);
  expect((await state()).bmcRequests).toBe(7);
});

test("a BMC that hangs fails at the deadline", async () => {
  await using _ = await rig.startGateway({ timeout: "1s" });
  const { bmc, fault } = await rig.nextTray();
  await fault(FaultKind.BMC_HANGS);
  expect(await rig.inspect(bmc)).toEqual({
    kind: Kind.UNREACHABLE,
    message: expect.stringMatching(/timed out after 1 s/),
  });
});

test("a stop does not wait for a BMC that hangs, and does not blame it", async () => {
  const gateway = await rig.startGateway({ timeout: "1h" });
  const { bmc, fault, state } = await rig.nextTray();
  await fault(FaultKind.BMC_HANGS);
  const probe = expect(rig.inspect(bmc)).rejects.toThrow("the gateway is stopping");
  await expect.poll(async () => (await state()).bmcRequests).toBe(1);
  await gateway.stop();
  await probe;
});
