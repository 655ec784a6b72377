// Trays as they leave the factory, whatever the inventory says of their NVOS login.
import { vaultClient } from "@signalbox/bus";
import { whyWeakForNvos } from "@signalbox/model";
import { FaultKind, JobKind } from "@signalbox/simulator";
import { describe, expect, onTestFinished, test } from "vitest";
import { chooseFirstPassword } from "../../apps/component-manager/src/jobs/first-password.ts";
import { operatorOf } from "../cli/operator.fixture.ts";
import { eventually, type TestSwitch } from "../site.fixture.ts";
import { operateSite } from "./operator.fixture.ts";

const backend = { host_name: "{name}.nvos.example" };
const site = await operateSite({ settings: { signalbox: { backend, switch: { attempts: 3 } } } });
const { api, sim, until, device } = site;
await sim.configure({ switchNames: { inCertificate: ["*.nvos.example"], dnsDomain: "" } });
await site.startReplica("component-manager");
await site.startReplica("switch-controller");
const cli = operatorOf(site);
const vault = vaultClient(site.servers.bus);

const has = (text: string) => expect.stringContaining(text);
const loginOf = ({ mac }: TestSwitch) => api.nvosLogins.getNvosLogin({ switch: mac });

/** `password` is what the inventory says. */
const freshSwitch = (password: string | undefined, prepare: (one: TestSwitch) => unknown = () => {}) =>
  site.newSwitch(async (one) => {
    await sim.changeSwitch({ bmcMac: one.mac, factoryFresh: true });
    Object.assign(one.entry, { nvos_username: password && "admin", nvos_password: password });
    await prepare(one);
  });

/** Waits until the switch is usable and has been read, and gives its password, which the vault must have. */
async function settled(one: TestSwitch) {
  await until(one, {
    usable: true,
    attention: undefined,
    findings: [],
    slotNumber: one.spec.slot,
    identity: { nvosSerialNumber: one.spec.serial, nvosProblem: "", doubts: [] },
    versions: { problem: "", components: expect.arrayContaining([expect.objectContaining({ component: "NVOS" })]) },
  });
  const { nvosPassword: password } = await device(one);
  expect(await loginOf(one)).toMatchObject({ username: "admin", password, unconfirmedPassword: undefined });
  return password;
}

const inError = (one: TestSwitch) =>
  until(one, {
    state: "Error",
    explanation: { code: "nvosLoginRefused", advice: has("credential set nvos"), nextAction: { kind: "resume" } },
  });

