import { bmcLoginPath, pendingBmcLoginPath, versionPath } from "@signalbox/model";
import { BmcFailureKind as Kind, BmcPasswordOutcome as Outcome } from "@signalbox/proto/internal";
import { FaultKind } from "@signalbox/simulator";
import { afterAll, expect, test, vi } from "vitest";
import { readBmcStates } from "./check.ts";
import { startSimulatedRig } from "./gateway.fixture.ts";
import { keepLogin } from "./logins.ts";

const { CHANGED, RECOVERED, FOUND, UNCHANGED, UNKNOWN } = Outcome;
const [V1, V2, UNSTORED] = [1, 2, 3].map((version) => ({ version, perSwitch: false }));
const [FIRST, SECOND] = ["Site-password-one-1", "Site-password-two-2"];
const PATCH = { rpc: "Account.Password" };

const rig = await startSimulatedRig();
await rig.startGateway();
await rig.vault.write(versionPath("bmc", V1), { username: "", password: FIRST });
await rig.vault.write(versionPath("bmc", V2), { username: "", password: SECOND });
afterAll(() => rig.stop());

/** A switch in service, whose certificate is pinned. */
async function inService() {
  const tray = await rig.nextTray();
  const bmc = { ...tray.bmc, serialNumber: tray.spec.serial };
  await rig.inspect(bmc);
  return {
    ...tray,
    bmc,
    change: (version, request) => rig.changePassword(bmc, version, request),
    stored: async () => (await rig.vault.read(bmcLoginPath(bmc.mac))).password,
    pending: () => rig.vault.read(pendingBmcLoginPath(bmc.mac)),
    byHand: (bmcPassword) => rig.control.changeSwitch({ bmcMac: bmc.mac, bmcPassword }),
    clear: () => rig.control.clearFaults({ bmcMac: bmc.mac }),
  };
}

const callsOf = async (rpc) => (await rig.control.getStats()).calls[rpc] ?? 0;

/** Starts a change, and holds the BMC's reply once it has carried it out. */
async function heldChange(tray) {
  await tray.fault(FaultKind.BMC_REPLY_HANGS, PATCH);
  const reply = tray.change(V1);
  await vi.waitFor(async () => expect((await tray.state()).bmcPassword).toBe(FIRST), 10_000);
  return { reply };
}

test("W25 W27 the password is set once, with the lockout policy, and is stored under the same user name", async () => {
  const { change, bmc, login, state, pending } = await inService();
  const before = await callsOf("AccountService");
  expect(await change(V1)).toMatchObject({ outcome: CHANGED });
  expect(await callsOf("AccountService")).toBe(before + 1);
  expect(await rig.vault.read(bmcLoginPath(bmc.mac))).toEqual({ username: login.username, password: FIRST });
  expect(await pending()).toBeUndefined();
  expect(await change(V1)).toMatchObject({ outcome: FOUND });
  expect(await state()).toMatchObject({
    bmcPassword: FIRST,
    bmcPasswordChanges: 1,
    bmcFailedLogins: 0,
    bmcSessions: 0,
  });
});

test("W25 a BMC that does not take the lockout policy is rotated all the same", async () => {
  const { change, fault, stored } = await inService();
  await fault(FaultKind.BMC_DROPS_CONNECTION, { rpc: "AccountService" });
  expect(await change(V1)).toMatchObject({ outcome: CHANGED });
  expect(await stored()).toBe(FIRST);
});

test("W26 a lost reply is settled by logging in with the new password", async () => {
  const { change, fault, state, stored } = await inService();
  await fault(FaultKind.BMC_REPLY_CUT, PATCH);
  expect(await change(V1)).toMatchObject({ outcome: RECOVERED });
  expect(await stored()).toBe(FIRST);
  expect(await state()).toMatchObject({ bmcPasswordChanges: 1, bmcFailedLogins: 0 });
});

test("W26 after a lost request the old login stays, and the next try sets the password", async () => {
  const { change, fault, login, stored } = await inService();
  await fault(FaultKind.BMC_DROPS_CONNECTION, { ...PATCH, times: 1 });
  expect(await change(V1)).toMatchObject({ outcome: UNCHANGED, kind: Kind.UNREACHABLE });
  expect(await stored()).toBe(login.password);
  expect(await change(V1)).toMatchObject({ outcome: CHANGED });
});

