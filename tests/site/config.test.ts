// Routine checks are days apart here, so whatever happens does so because something woke the resource.
import { status } from "@grpc/grpc-js";
import { MaintenanceAction, RequestRackMaintenanceRequest, ResourceFilter } from "@signalbox/proto/api";
import { AdminForceDeleteSwitchRequest } from "@signalbox/proto/forge";
import { BUNDLES, FaultKind, firmwareManifest, JobKind } from "@signalbox/simulator";
import { describe, expect, test, vi } from "vitest";
import { eventually, PROFILE } from "../site.fixture.ts";
import { APPLIED, configureSite, heldBy } from "./config.fixture.ts";
import { refusal } from "./operator.fixture.ts";

const PAIR = { ...PROFILE, rack_capabilities: { switch: { vendor: "NVIDIA", count: 2 } } };
const site = await configureSite({
  racks: true,
  settings: { rack_profiles: { PAIR }, signalbox: { config: { check_interval: "24d" } } },
});
const { api, sim, config, apply, stands, held, contacts, system, device } = site;

const NTP = { ntp_servers: ["192.0.2.1"] };
const NTP_TREE = { ntp: { server: { "192.0.2.1": {} } } };
const RENEWAL = { kind: "CertificateRenewal" };
const readAgain = ({ mac }) => api.switches.trustBmc({ switch: mac });
const conditionsOf = async (one) =>
  Object.fromEntries((await site.show(one)).conditions.map((each) => [each.type, each]));

async function readyPair() {
  const rack = await site.newRack(2, "PAIR");
  await site.importRacks(rack);
  await eventually(() => api.racks.getRack({ rackId: rack.id }), { rack: { state: "Ready" } });
  const work = { manifest: firmwareManifest("2.0.0", BUNDLES.get("2.0.0")) };
  const upgrade = async () =>
    (await api.racks.requestRackMaintenance(RequestRackMaintenanceRequest.create({ rackId: rack.id, work }))).operation;
  return { ...rack, upgrade };
}

