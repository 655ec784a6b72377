// What a switch is called, where it is, and what subscribers are told of that.
import { status } from "@grpc/grpc-js";
import { listRacks, listSwitches, subscribe, watchSwitches } from "@signalbox/client";
import { EditRackMetadataRequest, EditSwitchMetadataRequest } from "@signalbox/proto/api";
import { FaultKind, Heat } from "@signalbox/simulator";
import { readResourceViews, requestExplorations, requestPlacements } from "@signalbox/store";
import { describe, expect, test } from "vitest";
import { eventually, PROFILE } from "../site.fixture.ts";
import { operateSite, refusal } from "./operator.fixture.ts";

const allowing = (model: string) => ({
  ...PROFILE,
  rack_capabilities: { switch: { ...PROFILE.rack_capabilities.switch, allowed_models: [model] } },
});
const site = await operateSite({ settings: { rack_profiles: { OTHER: allowing("another model") } } });
const { api, sim, show, until } = site;

const edit = async ({ id }, change, more = {}) =>
  (
    await api.metadata.editSwitchMetadata(
      EditSwitchMetadataRequest.create({ filter: { switches: [id] }, edit: change, ...more }),
    )
  ).switches[0];
const editRack = (rackId, change) =>
  api.metadata.editRackMetadata(EditRackMetadataRequest.create({ rackId, edit: change }));
const forgeSwitch = async ({ id }) => (await api.forge.findSwitchesByIds({ switchIds: [{ id }] })).switches[0];
const forgeRack = async (id) => (await api.forge.findRacksByIds({ rackIds: [{ id }] })).racks[0];

async function probe({ mac }) {
  await requestExplorations(site.servers.db, [mac]);
  const isDue = "select from site.explorations where bmc_mac = $1 and due_at < now() + interval '10 s'";
  await eventually(() => site.rows(isDue, mac), []);
}

const events = async (options) =>
  Array.fromAsync(await subscribe({ ...site.servers.subscriber, follow: false, topics: "all", ...options }));
const newest = async ({ id }) =>
  Object.fromEntries((await events({ switchId: id, from: "newest" })).map(({ kind, event }) => [kind, event]));

