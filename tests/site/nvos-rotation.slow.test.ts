// Rotating NVOS passwords. Each test publishes the targets that it needs.
import { vaultClient } from "@signalbox/bus";
import { nvosLoginPath, siteNvosPasswordPath, versionPath } from "@signalbox/model";
import { ListPasswordsRequest, MaintenanceAction, RotatePasswordRequest, TakeHoldsRequest } from "@signalbox/proto/api";
import { NvSwitchComponent } from "@signalbox/proto/forge";
import { FaultKind, JobKind } from "@signalbox/simulator";
import { describe, expect, test } from "vitest";
import { eventually, type TestSwitch } from "../site.fixture.ts";
import { componentCalls } from "./components.fixture.ts";
import { APPLIED, configureSite } from "./config.fixture.ts";
import { manifestOf } from "./racks.fixture.ts";

const PASSWORD = "Configuring/RotateOsPassword";
const has = (text: string) => expect.stringContaining(text);

/** A backoff lasts a minute, so only forcing ends one here. */
async function rotatingSite(options = {}) {
  const site = await configureSite(options);
  const { api, device } = site;
  const vault = vaultClient(site.servers.bus);
  const statusOf = async (one: TestSwitch) =>
    (await api.rotation.listPasswords(ListPasswordsRequest.create({ family: "nvos", filter: site.filter(one) })))
      .passwords[0];
  return {
    ...site,
    vault,
    statusOf,
    publish: async (perSwitch = false) =>
      (await api.rotation.rotatePassword(RotatePasswordRequest.create({ family: "nvos", perSwitch }))).version,
    force: (one: TestSwitch) =>
      api.rotation.forceRotation({ family: "nvos", filter: site.filter(one), clear: false, dryRun: false }),
    /** Waits until the switch is Ready with that version, which the tray and the vault must both have. */
    async converged(one: TestSwitch, version: number) {
      await eventually(() => statusOf(one), { standing: "converged", version, forced: false, lastError: "" });
      await site.until(one, { state: "Ready", usable: true });
      const { perSwitch } = await statusOf(one);
      const source = versionPath("nvos", { version, perSwitch }, one.mac);
      const tray = await device(one);
      expect(tray).toMatchObject({ nvosPassword: (await vault.read(source))?.password, nvosLockouts: 0 });
      expect(await vault.read(nvosLoginPath(one.mac))).toEqual({ username: "admin", password: tray.nvosPassword });
      return tray;
    },
  };
}

const [site, faulty] = await Promise.all([rotatingSite({ racks: true }), rotatingSite()]);
await site.startReplica("switch-controller");
await site.startReplica("component-manager");

test("W12 W20 a held rack rotates one switch at a time, and stays Ready, whole and usable", async () => {
  const rack = await site.readyRack();
  const rackOf = async () => (await site.api.racks.getRack({ rackId: rack.id })).rack;
  await eventually(rackOf, { state: "Ready" });
  for (const one of rack.switches) await site.until(one, { state: "Ready" });
  await site.api.holds.takeHolds(TakeHoldsRequest.create({ rackIds: [rack.id], holder: "slurm", reason: "a job" }));
  for (const one of rack.switches) await site.holdJobs(one, JobKind.PASSWORD);
  const version = await site.publish();

  const waiting = new Set(rack.switches);
  while (waiting.size > 0) {
    const rotating = async () => {
      const devices = await Promise.all([...waiting].map(site.device));
      return [...waiting].filter((_, index) => devices[index].jobsSubmitted.password > 0);
    };
    await eventually(async () => (await rotating()).length, 1);
    const [one] = await rotating();
    expect(await site.show(one)).toMatchObject({
      state: PASSWORD,
      phase: "Running",
      usable: true,
      attention: undefined,
    });
    expect(await rackOf()).toMatchObject({ state: "Ready", attention: undefined });
    await expect(site.api.forge.getSwitchNvosCredentials({ switchId: { id: one.id } })).rejects.toThrow(
      "being changed",
    );
    expect(await rotating()).toEqual([one]);
    await site.cure(one);
    expect(await site.converged(one, version)).toMatchObject({ jobsSubmitted: { password: 1 } });
    expect((await site.history(one)).slice(-3)).toEqual(["Ready", PASSWORD, "Ready"]);
    waiting.delete(one);
  }
});