describe.concurrent("at a site without an NVOS password", () => {
  test("X42 a tray whose login works gets no extra job", async () => {
    const one = await site.newSwitch();
    expect(await settled(one)).toBe(one.spec.nvosPassword);
    expect(await device(one)).toMatchObject({ failedLogins: 0, jobsSubmitted: { disableMtls: 1, password: 0 } });
  });

  test("X42 a fresh tray gets the inventory's password, at the cost of one refused login", async () => {
    const one = await freshSwitch("Wanted-password-1");
    expect(await settled(one)).toBe("Wanted-password-1");
    expect(await device(one)).toMatchObject({ failedLogins: 1, jobsSubmitted: { disableMtls: 2, password: 1 } });
  });

  test.for([
    ["the factory's", "admin", 2],
    ["none", undefined, 1],
  ])(
    "X42 where the inventory has %s, one is generated, which an import leaves alone",
    async ([, given, disableMtls]) => {
      const one = await freshSwitch(given);
      const password = await settled(one);
      expect(whyWeakForNvos(password)).toBeUndefined();
      expect(await device(one)).toMatchObject({ failedLogins: 0, jobsSubmitted: { disableMtls, password: 1 } });
      await one.importAgain();
      expect((await loginOf(one)).password).toBe(password);
    },
  );

  test("X42 replicas that race generate one password", async () => {
    const seen = await Promise.all(
      Array.from({ length: 8 }, async () => {
        const own = vaultClient(site.servers.bus);
        return (await own.read(await chooseFirstPassword(own, "02:FF:00:00:00:01", null)))?.password;
      }),
    );
    expect([...new Set(seen)]).toEqual([expect.any(String)]);
  });

  test("X42 a password that is set by a job whose reply is lost is in the vault first, and is found to work", async () => {
    const one = await freshSwitch("admin", async (fresh) => {
      await site.holdJobs(fresh, JobKind.PASSWORD);
      await sim.injectFault({ kind: FaultKind.REPLY_LOST, bmcMac: fresh.mac, jobKind: JobKind.PASSWORD, times: 1 });
    });
    await eventually(() => device(one), { jobsSubmitted: { password: 1 } });
    const { password, unconfirmedPassword } = await loginOf(one);
    expect([password, (await device(one)).nvosPassword]).toEqual(["admin", "admin"]);
    await site.cure(one);
    expect(await settled(one)).toBe(unconfirmedPassword);
  });

  test("X42 a tray with an unknown password keeps it, is then left alone, and goes on once the vault has it", async () => {
    const one = await site.newSwitch(({ mac }) => sim.changeSwitch({ bmcMac: mac, nvosPassword: "set-by-hand" }));
    await inError(one);
    await until(one, { versions: { problem: has("has not found an NVOS login") } });
    await expect(api.forge.getSwitchNvosCredentials({ switchId: { id: one.id } })).rejects.toThrow("held back");
    expect(await device(one)).toMatchObject({ failedLogins: 3, nvueRequests: 0, nvosPassword: "set-by-hand" });

    await api.nvosLogins.setNvosLogin({ switch: one.name, username: "", password: "set-by-hand" });
    await site.succeeds((await site.resume(one)).operation);
    expect(await settled(one)).toBe("set-by-hand");
    expect(await device(one)).toMatchObject({ failedLogins: 3, jobsSubmitted: { password: 1 } });
  });

  test("X42 a reason that quotes the generated password is stored without it, and a resume sets that same one", async () => {
    const one = await freshSwitch("admin", async ({ mac }) => {
      const { password } = await vault.read(await chooseFirstPassword(vault, mac, null));
      const message = `cannot type ${password}`;
      await sim.injectFault({ kind: FaultKind.JOB_FAILS, bmcMac: mac, jobKind: JobKind.PASSWORD, times: 1, message });
    });
    expect((await inError(one)).explanation.summary).toContain("cannot type [redacted]");
    const { unconfirmedPassword } = await loginOf(one);
    await site.succeeds((await site.resume(one)).operation);
    expect(await settled(one)).toBe(unconfirmedPassword);
  });

  test("a switch whose name makes no host name is sent nothing, until that is corrected", async () => {
    const one = await site.newSwitch(({ entry }) => Object.assign(entry.metadata, { name: "row 3, top" }));
    await until(one, { explanation: { summary: has("is no host name") } });
    expect((await device(one)).jobsSubmitted.disableMtls).toBe(0);
    Object.assign(one.entry.metadata, { name: "row-3-top" });
    await one.importAgain();
    await settled(one);
  });
});

test("X42 the site's newest password cures one that NVOS finds too soft, and goes to no tray that has its own", async () => {
  onTestFinished(() => vault.delete("signalbox/site/nvos"));
  const soft = await freshSwitch("soft");
  expect((await inError(soft)).explanation.summary).toContain("BAD PASSWORD");

  const store = (input: string) => cli.ok("credential set site-nvos", { input });
  expect(await cli.refused("credential set site-nvos", { input: "Too-short-1" })).toContain("16 characters");
  await store("The-first-of-the-site-1");
  await store("The-second-of-the-site-2");
  expect(await vault.read("switch_nvos/site/admin/v0")).toBeUndefined();

  await site.succeeds((await site.resume(soft)).operation);
  expect(await settled(soft)).toBe("The-second-of-the-site-2");
  expect(await cli.ok(`credential show nvos ${soft.name}`)).toMatch(/Password: +The-second-of-the-site-2/);

  const mistyped = await site.newSwitch(({ entry }) => Object.assign(entry, { nvos_password: "mistyped" }));
  await inError(mistyped);
  mistyped.entry.nvos_password = mistyped.spec.nvosPassword;
  await mistyped.importAgain();
  await site.succeeds((await site.resume(mistyped)).operation);
  expect(await settled(mistyped)).toBe(mistyped.spec.nvosPassword);
});