describe.concurrent("what holds a resource back", () => {
  test("P05 P11 resources of every kind that are applied before discovery reach no switch until it is Running", async () => {
    const one = await site.newSwitch(async (fresh) => {
      await sim.injectFault({ kind: FaultKind.BMC_SERIAL_NA, bmcMac: fresh.mac });
      await site.holdJobs(fresh, JobKind.CERTIFICATE);
    });
    await apply(one, { hostname: "{name}", ...NTP });
    await held(one, "has not appeared");
    await apply(one, {}, RENEWAL);
    await sim.clearFaults({ kind: FaultKind.BMC_SERIAL_NA, bmcMac: one.mac });
    await readAgain(one);
    await site.until(one, "Configuring/ConfigureCertificate/WaitForComplete");
    await stands(one, heldBy("phase is Provisioning"), heldBy("phase is Provisioning"));
    expect(await contacts(one)).toBe(0);

    await site.cure(one);
    await stands(one, { Ready: "True Valid" }, { ...APPLIED, generation: 1, appliedGeneration: 1, switchId: one.id });
    expect(await system(one)).toEqual({ hostname: one.name, ...NTP_TREE });
  });

  test("P07 a switch that is paused in mid bring-up holds its resources, and goes on at the same step", async () => {
    const step = "Configuring/DisableMtls/WaitForComplete";
    const one = await site.newSwitch((fresh) => site.holdJobs(fresh, JobKind.DISABLE_MTLS));
    await site.until(one, step);
    await site.pause(one);
    await apply(one, NTP);
    await site.cure(one);
    const ended = "select from ledger.calls where bmc_mac = $1 and status = 'completed' and job_id is not null";
    await eventually(async () => (await site.rows(ended, one.mac)).length, 1);
    await held(one, "the switch is paused by tester: recabling");
    expect(await site.show(one)).toMatchObject({ state: step, phase: "Provisioning" });

    await site.unpause(one);
    await stands(one, APPLIED);
    expect((await site.history(one)).filter((state) => state.includes("DisableMtls"))).toHaveLength(2);
    expect((await device(one)).jobsSubmitted).toMatchObject({ disableMtls: 1, certificate: 1 });
  });

  test("P07 a Running switch that is paused gets no call, and its conditions say since when", async () => {
    const one = await site.readySwitch();
    const before = await conditionsOf(one);
    expect(before).toMatchObject({
      Paused: { status: "False" },
      Reachable: { status: "True" },
      Ready: { status: "True" },
    });
    await site.until(one, { identity: { nvosSerialNumber: one.spec.serial } });
    const enrolling = await contacts(one);
    await site.pause(one);
    await apply(one, NTP);
    await held(one, "paused by tester");
    const during = await conditionsOf(one);
    expect(during).toMatchObject({
      Paused: { status: "True" },
      Reachable: before.Reachable,
      Ready: { status: "Unknown", reason: "Paused" },
    });
    expect(during.Paused.lastTransitionTime > before.Ready.lastTransitionTime).toBe(true);
    expect(before.Ready.lastTransitionTime > before.Paused.lastTransitionTime).toBe(true);
    expect(await contacts(one)).toBe(enrolling);
    await site.unpause(one);
    await stands(one, APPLIED);
  });

  test("P05 a switch that is unreachable, or powered off, gets no call until it is back", async () => {
    const one = await site.readySwitch();
    await sim.injectFault({ kind: FaultKind.BMC_DROPS_CONNECTION, bmcMac: one.mac });
    await readAgain(one);
    await eventually(() => conditionsOf(one), { Reachable: { status: "False", reason: "Unreachable" } });
    await apply(one, NTP);
    await held(one, "unreachable");

    await sim.changeSwitch({ bmcMac: one.mac, powerOn: false });
    await site.cure(one);
    await readAgain(one);
    await held(one, "powered off");
    expect(await site.resources(one)).toMatchObject([{ checkedAt: undefined }]);
    await sim.changeSwitch({ bmcMac: one.mac, powerOn: true });
    await readAgain(one);
    await stands(one, APPLIED);
  });

  test("P05 nothing reaches a switch during its rack's upgrade, and what the new image lost is applied again", async () => {
    const rack = await readyPair();
    const [one] = rack.switches;
    await apply(one, NTP);
    await stands(one, APPLIED);
    await site.holdJobs(one, JobKind.IMAGE);
    // The background reading of NVOS is over once it has set its next timer.
    const isRead = "select from site.identities where bmc_mac = $1 and due_at > now() + interval '1 minute'";
    await eventually(() => site.rows(isRead, one.mac), [{}]);
    const [before, operation] = [await contacts(one), await rack.upgrade()];
    await site.until(one, "ReProvisioning/WaitingForNVOSUpgrade");
    await eventually(() => device(one), { jobsSubmitted: { image: 1 } });
    await apply(one, { ...NTP, login_banner: "Keep out" });
    await held(one, "ReProvisioning");
    expect(await site.resources(one)).toMatchObject([{ generation: 2, appliedGeneration: 1 }]);
    // NVOS is asked which tray it is before the firmware, when its versions have changed, and before the image, and
    // nothing else (X34, X40).
    expect(await contacts(one)).toBe(before + 3);

    await site.cure(one);
    await site.succeeds(operation);
    await stands(one, { ...APPLIED, appliedGeneration: 2, details: { written: ["ntp_servers", "login_banner"] } });
    expect(await system(one)).toEqual({ ...NTP_TREE, message: { "pre-login": "Keep out" } });
  });

  test("P08 an annotation or an operator pauses one resource, and no other", async () => {
    const one = await site.readySwitch();
    const banner = { login_banner: "Keep out" };
    await apply(one, NTP, { name: "a", annotations: { paused: "not yet" } });
    await apply(one, banner, { name: "b" });
    await stands(one, heldBy("paused by tester: not yet"), APPLIED);
    expect(await system(one)).not.toHaveProperty("ntp");
    await apply(one, NTP, { name: "a" });
    await stands(one, { ...APPLIED, generation: 1 }, APPLIED);

    const filter = site.resourceFilter(one, { name: "b" });
    await config.pauseResources({ filter, reason: "by hand" });
    await apply(one, { login_banner: "Go away" }, { name: "b" });
    await stands(one, APPLIED, heldBy("by hand"));
    await config.unpauseResources({ filter });
    await stands(one, APPLIED, { ...APPLIED, appliedGeneration: 2 });
  });

  test("P08 a paused rack keeps its step and its time, and does not pause its switches", async () => {
    const rack = await readyPair();
    const [one] = rack.switches;
    const [rackId, step] = [rack.id, "Maintenance/FirmwareUpgrade/WaitForComplete"];
    await site.holdJobs(one, JobKind.FIRMWARE);
    const operation = await rack.upgrade();
    await eventually(() => api.racks.getRack({ rackId }), { rack: { state: step } });
    const paused = await api.racks.pauseRack({ rackId, reason: "leak check" });
    expect(paused.rack.explanation.command).toBe(`signalbox rack unpause ${rackId}`);
    expect(paused.inFlight.join()).toContain("firmware");
    expect((await site.show(one)).pause).toBeUndefined();

    // As if it had been paused for a day, with an hour of its deadline left.
    const dayAgo = JSON.stringify({ at: new Date(Date.now() - 86_400_000) });
    await site.rows(
      "update site.racks set pause = pause || $2, sla_ends_at = now() - interval '23h', revision = revision + 1 where id = $1",
      rackId,
      dayAgo,
    );
    expect((await api.racks.unpauseRack({ rackId })).rack).toMatchObject({
      state: step,
      pause: undefined,
      explanation: { overdue: false },
    });
    await site.cure(one);
    await site.succeeds(operation);
    await expect(api.racks.pauseRack({ rackId: "nowhere", reason: "x" })).rejects.toMatchObject({
      code: status.NOT_FOUND,
    });
  });
});