test("W13 in bring-up a tray gets the target: a fresh one with its first job, and an import does not undo that", async () => {
  await site.readySwitch();
  const version = await site.publish();
  const used = await site.newSwitch();
  const fresh = await site.newSwitch(({ mac }) => site.sim.changeSwitch({ bmcMac: mac, factoryFresh: true }));
  for (const one of [used, fresh]) {
    await site.until(one, { usable: true });
    expect((await site.converged(one, version)).jobsSubmitted.password).toBe(1);
    expect((await site.history(one)).filter((state) => state === PASSWORD)).toHaveLength(1);
    await one.importAgain();
    await site.converged(one, version);
  }
});

test("W04 W21 a password of its own goes when it is superseded, or the switch is decommissioned", async () => {
  const [one, other] = [await site.readySwitch(), await site.readySwitch()];
  const ownPaths = ({ mac }: TestSwitch) => site.vault.list(`signalbox/passwords/nvos/${mac}/`, "", 10);
  const first = await site.publish(true);
  const fresh = await site.readySwitch(({ mac }) => site.sim.changeSwitch({ bmcMac: mac, factoryFresh: true }));
  const trays = await Promise.all([one, other, fresh].map((each) => site.converged(each, first)));
  expect(new Set(trays.map(({ nvosPassword }) => nvosPassword)).size).toBe(3);

  await site.vault.delete(nvosLoginPath(one.mac));
  await site.force(one);
  expect((await site.converged(one, first)).nvosRefusals).toBe(trays[0].nvosRefusals);

  const { results } = await site.api.switches.decommissionSwitches({ filter: site.filter(other), dryRun: false });
  await site.succeeds(results[0].operation);
  expect(await ownPaths(other)).toEqual([]);
  expect(await site.rows("select from site.rotation_records where bmc_mac = $1", other.mac)).toEqual([]);

  await site.converged(one, await site.publish());
  expect(await ownPaths(one)).toEqual([]);
});

test("X31 an NVOS image is followed by the rotated password", async () => {
  const one = await site.readySwitch();
  const version = await site.publish();
  const before = await site.converged(one, version);
  await componentCalls(site.api).update([one], manifestOf("3"), { components: [NvSwitchComponent.NVOS] });
  await site.succeeds((await site.operationsOf(one.id))[0]);
  expect((await site.converged(one, version)).jobsSubmitted).toMatchObject({
    image: 1,
    password: before.jobsSubmitted.password + 1,
  });
});