describe.concurrent("metadata", () => {
  test("H30 H31 NICo's call replaces all three, raises the version by one, and leaves the inventory alone", async () => {
    const one = await site.readySwitch();
    const before = await forgeSwitch(one);
    const metadata = { name: "renamed", description: "d", labels: [{ key: "only", value: "this" }] };
    const update = (more = {}) => api.forge.updateSwitchMetadata({ switchId: { id: one.id }, metadata, ...more });
    await update({ ifVersionMatch: before.version });
    const after = await forgeSwitch(one);
    expect(after).toMatchObject({ metadata, config: before.config, stateVersion: before.stateVersion });
    expect(Number.parseInt(after.version.slice(1), 10)).toBe(Number.parseInt(before.version.slice(1), 10) + 1);
    expect((await api.forge.getExpectedSwitch({ bmcMacAddress: one.mac })).metadata.name).toBe(one.name);

    await expect(update({ ifVersionMatch: before.version })).rejects.toMatchObject({
      code: status.FAILED_PRECONDITION,
    });
    const tooMany = Array.from({ length: 17 }, (_, n) => ({ key: `k${n}` }));
    const broken = [{ name: "x" }, { name: "né" }, { name: "a\nb" }, { labels: tooMany }];
    for (const more of [
      { switchId: undefined },
      { metadata: undefined },
      ...broken.map((part) => ({ metadata: { ...metadata, ...part } })),
    ])
      await expect(update(more)).rejects.toMatchObject({ code: status.INVALID_ARGUMENT });
    const [absent] = (await site.newRack(1)).switches;
    await expect(update({ switchId: { id: absent.id } })).rejects.toMatchObject({ code: status.NOT_FOUND });
    expect((await forgeSwitch(one)).version).toBe(after.version);
  });

  test("H31 an edit survives probes and imports, while what an import changes still arrives", async () => {
    const labelled = (labels) => Object.entries(labels).map(([key, value]) => ({ key, value }));
    const one = await site.readySwitch(({ entry }) => {
      entry.metadata.labels = labelled({ hall: "1", spare: "yes", row: "4" });
    });
    await edit(one, { name: "edited", setLabels: { hall: "edited", pool: "a" }, removeLabels: ["spare"] });
    await one.importAgain();
    await probe(one);
    expect(await show(one)).toMatchObject({ name: "edited" });
    expect((await show(one)).labels).toEqual({ hall: "edited", pool: "a", row: "4" });

    Object.assign(one.entry.metadata, { description: "imported", labels: labelled({ hall: "2", spare: "yes" }) });
    await one.importAgain();
    const followed = await until(one, { description: "imported", name: "edited" });
    expect(followed.labels).toEqual({ hall: "2", pool: "a" });
    one.entry.metadata.name = "imported-name";
    await one.importAgain();
    await until(one, { name: "imported-name" });
  });

  test("concurrent edits are all kept, and selectors, watches and events follow them", async () => {
    const one = await site.readySwitch();
    const watch = watchSwitches(api, { labelSelector: "watched=yes" })[Symbol.asyncIterator]();
    await watch.next();
    const keys = ["a", "b", "c", "d", "watched"];
    await Promise.all([edit(one, { name: "busy" }), ...keys.map((key) => edit(one, { setLabels: { [key]: "yes" } }))]);
    expect((await watch.next()).value.switches).toMatchObject([{ id: one.id }]);
    await watch.return();
    const labels = Object.fromEntries(keys.map((key) => [key, "yes"]));
    expect(await Array.fromAsync(listSwitches(api, { switches: ["busy"] }))).toMatchObject([{ id: one.id, labels }]);
    await eventually(() => newest(one), { "switch.details": { switch_name: "busy", labels } });

    expect(await edit(one, { name: "busy" })).toMatchObject({ changed: false });
    expect(await edit(one, { name: "tried" }, { dryRun: true })).toMatchObject({ changed: true });
    const full = Object.fromEntries(Array.from({ length: 16 }, (_, n) => [`k${n}`, ""]));
    await expect(edit(one, { setLabels: full })).rejects.toMatchObject(refusal(status.INVALID_ARGUMENT, "limit is 16"));
    expect((await show(one)).name).toBe("busy");
  });

  test("H31 a rename does not change the name that NVUE's certificate is checked against", async () => {
    const one = await site.readySwitch();
    const json = JSON.stringify({ kind: "NvosSettings", switch: one.name, spec: { login_banner: "x" } });
    await api.config.applyResources({ documents: [{ origin: "", json }], dryRun: false });
    await edit(one, { name: "not-a-host" });
    const views = (await readResourceViews(site.servers.db, undefined)).filter(({ bmcMac }) => bmcMac === one.mac);
    expect(views).toMatchObject([{ hostName: one.name, owner: { name: "not-a-host" } }]);
  });

  test("H30 H31 a rack has metadata of its own, which follows what an import changes", async () => {
    const rack = await site.readyRack(1);
    const rackId = { id: rack.id };
    const before = await forgeRack(rack.id);
    const metadata = { name: "Row 4", description: "", labels: [{ key: "pod", value: "p9" }] };
    await api.forge.updateRackMetadata({ rackId, metadata, ifVersionMatch: before.version });
    await expect(
      api.forge.updateRackMetadata({ rackId, metadata, ifVersionMatch: before.version }),
    ).rejects.toMatchObject({
      code: status.FAILED_PRECONDITION,
    });
    await site.importRacks(rack);
    expect(await forgeRack(rack.id)).toMatchObject({ metadata, version: expect.stringMatching(/^V2-/) });
    expect((await api.forge.getExpectedRack({ rackId: rack.id })).metadata.labels).toEqual([]);

    const declared = { name: "", description: "imported", labels: [] };
    await api.forge.updateExpectedRack({ rackId, rackProfileId: { id: "NVL72" }, metadata: declared });
    await editRack(rack.id, { setLabels: { hall: "2" } });
    const wanted = { description: "imported", labels: { pod: "p9", hall: "2" } };
    expect(await Array.fromAsync(listRacks(api, { labelSelector: "pod=p9" }))).toMatchObject([
      { name: "Row 4", ...wanted },
    ]);
    await eventually(
      async () =>
        (await events({ from: "newest" })).find(({ subject }) => subject.endsWith(`rack.${rack.id}.details`))?.event,
      { rack_name: "Row 4", profile_id: "NVL72", ...wanted },
    );
    await expect(editRack("absent", { name: "xy" })).rejects.toMatchObject({ code: status.NOT_FOUND });
  });
});