describe.concurrent("NvosSettings", () => {
  const byHand = (one, tree) => sim.changeSwitch({ bmcMac: one.mac, configJson: JSON.stringify({ system: tree }) });

  test("writes only what differs, keeps what it does not manage, and undoes drift", async () => {
    const one = await site.readySwitch();
    const own = { timezone: "UTC", dns: { server: { "192.0.2.53": {} } } };
    const kept = { "192.0.2.1": { version: 3 } };
    await byHand(one, { ...own, hostname: "mine", ntp: { vrf: "mgmt", server: { ...kept, "old.example": {} } } });
    await apply(one, { hostname: "mine", ntp_servers: ["192.0.2.1", "new.example"], login_banner: "NVOS switch" });
    await stands(one, { ...APPLIED, details: { written: ["ntp_servers"] } });
    const wanted = { ...own, hostname: "mine", ntp: { vrf: "mgmt", server: { ...kept, "new.example": {} } } };
    expect(await system(one)).toEqual(wanted);

    const [{ checkedAt }] = await site.resources(one);
    await site.checkNow(one);
    await eventually(async () => (await site.resources(one))[0].checkedAt > checkedAt, true);
    expect((await device(one)).nvueApplies).toBe(1);

    await byHand(one, { hostname: "theirs" });
    await site.checkNow(one);
    await stands(one, { ...APPLIED, details: { written: ["hostname"] } });
    expect(await system(one)).toEqual(wanted);
  });

  test("saves what is applied but would not outlast a reboot", async () => {
    const one = await site.readySwitch();
    await byHand(one, NTP_TREE);
    await apply(one, NTP);
    await stands(one, APPLIED);
    expect(await system(one)).toEqual(NTP_TREE);
    expect((await device(one)).nvueApplies).toBe(0);
  });

  test("shows the words of a switch that rejects it, and rests for an hour or until it is applied again", async () => {
    const one = await site.readySwitch();
    await sim.injectFault({ kind: FaultKind.NVUE_INVALID, bmcMac: one.mac, times: 1, message: "no such VRF" });
    await apply(one, NTP);
    await stands(one, {
      Ready: "False Rejected",
      message: expect.stringContaining("no such VRF"),
      appliedGeneration: 0,
    });
    const resting = "select from site.resources where bmc_mac = $1 and due_at > now() + interval '55m'";
    expect(await site.rows(resting, one.mac)).toHaveLength(1);
    const listed = await config.listResources({
      filter: site.resourceFilter(one, { notReady: true }),
      pageSize: 0,
      pageToken: "",
    });
    expect(listed.resources).toHaveLength(1);
    expect(await apply(one, NTP)).toMatchObject({ action: "unchanged" });
    await stands(one, APPLIED);
  });

  test("a slow write that fails is made by one of two replicas, once, and its result is kept", async () => {
    const replica = await site.startService("config-controller");
    const one = await site.readySwitch();
    await sim.injectFault({ kind: FaultKind.NVUE_APPLY_STUCK, bmcMac: one.mac });
    await sim.injectFault({ kind: FaultKind.NVUE_APPLY_FAILS, bmcMac: one.mac, message: "no such VRF" });
    await apply(one, NTP);
    const isStuck = ({ fault, hits }) => fault.bmcMac === one.spec.bmcMac && hits > 0;
    await eventually(async () => (await sim.listFaults()).some(isStuck), true);

    const query = "select revision, due_at, now() from site.resources where bmc_mac = $1";
    const read = async () => (await site.rows(query, one.mac))[0];
    const first = await read();
    // A lease that ran out would be claimed again by either replica, so it must be seen to be renewed before that.
    const renewed = await vi.waitUntil(
      async () => {
        const row = await read();
        return row.due_at > first.due_at && row;
      },
      { timeout: 60_000 },
    );
    expect(renewed.now.getTime()).toBeLessThan(first.due_at.getTime());
    // Each wake-up reaches either replica. They go on until the lease that the write began with has run out.
    await eventually(async () => {
      await site.wake(one);
      const { due_at, now } = await read();
      return now > first.due_at && due_at > now;
    }, true);
    expect((await read()).revision).toBe(first.revision);

    await sim.clearFaults({ kind: FaultKind.NVUE_APPLY_STUCK, bmcMac: one.mac });
    await stands(one, { Ready: "False ApplyFailed" });
    const { due_at, now } = await read();
    expect(due_at - now).toBeGreaterThan(240_000);
    await replica.stop();
  });

  test("waits for the job that claims its switch, and claims the switch while it writes", async () => {
    const one = await site.readySwitch();
    await site.holdJobs(one, JobKind.CERTIFICATE);
    const job = await site.ask(one, MaintenanceAction.CERTIFICATE, { direct: true });
    await apply(one, NTP);
    await stands(one, { Ready: "False Locked", message: expect.stringContaining("certificate job") });
    expect((await device(one)).appliedJson).toBe("{}");

    await sim.injectFault({ kind: FaultKind.NVUE_APPLY_STUCK, bmcMac: one.mac });
    await sim.clearFaults({ kind: FaultKind.JOB_STUCK, bmcMac: one.mac });
    await site.succeeds(job.operation);
    const isStuck = ({ fault, hits }) => fault.bmcMac === one.spec.bmcMac && hits > 0;
    await eventually(async () => (await sim.listFaults()).some(isStuck), true);
    const restart = () => site.ask(one, MaintenanceAction.RESTART, { direct: true });
    expect((await restart()).refusal).toBe("the switch is claimed by a write of NvosSettings/default");
    await site.cure(one);
    await stands(one, APPLIED);
    await site.succeeds((await restart()).operation);
    expect(await system(one)).toEqual(NTP_TREE);
  });
});