describe("when something goes wrong", () => {
  const { api, sim, device, until, statusOf, converged, force } = faulty;
  const fault = (one: TestSwitch, kind: FaultKind, message = "") =>
    sim.injectFault({ kind, bmcMac: one.mac, jobKind: JobKind.PASSWORD, times: 1, message });

  /** A switch whose NVUE has been read, and that meets a new target once `prepare` has run. */
  async function rotating(prepare: (one: TestSwitch) => unknown) {
    const one = await faulty.readySwitch();
    await until(one, {
      identity: { nvosSerialNumber: one.spec.serial },
      versions: { components: expect.arrayContaining([expect.anything()]) },
    });
    await eventually(() => statusOf(one), { standing: "converged" });
    const before = await device(one);
    await prepare(one);
    return { one, before, version: await faulty.publish() };
  }

  test("W18 a job that fails leaves its cause without passwords, and the old login in use", async () => {
    const { one, before, version } = await rotating((own) => fault(own, FaultKind.JOB_FAILS, "no: {passwords}"));
    await eventually(() => statusOf(one), {
      standing: "quarantined",
      lastErrorCode: "callFailed",
      stagedVersion: undefined,
    });
    const { lastError } = await statusOf(one);
    expect(lastError).toContain("no: [redacted]");
    for (const password of [before.nvosPassword, (await faulty.vault.read(siteNvosPasswordPath(version))).password])
      expect(lastError).not.toContain(password);
    await api.forge.getSwitchNvosCredentials({ switchId: { id: one.id } });
    await force(one);
    await converged(one, version);
  });

  test("W18 one that fails after it has changed the password converges", async () => {
    const { one, before, version } = await rotating((own) => fault(own, FaultKind.JOB_FAILS_LATE));
    expect((await converged(one, version)).jobsSubmitted.password).toBe(before.jobsSubmitted.password + 1);
  });

  test("W16 after a lost reply nothing logs in, power still works, and the staged version goes before a newer one", async () => {
    const { one, before, version } = await rotating(async (own) => {
      await faulty.holdJobs(own, JobKind.PASSWORD);
      await fault(own, FaultKind.REPLY_LOST);
    });
    await eventually(() => statusOf(one), { lastErrorCode: "outcomeUnknown", stagedVersion: version });
    await faulty.cure(one);
    const { nvosPassword, nvosRefusals } = await device(one);
    expect(nvosPassword).not.toBe(before.nvosPassword);

    await api.refresh.refreshSwitches({ filter: faulty.filter(one) });
    await until(one, { versions: { problem: has("uncertain") } });
    expect((await faulty.ask(one, MaintenanceAction.CERTIFICATE)).refusal).toContain("uncertain");
    await faulty.succeeds((await faulty.ask(one, MaintenanceAction.POWER_ON)).operation);
    expect((await device(one)).nvosRefusals).toBe(nvosRefusals);

    const newer = await faulty.publish();
    await force(one);
    await converged(one, newer);
    await until(one, { versions: { problem: "" }, identity: { nvosProblem: "" } });
  });

  test("W21 a tray that accepts neither gets no job, survives two mistyped logins, and goes on from the right one", async () => {
    const { one, before, version } = await rotating(async (own) => {
      // A first reading of its health that was still to come would cost the account a refusal too.
      await api.refresh.refreshSwitches({ filter: faulty.filter(own) });
      await eventually(
        async () => (await faulty.rows("select from site.nvos_statuses where id = $1", own.id)).length,
        1,
      );
      await sim.changeSwitch({ bmcMac: own.mac, nvosPassword: "by-hand" });
    });
    const refused = { lastErrorCode: "nvosLoginRefused", lastError: has("credential set nvos") };
    for (const password of ["typo", "another typo", "by-hand"]) {
      await eventually(() => statusOf(one), refused);
      expect(await device(one)).toMatchObject({ jobsSubmitted: before.jobsSubmitted, nvosLockouts: 0 });
      await api.nvosLogins.setNvosLogin({ switch: one.name, username: "", password });
    }
    await converged(one, version);
  });

  test("X47 five resources of a switch cost its account one refusal, and go on with the corrected login", async () => {
    const { one, version } = await rotating(() => {});
    await converged(one, version);
    await eventually(async () => (await faulty.rows("select from site.nvos_statuses where id = $1", one.id)).length, 1);
    await sim.changeSwitch({ bmcMac: one.mac, nvosPassword: "by-hand" });
    const { nvosRefusals } = await device(one);
    const specs = Object.entries({
      hostname: "leaf",
      login_banner: "Keep out",
      ntp_servers: ["192.0.2.1"],
      dns_servers: ["192.0.2.2"],
      syslog_servers: ["192.0.2.3"],
    });
    await faulty.send(
      ...specs.map(([key, value], index) => ({
        kind: "NvosSettings",
        name: `part-${index}`,
        switch: one.name,
        spec: { [key]: value },
      })),
    );
    await faulty.stands(one, ...specs.map(() => ({ Ready: "False LoginRefused" })));
    expect(await device(one)).toMatchObject({ nvosRefusals: nvosRefusals + 1, nvosLockouts: 0 });

    await api.nvosLogins.setNvosLogin({ switch: one.name, username: "", password: "by-hand" });
    await converged(one, await faulty.publish());
    await faulty.stands(one, ...specs.map(() => APPLIED));
  });

  test("W18 one that is removed in mid job and discovered again is found to have its own staged password", async () => {
    const { one, version } = await rotating(() => {});
    await converged(one, version);
    await faulty.holdJobs(one, JobKind.PASSWORD);
    await faulty.publish(true);
    await until(one, { state: PASSWORD, explanation: { summary: has("has not ended") } });
    await api.forge.adminForceDeleteSwitch({ switchId: { id: one.id }, deleteInterfaces: false });
    const newer = await faulty.publish();
    await faulty.cure(one);
    await faulty.rows("update site.explorations set due_at = now(), not_before = now() where bmc_mac = $1", one.mac);
    await until(one, { state: "Ready", usable: true });
    await converged(one, newer);
  });

  test("W19 a request waits behind a job that hangs, which an operator can abandon", async () => {
    const { one, version } = await rotating((own) => faulty.holdJobs(own, JobKind.PASSWORD));
    await until(one, { state: PASSWORD, explanation: { summary: has("has not ended") } });
    const { operation } = await faulty.ask(one, MaintenanceAction.POWER_ON);
    await faulty.outlastSla(one);
    const { explanation } = await until(one, { explanation: { nextAction: { kind: "abandon-operation" } } });
    await api.operations.abandonOperation({ id: explanation.nextAction.operationId, reason: "it hangs" });
    await faulty.succeeds(operation);
    expect(await statusOf(one)).toMatchObject({ lastErrorCode: "abandoned", stagedVersion: version });
    await faulty.cure(one);
    await force(one);
    await converged(one, version);
  });
});