test("W26 a change that the BMC carries out late is found by the next probe", async () => {
  const { bmc, byHand, change, fault, stored } = await inService();
  await fault(FaultKind.BMC_DROPS_CONNECTION, PATCH);
  await change(V1);
  await byHand(FIRST);
  expect(await rig.inspect(bmc)).toMatchObject({ isSwitch: true });
  expect(await stored()).toBe(FIRST);
});

test("W26 I a BMC that refuses a password because it has just got it is found to have it", async () => {
  const { byHand, change, clear, fault, pending, stored } = await inService();
  const before = await callsOf(PATCH.rpc);
  await fault(FaultKind.BMC_REFUSES_PASSWORD);
  await fault(FaultKind.BMC_REPLY_HANGS, PATCH);
  const reply = change(V1);
  await vi.waitFor(async () => expect(await callsOf(PATCH.rpc)).toBe(before + 1), 10_000);
  await byHand(FIRST);
  await clear();
  expect(await reply).toMatchObject({ outcome: RECOVERED });
  expect([await stored(), await pending()]).toEqual([FIRST, undefined]);
});

test("W27 I a call that has outlived its lease undoes no later change", async () => {
  const { bmc, change, login, pending, stored } = await inService();
  const keepFirst = () =>
    keepLogin(rig.vault, bmc.mac, { kind: "pending", login: { ...login, password: FIRST } }, login);
  await change(V1);
  await rig.vault.write(pendingBmcLoginPath(bmc.mac), { ...login, password: SECOND });
  await keepFirst();
  expect(await pending()).toMatchObject({ password: SECOND });
  await change(V2);
  await expect(keepFirst()).rejects.toThrow("meanwhile");
  expect(await stored()).toBe(SECOND);
});

test("W26 a change that was cut short is settled before a newer version is set", async () => {
  const tray = await inService();
  const { reply } = await heldChange(tray);
  await tray.fault(FaultKind.TRAY_DEAD);
  await rig.control.clearFaults({ bmcMac: tray.bmc.mac, kind: FaultKind.BMC_REPLY_HANGS });
  expect(await reply).toMatchObject({ outcome: UNKNOWN, kind: Kind.UNREACHABLE });
  expect(await tray.pending()).toEqual({ username: tray.login.username, password: FIRST });
  expect((await readBmcStates(rig.servers.db)).get(tray.bmc.mac)).toMatchObject({ isChanging: true });
  await tray.clear();
  expect(await tray.change(V2)).toMatchObject({ outcome: CHANGED });
  expect(await tray.stored()).toBe(SECOND);
  expect(await tray.state()).toMatchObject({ bmcPassword: SECOND, bmcFailedLogins: 0 });
});

test("W23 probes that meet a change wait for it, and none uses the old password", async () => {
  const tray = await inService();
  const { reply } = await heldChange(tray);
  const probes = Array.from({ length: 6 }, () => rig.inspect(tray.bmc));
  // The BMC's lease is not needed for this, so the probes have reached the gateway once it is answered.
  await rig.gateway.ping({});
  await tray.clear();
  await reply;
  for (const probe of await Promise.all(probes)) expect(probe).toMatchObject({ isSwitch: true });
  expect(await tray.state()).toMatchObject({ bmcFailedLogins: 0, bmcPasswordChanges: 1 });
});

test("W29 a refusal leaves the old login, and its message holds neither password", async () => {
  const { change, fault, login, stored } = await inService();
  await fault(FaultKind.BMC_REFUSES_PASSWORD, { message: "against our rules" });
  const { message, ...answer } = await change(V1);
  expect(answer).toMatchObject({ outcome: UNCHANGED, kind: Kind.PASSWORD_REJECTED });
  expect(message).toContain("against our rules [redacted]");
  for (const secret of [FIRST, login.password])
    for (const encoding of ["utf8", "base64", "hex"])
      expect(message).not.toContain(Buffer.from(secret).toString(encoding));
  expect(await stored()).toBe(login.password);
});

test("W29 a version that the vault lacks is named", async () => {
  const { change } = await inService();
  const message = "the vault holds no password at machines/bmc/site/root/v3";
  expect(await change(UNSTORED)).toMatchObject({ outcome: UNCHANGED, kind: Kind.NO_LOGIN, message });
});