test("a syslog server gets its port and protocol, and keeps them under a spec that names only its host", async () => {
  const one = await site.readySwitch();
  await apply(one, { syslog_servers: [{ host: "logs.example", port: 6514, protocol: "tcp" }] });
  await stands(one, APPLIED);
  const reordered = { syslog_servers: [{ protocol: "tcp", port: 6514, host: "logs.example" }] };
  expect(await apply(one, reordered)).toMatchObject({ action: "unchanged" });
  await apply(one, { syslog_servers: ["logs.example"] });
  await stands(one, { ...APPLIED, appliedGeneration: 2 });
  expect(await system(one)).toEqual({ syslog: { server: { "logs.example": { port: 6514, protocol: "tcp" } } } });
  expect((await device(one)).nvueApplies).toBe(1);
});

describe.concurrent("CertificateRenewal", () => {
  async function shortLived(certificateLifeSeconds: number) {
    const one = await site.readySwitch(({ mac }) => sim.changeSwitch({ bmcMac: mac, certificateLifeSeconds }));
    await sim.changeSwitch({ bmcMac: one.mac, certificateLifeSeconds: 86_400 });
    return one;
  }

  test("renews a short-lived certificate once, before it expires", async () => {
    const one = await shortLived(30);
    const old = (await device(one)).certificateExpiresAt;
    await apply(one, { renew_before: "15s" }, RENEWAL);
    await eventually(async () => (await device(one)).certificateImports, 2);
    const renewed = (await device(one)).certificateExpiresAt;
    expect(renewed.getTime() - 86_400_000).toBeLessThan(old.getTime());
    await stands(one, { Ready: "True Valid", details: { expires_at: renewed.toISOString(), renewals: 0 } });
    expect(await site.operationsOf(one.id)).toMatchObject([
      { kind: "certificate", requester: "CertificateRenewal/default" },
    ]);
  });

  test("asks for a person when renewals cure nothing, and goes on until one does", async () => {
    const one = await shortLived(1);
    await sim.injectFault({ kind: FaultKind.RMS_STALE_CERTIFICATE, bmcMac: one.mac });
    await apply(one, {}, RENEWAL);
    await stands(one, { Ready: "False Expired", message: expect.stringContaining("renewals did not cure") });
    await site.cure(one);
    await stands(one, { Ready: "True Valid" });
  });
});

