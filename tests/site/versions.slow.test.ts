// Readings of versions that wait for a timer, or for a switch that is in trouble.

import { OperationState } from "@signalbox/proto/api";
import { FaultKind, JobKind } from "@signalbox/simulator";
import { gaugeReaders } from "@signalbox/telemetry";
import { describe, expect, test } from "vitest";
import { eventually } from "../site.fixture.ts";
import { FIRMWARE, has, NVOS } from "./racks.fixture.ts";
import { MANIFEST, NEW, OLD, operateVersions } from "./versions.fixture.ts";

const [site, older, nsm] = [
  await operateVersions("10m"),
  await operateVersions("0s"),
  await operateVersions("0s", { backend: "nsm" }),
];
const { cli, sim } = site;
await older.sim.configure({ olderRms: true });

const refreshed = async ({ name }, on = site) => {
  const { status, stdout } = await on.cli.run(`switch refresh ${name} --json`);
  return { status, ...Object.fromEntries(JSON.parse(stdout)[0].parts.map(({ part, ...rest }) => [part, rest])) };
};
const READ = { status: "read", message: "" };
const failed = (text: string) => ({ status: "failed", message: has(text) });
const outdated = (version: string) => ({ version: undefined, outdated: version });

describe.concurrent("X40 readings", () => {
  test("X40: a refresh reads everything again, and publishes only news", async () => {
    const one = await site.readSwitch();
    const before = await site.device(one);
    expect(await refreshed(one)).toEqual({ status: 0, versions: READ, bmc: READ, nvos: READ, slot: READ });
    expect((await site.device(one)).nvueRequests).toBeGreaterThan(before.nvueRequests);
    expect(await site.eventsOf(one)).toHaveLength(1);

    await sim.changeSwitch({ bmcMac: one.mac, versions: { bmc: "by hand", nvos: "", cpld: "", bios: "" } });
    await cli.ok(`switch refresh ${one.name}`);
    expect(await site.versionsOf(one)).toMatchObject({ BMC: { version: "by hand" } });
    expect(await cli.ok(`switch inventory ${one.name}`)).toContain("by hand");
    expect((await site.eventsOf(one)).slice(1)).toMatchObject([
      { versions: { BMC: "by hand" }, previous_versions: { BMC: OLD.bmc } },
    ]);
    const gauges = (await Promise.all(gaugeReaders().map((read) => read()))).flat();
    const samples = gauges.filter(({ name }) => name === "signalbox_switch_versions").flatMap((each) => each.samples);
    expect(samples.filter(([, { version }]) => version === "by hand")).toEqual([
      [1, { component: "BMC", version: "by hand" }],
    ]);
  });

  test("X40: a refresh says what could not be read, and the BMC tells what it can", async () => {
    const one = await site.readSwitch();
    await sim.injectFault({ kind: FaultKind.NVOS_UNREACHABLE, bmcMac: one.mac });
    expect(await refreshed(one)).toMatchObject({
      ...{ status: 1, versions: failed("is unreachable"), bmc: READ },
      ...{ nvos: { status: "failed" }, slot: { status: "failed" } },
    });
    expect(await site.versionsOf(one)).toMatchObject({
      BMC: { version: OLD.bmc, source: "bmc" },
      CPLD1: { source: "rms" },
      NVOS: { version: OLD.nvos, source: "rms" },
    });
    expect(await site.eventsOf(one)).toHaveLength(1);
  });

  test("X40: versions are read in the background when their turn comes", async () => {
    const one = await site.readSwitch();
    await sim.changeSwitch({ bmcMac: one.mac, versions: { nvos: "25.02.9", bmc: "", cpld: "", bios: "" } });
    await site.rows(
      "update site.switch_versions set asked_at = asked_at - interval '5h', wanted_at = wanted_at - interval '5h', due_at = now() where id = $1",
      one.id,
    );
    await site.untilVersions(one, { NVOS: { version: "25.02.9" } });
  });

  test("X40: another tray's versions are not stored, though RMS gives them and nothing was in doubt", async () => {
    const [one, other] = await Promise.all([site.readSwitch(), site.readSwitch()]);
    await sim.changeSwitch({
      bmcMac: other.mac,
      nvosIp: one.spec.nvosIp,
      nvosPassword: one.spec.nvosPassword,
      versions: NEW,
    });
    await site.rows("update site.switch_versions set wanted_at = now(), due_at = now() where id = $1", one.id);
    await site.untilVersions(one, { problem: has("in doubt") });
    expect(await site.versionsOf(one)).toMatchObject({ NVOS: { version: OLD.nvos }, BMC: { version: OLD.bmc } });
  });

  test("X40: a login that NVOS refuses is sent once, however often versions are asked for", async () => {
    const one = await site.readSwitch();
    await sim.changeSwitch({ bmcMac: one.mac, nvosPassword: "changed-by-hand" });
    for (let round = 0; round < 3; round++) {
      const { askedAt } = (await site.show(one)).versions;
      await site.rows("update site.switch_versions set wanted_at = now(), due_at = now() where id = $1", one.id);
      await eventually(async () => (await site.show(one)).versions.askedAt > askedAt, true);
    }
    expect(await site.versionsOf(one)).toMatchObject({ problem: has("authentication failed"), BMC: { source: "bmc" } });
    expect((await site.device(one)).failedLogins).toBe(1);
  });

  test("X40: an update waits for a tray that is still restarting", async () => {
    const one = await site.readSwitch();
    await site.holdJobs(one, JobKind.FIRMWARE);
    const { operation } = await site.update(one, { components: ["CPLD"] });
    expect(await site.versionsOf(one)).toMatchObject({ NVOS: outdated(OLD.nvos), BMC: outdated(OLD.bmc) });
    await sim.injectFault({ kind: FaultKind.REPLY_HANGS, bmcMac: one.mac, rpc: "GetJobStatus", times: 1 });
    await eventually(
      async () => (await sim.listFaults()).find((each) => each.fault.kind === FaultKind.REPLY_HANGS).hits,
      1,
    );
    await sim.clearFaults({ kind: FaultKind.JOB_STUCK, bmcMac: one.mac });
    await eventually(() => site.device(one), { flashes: 1 });
    await sim.injectFault({ kind: FaultKind.NVOS_UNREACHABLE, bmcMac: one.mac });
    await sim.clearFaults({ kind: FaultKind.REPLY_HANGS, bmcMac: one.mac });
    await eventually(() => site.operation(operation), { endedAt: undefined, message: has("checking its versions") });
    await site.cure(one);
    expect((await site.ended(operation)).update.groups).toMatchObject([{ result: "verified" }]);
    expect((await site.device(one)).flashes).toBe(1);
  });

  test("X40: versions are read after an update that failed, and after one that was abandoned", async () => {
    const one = await site.readSwitch();
    await site.failJob(one, JobKind.FIRMWARE);
    const ended = await site.ended((await site.update(one)).operation);
    expect(ended).toMatchObject({ code: "callFailed", update: { groups: [{ result: "unchecked" }] } });
    await site.untilVersions(one, { BMC: { version: OLD.bmc } });

    await site.holdJobs(one, JobKind.FIRMWARE);
    const { operation } = await site.update(one, { components: ["BMC"] });
    await site.api.operations.abandonOperation({ id: operation.id, reason: "it hangs" });
    await site.untilVersions(one, { BMC: { version: OLD.bmc } });
    // The flash may still end, so the next reading is soon.
    const [{ soon }] = await site.rows(
      "select due_at < now() + interval '1m' as soon from site.switch_versions where id = $1",
      one.id,
    );
    expect(soon).toBe(true);
  });

  test("X40: a flash that outlives its terminated cycle is checked by the operation that takes it over", async () => {
    const rack = await older.ingestedRack();
    const [one] = rack.switches;
    await older.holdJobs(one, JobKind.FIRMWARE);
    await older.sim.injectFault({ kind: FaultKind.RMS_WRONG_VERSION, bmcMac: one.mac });
    const operation = await older.start(rack, { activities: [FIRMWARE], manifest: MANIFEST });
    await older.untilRack(rack, { state: has("WaitForComplete") });
    await older.api.racks.terminateRack({ rackId: rack.id });
    await older.fails(operation);
    await older.sim.clearFaults({ kind: FaultKind.JOB_STUCK, bmcMac: one.mac });
    const [successor] = await older.operationsOf(one.name);
    expect(await older.ended(successor)).toMatchObject({ code: "versionMismatch", message: has(one.name) });
    expect(await older.versionsOf(one)).toMatchObject({ BMC: { version: OLD.bmc } });
  });

  test("X40: an image whose check outlives its terminated cycle is checked by the operation that takes it over", async () => {
    const rack = await site.ingestedRack();
    const [one] = rack.switches;
    await sim.injectFault({ kind: FaultKind.RMS_WRONG_VERSION, bmcMac: one.mac, jobKind: JobKind.IMAGE });
    const operation = await site.start(rack, { activities: [NVOS], manifest: MANIFEST });
    await site.untilRack(rack, { explanation: { summary: has(`NVOS is ${OLD.nvos}`) } });
    await site.api.racks.terminateRack({ rackId: rack.id });
    await site.fails(operation);
    await sim.changeSwitch({ bmcMac: one.mac, versions: NEW });
    const [successor] = await site.operationsOf(one.name);
    expect(await site.ended(successor)).toMatchObject({ direct: true, update: { groups: [{ result: "verified" }] } });
    expect((await site.device(one)).jobsSubmitted).toMatchObject({ image: 1 });
  });

  test("X40: with an older RMS, NVOS's version comes from NVUE, in either of its spellings", async () => {
    const one = await older.readSwitch();
    expect(await older.versionsOf(one)).toMatchObject({
      problem: "",
      BMC: { source: "rms" },
      NVOS: { source: "nvue" },
    });
    await older.sim.injectFault({ kind: FaultKind.NVUE_OTHER_BUILD, bmcMac: one.mac });
    const ended = await older.ended((await older.update(one)).operation);
    expect(ended.update.groups).toMatchObject([{ result: "verified" }]);
  });

  test("X40: with NSM, versions come from NVUE, and a bundle is checked as far as its spelling allows", async () => {
    const one = await nsm.readSwitch();
    await nsm.sim.injectFault({ kind: FaultKind.NSM_WRONG_VERSION, bmcMac: one.mac, times: 1 });
    const install = async () => nsm.ended((await nsm.update(one, { bundle: "2.0.0" })).operation);
    expect(await install()).toMatchObject({
      code: "versionMismatch",
      message: has(`BMC is ${OLD.bmc}, not ${NEW.bmc}`),
    });
    expect(await install()).toMatchObject({
      state: OperationState.SUCCEEDED,
      message: has(`unverified: CPLD of ${one.name}`),
      update: { bundle: "2.0.0" },
    });
    expect(await nsm.versionsOf(one)).toMatchObject({ BMC: { version: NEW.bmc, source: "nvue" } });
  });
});

test("X40: a refresh that comes while NVOS is being read is not lost", async () => {
  const one = await nsm.readSwitch();
  expect(await refreshed(one, nsm)).toMatchObject({ status: 0 });
  const isLeased = () => nsm.rows("select due_at > now() as is from site.identities where bmc_mac = $1", one.mac);
  const holder = await nsm.servers.db.$client.connect();
  // The reading waits for its login meanwhile.
  await holder.query("begin; lock table vault.secrets");
  await nsm.rows("update site.identities set due_at = now() where bmc_mac = $1", one.mac);
  await eventually(isLeased, [{ is: true }]);
  const asked = await nsm.api.refresh.refreshSwitches({ filter: nsm.filter(one) });
  await eventually(isLeased, [{ is: true }]);
  await holder.query("rollback").finally(() => holder.release());
  await eventually(async () => (await nsm.api.refresh.getRefresh(asked)).switches[0].parts, Array(4).fill(READ));
});