describe.concurrent("slot and tray", () => {
  const READING = { rpc: "BatchGetNodeDeviceInfo" };

  test("S27 a moved tray forgets its slot and is read again, and every subject names its new rack", async () => {
    const one = await site.readySwitch();
    const { id: elsewhere } = await site.readyRack(1);
    await eventually(() => newest(one), { "switch.details": { slot_number: one.spec.slot } });
    await sim.changeHealth({ bmcMac: one.mac, heat: Heat.CRITICAL });
    await probe(one);
    await eventually(() => newest(one), { "switch.health": {}, "switch.versions": {} });
    await site.pause(one);
    await sim.changeSwitch({ bmcMac: one.mac, rackId: elsewhere, slot: 21, tray: 7 });
    one.entry.rack_id = elsewhere;
    await one.importAgain();
    await until(one, { rackId: elsewhere, slotNumber: undefined, trayIndex: undefined });
    await site.unpause(one);
    await requestPlacements(site.servers.db, [one.id]);
    await until(one, { slotNumber: 21, trayIndex: 7 });
    await eventually(() => newest(one), { "switch.details": { slot_number: 21, tray_index: 7 } });
    expect([...new Set(Object.values(await newest(one)).map(({ rack_id }) => rack_id))]).toEqual([elsewhere]);

    const ofTheRelease = await events({ switchId: one.id, topics: undefined });
    expect(new Set(ofTheRelease.map(({ kind }) => kind))).toEqual(new Set(["switch.state", "switch.conditions"]));
    expect(ofTheRelease.findLast(({ kind }) => kind === "switch.state").event).toMatchObject({
      rack_id: elsewhere,
      switch_name: one.name,
      usable: true,
      version: (await show(one)).stateVersion,
    });
  });

  test("S27 a slow switch holds up neither bring-up nor the others' slots, and gets its own in the end", async () => {
    const rack = await site.newRack(3);
    const [slow, ...others] = rack.switches;
    await sim.injectFault({ kind: FaultKind.CALL_SLOW, ...READING, bmcMac: slow.mac, message: "80" });
    await site.importRacks(rack);
    for (const one of others) await until(one, { usable: true, slotNumber: one.spec.slot });
    await until(slow, { usable: true, slotNumber: undefined });
    await site.cure(slow);
    await until(slow, { slotNumber: slow.spec.slot });
  });

  test("S27 a reading that fails is tried again", async () => {
    const one = await site.readySwitch();
    await sim.changeSwitch({ bmcMac: one.mac, slot: 30 });
    await sim.injectFault({ kind: FaultKind.REQUEST_LOST, ...READING, bmcMac: one.mac, times: 1 });
    await requestPlacements(site.servers.db, [one.id]);
    const retry =
      "update site.placements set due_at = now() where id = $1 and failures = 1 and due_at < now() + '6 s' returning id";
    await eventually(() => site.rows(retry, one.id), [{ id: one.id }]);
    await until(one, { slotNumber: 30 });
  });
});

describe("findings", () => {
  test.concurrent("X11 a corrected serial loses its finding, and a mistyped one gets it back", async () => {
    const one = await site.readySwitch(({ entry }) => Object.assign(entry, { switch_serial_number: "MISTYPED" }));
    const { stateVersion, findings } = await show(one);
    expect(findings).toHaveLength(1);
    one.entry.switch_serial_number = one.spec.serial;
    await one.importAgain();
    await until(one, { findings: [], stateVersion });
    await eventually(() => newest(one), { "switch.details": { findings: [] } });
    one.entry.switch_serial_number = "MISTYPED";
    await one.importAgain();
    await until(one, { findings, stateVersion });
  });

  test.concurrent("X11 a tray whose health has recovered loses its finding", async () => {
    const one = await site.readySwitch(({ mac }) =>
      sim.injectFault({ kind: FaultKind.BMC_HEALTH_CRITICAL, bmcMac: mac }),
    );
    await probe(one);
    expect((await show(one)).findings).toMatchObject([{ step: "Validating" }]);
    await site.cure(one);
    await probe(one);
    await until(one, { findings: [] });
  });

  test("X11 another profile, and a change of the profile in the site file, are judged", async () => {
    const rack = await site.readyRack(1);
    const [one] = rack.switches;
    await site.importRacks({ ...rack, profile: "OTHER" });
    await until(one, { findings: [{ step: "BomValidating", message: expect.stringContaining("another model") }] });
    const [{ model }] = await site.rows("select tray->>'model' as model from site.switches where id = $1", one.id);
    await site.restartService("switch-controller", { rack_profiles: { OTHER: allowing(model) } });
    await until(one, { findings: [] });
    await site.restartService("switch-controller");
  });
});

test("a new address is published, and a removal ends every subject but that of the conditions", async () => {
  const one = await site.readySwitch();
  one.entry.nvos_ip_address = "127.9.9.9";
  await sim.changeSwitch({ bmcMac: one.mac, nvosIp: "127.9.9.9" });
  await one.importAgain();
  await eventually(() => newest(one), { "switch.details": { nvos_ip: "127.9.9.9" } });
  await api.switches.deleteSwitch({ switch: one.id, force: true, deleteExpected: true });
  const removed = { removed: true, switch_name: one.name };
  await eventually(() => newest(one), {
    "switch.state": removed,
    "switch.details": removed,
    "switch.health": { ...removed, alerts: [], leaking: false },
    "switch.versions": { ...removed, versions: {} },
  });
});

test("after a restore every subject is told again, with a version that a subscriber takes for new", async () => {
  const one = await site.readySwitch();
  await eventually(() => newest(one), { "switch.details": {}, "switch.versions": {} });
  const before = await newest(one);
  await site.stopService("switch-controller");
  await site.rows(
    "update site.lifecycle_stream set created_at = null, restored_micros = extract(epoch from now()) * 1e6",
  );
  await site.startService("switch-controller");
  const timeOf = ({ version }) => Number(version.split("-T")[1]);
  async function notRisen() {
    const after = await newest(one);
    return Object.keys(before).filter((kind) => timeOf(after[kind]) <= timeOf(before[kind]));
  }
  await eventually(notRisen, []);
});