describe.concurrent("the API", () => {
  test("a selector fans a document out, a dry run stores nothing, and pages miss nothing", async () => {
    const rack = await site.newRack(3);
    for (const { entry } of rack.switches.slice(0, 2))
      entry.metadata = { ...entry.metadata, labels: [{ key: "row", value: "a" }] };
    await site.importRacks(rack);
    const names = rack.switches.map(({ name }) => name);
    const documents = site.documents(
      { kind: "NvosSettings", selector: { rack: rack.id }, spec: NTP },
      { ...RENEWAL, selector: { rack: rack.id, labels: "row=a" } },
    );
    const fields = [{ path: "spec.ntp_servers", beforeJson: "", afterJson: '["192.0.2.1"]' }];
    for (const dryRun of [true, false]) {
      expect((await config.applyResources({ documents, dryRun })).changes).toMatchObject([
        { action: "created", switches: names, fields },
        { action: "created", switches: names.slice(0, 2) },
      ]);
    }
    const page = (pageToken) =>
      config.listResources({ filter: ResourceFilter.create({ rackId: rack.id }), pageSize: 3, pageToken });
    const first = await page("");
    expect(
      [...first.resources, ...(await page(first.nextPageToken)).resources].map(({ switchName }) => switchName),
    ).toEqual([0, 0, 1, 1, 2].map((at) => names[at]));

    await config.deleteResources({ documents: documents.slice(1), dryRun: false });
    expect((await page("")).resources.map(({ kind }) => kind)).toEqual(Array(3).fill("NvosSettings"));
    await expect(
      config.deleteResources({ filter: ResourceFilter.create(), documents: [], dryRun: false }),
    ).rejects.toMatchObject(refusal(status.INVALID_ARGUMENT, "^filter: must name"));
  });

  test("every problem is given with its place, and nothing of the request is stored", async () => {
    const rack = await site.newRack(2);
    await site.importRacks(rack);
    const [one] = rack.switches;
    const good = { kind: "NvosSettings", switch: one.name, spec: NTP };
    const inRack = (selector, spec) => ({ kind: "NvosSettings", selector: { rack: rack.id, ...selector }, spec });
    const problems = async (...values) =>
      (await site.send(...values)).problems.map(
        ({ document, path, message }) => `${document} ${path.join(".")}: ${message}`,
      );
    expect(
      await problems(
        good,
        { ...good, switch: "nowhere" },
        inRack({ labels: "x" }, NTP),
        inRack({ labels: "=" }, NTP),
        inRack({}, { hostname: "same" }),
      ),
    ).toEqual([
      '1 switch: no switch has the id, name, serial number or MAC "nowhere"',
      "2 selector: matches no switch; if it is for later ones, add --allow-unmatched",
      '3 selector.labels: "=" is not key=value, key!=value, key or !key',
      expect.stringContaining("4 spec.hostname: "),
    ]);
    expect(await problems(good, good)).toEqual([expect.stringContaining("is also declared at line 1")]);
    expect(await site.resources(one)).toEqual([]);

    await site.send(good);
    expect(await problems({ ...good, name: "other" })).toEqual([
      `0 spec.ntp_servers: NvosSettings/default already manages ntp_servers on ${one.name}`,
    ]);
  });

  test("a switch's resources go when it does", async () => {
    const one = await site.readySwitch();
    await apply(one, NTP);
    await api.forge.adminForceDeleteSwitch(AdminForceDeleteSwitchRequest.create({ switchId: { id: one.id } }));
    expect(await site.resources(one)).toEqual([]);
  });
});
