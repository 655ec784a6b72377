import { vaultClient } from "@signalbox/bus";
import { bmcLoginPath, pendingBmcLoginPath } from "@signalbox/model";
import { MaintenanceAction } from "@signalbox/proto/api";
import { FaultKind } from "@signalbox/simulator";
import { describe, expect, test } from "vitest";
import { operatorOf } from "../cli/operator.fixture.ts";
import { eventually, type TestSwitch } from "../site.fixture.ts";
import { operateSite } from "./operator.fixture.ts";

const PATCH = "Account.Password";

async function rotatingSite(options: Parameters<typeof operateSite>[0]) {
  const site = await operateSite(options);
  const cli = operatorOf(site);
  const vault = vaultClient(site.servers.bus);
  const record = async ({ mac }: TestSwitch) =>
    (await site.rows("select * from site.rotation_records where bmc_mac = $1 and family = 'bmc'", mac))[0];
  const target = async () =>
    (await site.rows("select target_version from site.rotation_targets where family = 'bmc'"))[0].target_version;
  return {
    ...site,
    cli,
    vault,
    record,
    rotate: (flags = "") => cli.ok(`credential rotate bmc --yes ${flags}`.trim()),
    force: ({ id }: TestSwitch) => cli.ok(`credential force bmc ${id} --yes`),
    fault: ({ mac }: TestSwitch, kind: FaultKind, rest = {}) => site.sim.injectFault({ kind, bmcMac: mac, ...rest }),
    /** Waits for the target, and gives the device, which must take the vault's login and never have locked. */
    async converged(one: TestSwitch) {
      await eventually(() => record(one), { current_version: await target(), staged_version: null, forced: false });
      const device = await site.device(one);
      expect(device).toMatchObject({ bmcPassword: (await vault.read(bmcLoginPath(one.mac))).password, bmcLockouts: 0 });
      return device;
    },
  };
}

// Rotation is off at the first two, so only the switch that a test forces is rotated.
const site = await rotatingSite({});
const nsm = await rotatingSite({ backend: "nsm" });
const enabled = await rotatingSite({ backend: null, settings: { bmc_rotation_enabled: true } });
const { api, device, record, fault, force, converged, vault } = site;

test("W22 W30 every BMC of a site with no backend is rotated and goes straight back to Ready, unless it is retained", async () => {
  const { switches } = await enabled.readyRack(2);
  const kept = await enabled.readySwitch(({ entry }) => Object.assign(entry, { bmc_retain_credentials: true }));
  await enabled.rotate("--wait");
  for (const one of switches) {
    expect(await enabled.converged(one)).toMatchObject({ bmcPasswordChanges: 1, bmcFailedLogins: 0 });
    expect(await enabled.history(one)).toEqual(expect.arrayContaining(["RotatingBmc"]));
    expect(await enabled.show(one)).toMatchObject({ state: "Ready", phase: "Running", usable: true });
  }
  expect((await enabled.device(kept)).bmcPassword).toBe(kept.spec.bmcPassword);

  await enabled.rotate("--per-switch --wait");
  const [one, other] = await Promise.all(switches.map(enabled.converged));
  expect(one.bmcPassword).not.toBe(other.bmcPassword);
  await enabled.rotate("--wait");
  expect(await enabled.vault.list("signalbox/passwords/", "", 0)).toEqual([]);
});

test("W22 W24 with rotation off only a forced BMC is rotated, and forcing it again verifies its login", async () => {
  const [one, other] = (await site.readyRack(2)).switches;
  await site.rotate();
  await force(one);
  await converged(one);
  await force(one);
  expect(await converged(one)).toMatchObject({ bmcPasswordChanges: 1 });
  expect(await device(other)).toMatchObject({ bmcPasswordChanges: 0 });

  await site.sim.changeSwitch({ bmcMac: one.mac, bmcPassword: "Changed-by-hand-1" });
  await force(one);
  await eventually(() => record(one), { last_error_code: "bmcLoginRefused", forced: false });
});

test.each(["", "--per-switch"])("W04 a factory BMC gets the target %s and its record at discovery", async (flags) => {
  await site.rotate(flags);
  const one = await site.readySwitch((tray) => fault(tray, FaultKind.BMC_PASSWORD_CHANGE_REQUIRED));
  expect(await converged(one)).toMatchObject({ bmcPasswordChanges: 1 });
  expect(await record(one)).toMatchObject({ password_set_at: expect.any(Date), current_per_switch: flags !== "" });
  expect(await site.history(one)).not.toContain("RotatingBmc");
});