test("W29 no number of tries and versions locks a BMC whose password was changed by hand", async () => {
  const { bmc, byHand, change, login, state } = await inService();
  await byHand("Somebody-elses-1");
  for (let version = 10; version < 18; version++) {
    expect(await change({ version, perSwitch: true })).toMatchObject({ kind: Kind.LOGIN_REFUSED });
    await rig.endHold(bmc);
  }
  expect(await state()).toMatchObject({ bmcLockouts: 0, bmcFailedLogins: 7 });
  await rig.vault.write(bmcLoginPath(bmc.mac), { ...login, password: "Somebody-elses-1" });
  expect(await change(V1)).toMatchObject({ outcome: CHANGED });
});

test("W29 an uncertain login is counted before it is sent, so that a crash cannot hide a refusal", async () => {
  const { bmc, byHand, clear, fault, login, state } = await inService();
  await byHand("Somebody-elses-1");
  const row = async (text) => (await rig.servers.db.$client.query(`${text} where mac = $1`, [bmc.mac])).rows[0];
  await row("update gateway.bmcs set is_changing = true, unanswered = 7");
  await fault(FaultKind.BMC_HANGS, { rpc: "POST" });
  const before = await callsOf("POST");
  const probe = rig.inspect(bmc);
  await vi.waitFor(async () => expect(await callsOf("POST")).toBe(before + 1), 10_000);
  expect(await row("select unanswered from gateway.bmcs")).toEqual({ unanswered: 9 });
  await clear();
  await probe;

  await row("update gateway.bmcs set unanswered = 9");
  await rig.endHold(bmc);
  expect((await rig.inspect(bmc)).message).toContain("switch trust-bmc");
  expect((await state()).bmcFailedLogins).toBe(1);
  await byHand(login.password);
  await rig.gateway.forgetBmc({ mac: bmc.mac });
  expect(await rig.inspect(bmc)).toMatchObject({ isSwitch: true });
});

test("G no password is sent to another tray, nor for a request that the switch has left behind", async () => {
  const { bmc, change, spec, state } = await inService();
  await expect(change(V1, { key: "an earlier one" })).rejects.toThrow("no longer waits");
  await rig.control.changeSwitch({ bmcMac: bmc.mac, serial: `${spec.serial}X` });
  expect(await change(V1)).toMatchObject({ outcome: UNCHANGED, serialNumber: `${spec.serial}X` });
  await rig.servers.db.$client.query("update gateway.bmcs set pin = 'AA:BB' where mac = $1", [bmc.mac]);
  expect(await change(V1)).toMatchObject({ outcome: UNCHANGED, kind: Kind.CERTIFICATE_CHANGED });
  expect((await state()).bmcPasswordChanges).toBe(0);
});

test("W24 verifying changes no password, and mends a stored login that is behind the BMC's", async () => {
  const { byHand, change, state, stored } = await inService();
  expect(await change(V1, { verifyOnly: true })).toMatchObject({ outcome: UNCHANGED, isSwitch: true });
  await byHand(FIRST);
  expect(await change(V1, { verifyOnly: true })).toMatchObject({ outcome: FOUND });
  expect(await stored()).toBe(FIRST);
  expect((await state()).bmcPasswordChanges).toBe(0);
});

test("W04 a factory BMC gets the target, which may be a password of its own", async () => {
  const firstPassword = { version: 4, perSwitch: true };
  const passwords = new Set();
  for (const { bmc, fault, state } of [await rig.nextTray(), await rig.nextTray()]) {
    await fault(FaultKind.BMC_PASSWORD_CHANGE_REQUIRED);
    const inspect = () => rig.gateway.inspectBmc({ bmc, withInventory: false, firstPassword });
    expect([(await inspect()).firstPassword, (await inspect()).firstPassword]).toEqual([CHANGED, FOUND]);
    const { bmcPassword } = await state();
    for (const path of [bmcLoginPath(bmc.mac), versionPath("bmc", firstPassword, bmc.mac)])
      expect((await rig.vault.read(path)).password).toBe(bmcPassword);
    passwords.add(bmcPassword);
  }
  expect(passwords.size).toBe(2);
});