test("W29 a BMC that was changed by hand is rotated once its login is stored", async () => {
  const one = await site.readySwitch();
  await site.sim.changeSwitch({ bmcMac: one.mac, bmcPassword: "Changed-by-hand-1" });
  await site.rotate();
  await force(one);
  await eventually(() => record(one), { last_error_code: "bmcLoginRefused" });
  await site.cli.ok(`credential set bmc ${one.id}`, { input: "Changed-by-hand-1" });
  await converged(one);
});

test("W29 a BMC that rejects the password stays in service with its old one", async () => {
  const one = await site.readySwitch();
  await fault(one, FaultKind.BMC_REFUSES_PASSWORD);
  await site.rotate();
  await force(one);
  await eventually(() => record(one), { last_error_code: "rejected", staged_version: null });
  await site.succeeds((await site.ask(one, MaintenanceAction.RESTART)).operation);
});

describe("while it is unknown which password a BMC has", () => {
  /** The BMC carries the change out and falls silent, so the switch is quarantined with the old login in the vault. */
  async function uncertainSwitch(at = site) {
    const one = await at.readySwitch();
    await at.fault(one, FaultKind.BMC_REPLY_HANGS, { rpc: PATCH });
    await at.rotate();
    await at.force(one);
    await eventually(() => at.device(one), { bmcPasswordChanges: 1 });
    await at.fault(one, FaultKind.BMC_HTML);
    await at.sim.clearFaults({ bmcMac: one.mac, kind: FaultKind.BMC_REPLY_HANGS });
    await eventually(() => at.record(one), { staged_version: expect.any(Number), failures: 1 });
    expect((await at.vault.read(bmcLoginPath(one.mac))).password).toBe(one.spec.bmcPassword);
    return one;
  }

  test.each([
    ["RMS", site],
    ["NSM", nsm],
  ])("X36 the emergency power-off works through %s", async (_, at) => {
    const one = await uncertainSwitch(at);
    await at.succeeds((await at.ask(one, MaintenanceAction.POWER_OFF, { direct: true })).operation);
    expect(await at.device(one)).toMatchObject({ powerOn: false, bmcLockouts: 0 });
  });

  test("W23 nobody else gets its login, until a probe has found out", async () => {
    const one = await uncertainSwitch();
    const fetchLogin = () => api.forge.getBmcCredentials({ macAddr: one.mac });
    await expect(fetchLogin()).rejects.toThrow("held back");
    expect(await site.ask(one, MaintenanceAction.RESTART, { direct: true })).toMatchObject({
      code: "passwordUncertain",
    });
    // RMS would be given the BMC's login with a request for the versions.
    await api.refresh.refreshSwitches({ filter: site.filter(one) });
    await site.until(one, {
      versions: { components: expect.arrayContaining([expect.objectContaining({ source: "nvue" })]) },
    });

    await site.cure(one);
    await site.cli.run(`switch refresh ${one.id}`);
    await eventually(fetchLogin, { credentials: { type: { value: { password: (await device(one)).bmcPassword } } } });
    await site.succeeds((await site.ask(one, MaintenanceAction.RESTART)).operation);
    await force(one);
    expect(await converged(one)).toMatchObject({ bmcPasswordChanges: 1, bmcFailedLogins: 0 });
  });

  test("I its password outlives its switch and its inventory entry, and is found when it is imported again", async () => {
    const one = await uncertainSwitch();
    await site.cli.ok(`switch delete ${one.id} --force --expected --yes`);
    await site.cure(one);
    await one.importAgain();
    await site.until(one, { state: "Ready" });
    expect(await converged(one)).toMatchObject({ bmcPasswordChanges: 1 });
  });

  test("W28 a vault that is down keeps the switch rotating, and it heals when that is back", async () => {
    const one = await site.readySwitch();
    await fault(one, FaultKind.BMC_REPLY_HANGS, { rpc: PATCH });
    await site.rotate();
    await force(one);
    await eventually(() => device(one), { bmcPasswordChanges: 1 });
    await site.stopService("credential-vault");
    try {
      await site.cure(one);
      await site.until(one, {
        state: "RotatingBmc",
        explanation: { summary: expect.stringContaining("credential-vault") },
      });
      expect(await record(one)).toMatchObject({ failures: 0, quarantined_until: null });
    } finally {
      await site.startService("credential-vault");
    }
    expect(await converged(one)).toMatchObject({ bmcPasswordChanges: 1, bmcFailedLogins: 0 });
    expect(await vault.read(pendingBmcLoginPath(one.mac))).toBeUndefined();
  });
});
