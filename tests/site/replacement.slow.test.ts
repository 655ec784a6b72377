// Replacing a dead tray, and retiring a rack, through the command line and with two rack controllers.

import { FaultKind, firmwareManifest, JobKind } from "@signalbox/simulator";
import { describe, expect, test } from "vitest";
import { eventually, type TestRack, type TestSwitch } from "../site.fixture.ts";
import { has } from "./racks.fixture.ts";
import { MANIFEST, NEW, OLD, operateVersions } from "./versions.fixture.ts";

const site = await operateVersions("2s");
await site.startReplica("rack-controller");
const { api, sim, cli, device } = site;
await cli.save("old.json", firmwareManifest("1", OLD));

const hold = ({ id }: TestRack) => cli.ok(`rack hold ${id} --holder job-1 --reason training`);
const release = ({ id }: TestRack) => cli.ok(`rack release ${id} --holder job-1 --yes`);
const drainRequests = async (rack: TestRack) => (await site.showRack(rack)).drainRequests;

async function upgradedRack() {
  const rack = await site.ingestedRack();
  await site.succeeds(await site.start(rack, { manifest: MANIFEST }));
  await site.untilAtRest(rack);
  for (const one of rack.switches) await site.untilVersions(one, { NVOS: { version: NEW.nvos } });
  return rack;
}

const kill = ({ mac }: TestSwitch) => sim.injectFault({ kind: FaultKind.TRAY_DEAD, bmcMac: mac });

/** A tray from the factory, with a file that has only what is printed on it. `insert` puts it in the old one's place. */
async function spareFor(old: TestSwitch, fields = {}) {
  const mac = `0A${old.mac.slice(2)}`;
  const nvosMac = `0A${old.spec.nvosMac.slice(2)}`;
  const spec = {
    ...old.spec,
    bmcMac: mac,
    nvosMac,
    serial: `NEW${old.spec.serial}`,
    inService: undefined,
    factoryFresh: true,
  };
  const entry = {
    bmc_mac_address: mac,
    bmc_username: spec.bmcUsername,
    bmc_password: spec.bmcPassword,
    switch_serial_number: spec.serial,
    nvos_mac_addresses: [nvosMac],
    ...fields,
  };
  const file = `${old.name}.json`;
  await cli.save(file, JSON.stringify({ expected_switches: [entry] }));
  return {
    mac,
    id: mac,
    spec,
    entry,
    file,
    insert: () => sim.addSwitches([spec]),
    words: `switch replace ${old.name} ${file} --yes`,
  };
}

async function swap(old: TestSwitch, fields = {}) {
  await kill(old);
  const spare = await spareFor(old, fields);
  await spare.insert();
  return spare;
}

const replace = async (words: string) => (await cli.json(words)).operation;
const untilOperation = (operation: { id: string }, wanted: object) =>
  eventually(() => site.operation(operation), wanted);
const fabricJobs = async ({ switches: [primary] }: TestRack) => (await device(primary)).jobsSubmitted.fabric;

describe.concurrent("switch replace", () => {
  test("X49 a factory-fresh tray takes the dead one's place, is levelled, and only then joins the fabric", async () => {
    const rack = await upgradedRack();
    const old = rack.switches[1];
    await cli.ok(`switch label ${old.name} --set row=7`);
    const { labels, bmcIp, nvosIp } = await site.show(old);
    await kill(old);
    const spare = await spareFor(old);
    const [before, fabrics] = [await device(old), await fabricJobs(rack)];
    expect(await cli.ok(`${spare.words} --dry-run`)).toMatch(/update its NVOS from .*_2, unless/);
    expect(await site.show(old)).toMatchObject({ bmcMac: old.mac });

    const operation = await replace(spare.words);
    expect(await cli.json(spare.words)).toMatchObject({ joined: true, operation: { id: operation.id } });
    await untilOperation(operation, { message: expect.stringMatching(/^discovery, since .*appear/) });
    expect(await cli.ok(`rack explain ${rack.id}`)).toContain(`operation wait ${operation.id}`);
    await spare.insert();
    await site.holdJobs(spare, JobKind.FIRMWARE);
    await untilOperation(operation, { replacement: { step: "firmware" } });
    await eventually(() => device(spare), { jobsSubmitted: { firmware: 1 } });
    expect(await fabricJobs(rack)).toBe(fabrics);
    await site.cure(spare);

    expect(await site.succeeds(operation)).toMatch(/its NVOS and firmware brought.*it is in the fabric/);
    expect(await device(spare)).toMatchObject({
      versions: NEW,
      jobsSubmitted: { image: 1, firmware: 1 },
      callsForOthers: [],
    });
    expect(await fabricJobs(rack)).toBe(fabrics + 1);
    expect((await device(old)).jobsSubmitted).toEqual(before.jobsSubmitted);
    expect(await device(rack.switches[2])).toMatchObject({ jobsSubmitted: { image: 1, firmware: 1 } });
    await site.until(spare, { name: old.name, labels, bmcIp, nvosIp, rackId: rack.id, usable: true });
    await site.untilRack(rack, { state: "Ready", fabricOutdated: false, attention: undefined, lostSwitches: [] });
    expect(await site.history({ id: old.spec.serial })).toContain("Ready");
    expect(await cli.json(spare.words)).toMatchObject({ joined: true, operation: { id: operation.id } });
    expect(await drainRequests(rack)).toEqual([]);
  });

  test("X49 every refusal comes before the old record goes, and a tray that is level is not flashed", async () => {
    const rack = await site.readRack();
    const [primary, old, other] = rack.switches;
    const refusedFor = async (one: TestSwitch, fields: object, flags = "--manifest old.json") =>
      cli.refused(`${(await spareFor(one, fields)).words} ${flags}`);
    expect(await refusedFor(old, {})).toMatch(/--force: its BMC still answers/);
    expect(await refusedFor(primary, {})).toContain("the rack's primary");
    await kill(old);
    expect(await refusedFor(old, {}, "")).toMatch(`Give --manifest with one that has NVOS ${OLD.nvos}`);
    expect(await refusedFor(old, {}, "--manifest manifest.json")).toContain(
      `has NVOS ${NEW.nvos}, where a switch runs`,
    );
    for (const [fields, refusal] of [
      [{ rack_id: "elsewhere" }, "the tray that it replaces is in"],
      [{ bmc_mac_address: other.mac }, "is no new tray"],
      [{ bmc_mac_address: old.mac }, "is no new tray"],
      [{ nvos_mac_addresses: [other.spec.nvosMac] }, "already belongs to"],
      [{ switch_serial_number: other.spec.serial }, "already belongs to"],
      [{ switch_serial_number: old.spec.serial }, "is that of the old tray"],
      [{ metadata: { name: other.name } }, "already belongs to"],
      [{ bmc_ip_address: other.spec.bmcIp }, "already belongs to"],
    ] as const)
      expect(await refusedFor(old, fields)).toContain(refusal);
    await cli.save("two.json", JSON.stringify({ expected_switches: [old.entry, other.entry] }));
    expect(await cli.refused(`switch replace ${old.name} two.json --yes`)).toContain("must have only the new tray");
    expect(await cli.refused(`switch replace ${old.name} --yes`)).toContain("no replacement to continue");
    expect(await site.show(old)).toMatchObject({ bmcMac: old.mac, state: "Ready" });

    const mistyped = await swap(old, { bmc_password: "mistyped" });
    expect(await cli.refused(`${mistyped.words} --manifest old.json --wait`)).toContain("the BMC refused the login");
    const spare = await spareFor(old);
    expect(await cli.ok(`${spare.words} --manifest old.json --wait`)).toMatch(/succeeded.*nothing to flash/);
    expect(await device(spare)).toMatchObject({ flashes: 0, jobsSubmitted: { image: 0, firmware: 0 } });
    await site.untilRack(rack, { fabricOutdated: false });
  });

  test("X49 X43 in a held rack it waits and asks for a drain; it can be cancelled, and continued after a failure", async () => {
    const rack = await upgradedRack();
    const fabrics = await fabricJobs(rack);
    await kill(rack.switches[0]);
    const spare = await spareFor(rack.switches[0]);
    const first = await replace(`${spare.words} --force`);
    await hold(rack);
    await spare.insert();
    await untilOperation(first, {
      message: has("held by job-1"),
      needsOperator: false,
      replacement: { waitCode: "held" },
    });
    await eventually(() => drainRequests(rack), [{ kind: "replacement", id: first.id }]);
    await site.untilRack(rack, { state: "Ready", fabricOutdated: true, attention: undefined });
    const another = `rack hold ${rack.id} --holder job-2 --reason training --dry-run`;
    expect(await cli.run(another)).toMatchObject({ status: 0, stderr: has("is requested") });
    expect(await cli.refused(`${another} --unless-draining`)).toContain("to be drained for the replacement");
    expect(await device(spare)).toMatchObject({ flashes: 0, restarts: 0, jobsSubmitted: { image: 0, fabric: 0 } });
    expect(await site.cancel(first)).toMatchObject({ nextAction: { kind: "continue-replacement" } });
    expect(await drainRequests(rack)).toEqual([]);
    expect((await site.showRack(rack)).attention).toBeDefined();

    await release(rack);
    await site.failJob(spare, JobKind.FIRMWARE);
    const again = `switch replace ${spare.mac}`;
    expect(await site.fails(await replace(`${again} --yes`))).toMatch(new RegExp(`the switch said no.*${again}`));
    expect(await device(spare)).toMatchObject({ jobsSubmitted: { fabric: 0 } });
    await site.untilRack(rack, { explanation: { command: `signalbox ${again}` } });
    await site.succeeds(await replace(`${again} --yes`));
    expect(await device(spare)).toMatchObject({ versions: NEW, jobsSubmitted: { image: 1, firmware: 2 } });
    expect(await device(rack.switches[1])).toMatchObject({ jobsSubmitted: { fabric: fabrics + 1 } });
    await site.untilRack(rack, {
      state: "Ready",
      fabricOutdated: false,
      switches: expect.arrayContaining([expect.objectContaining({ isPrimary: true })]),
    });
  });

  test("X49 two trays of an adopted rack are replaced together, and a lost flash of a dead one is given up", async () => {
    const rack = await site.newRack(3, "HOSTED");
    for (const [index, { mac }] of rack.switches.entries()) {
      const inService = { fabricTopology: index === 0 ? "gb200_nvl72r1_c2g4_topology" : "", withoutMtls: false };
      await sim.changeSwitch({ bmcMac: mac, inService, versions: NEW });
    }
    await cli.save("racks.json", JSON.stringify({ expected_racks: [{ rack_id: rack.id, rack_profile_id: "HOSTED" }] }));
    await cli.save("trays.json", JSON.stringify({ expected_switches: rack.switches.map(({ entry }) => entry) }));
    await cli.ok("import racks.json trays.json --adopt --wait");
    for (const one of rack.switches) await site.untilVersions(one, { NVOS: { version: NEW.nvos } });
    const [, a, b] = rack.switches;
    await sim.injectFault({ kind: FaultKind.REPLY_LOST, bmcMac: a.mac, times: 1 });
    const lost = (await site.update(a, { components: ["NVOS"] })).operation;
    await untilOperation(lost, { code: "outcomeUnknown" });

    await Promise.all([kill(a), kill(b)]);
    const spares = [await spareFor(a), await spareFor(b)];
    for (const spare of spares) await spare.insert();
    const operations = [await replace(spares[0].words), await replace(spares[1].words)];
    expect(await site.operation(lost)).toMatchObject({ code: "abandoned" });
    for (const operation of operations) await site.succeeds(operation);
    for (const spare of spares)
      expect(await device(spare)).toMatchObject({ versions: NEW, jobsSubmitted: { image: 1, fabric: 1 } });
    await site.untilRack(rack, { state: "Ready", fabricOutdated: false });
    expect((await site.operationsOf(a.id)).filter(({ endedAt }) => !endedAt)).toEqual([]);
  });

  test("X49 the fabric takes a tray that was added by hand on other versions with a warning, and never in a rollout", async () => {
    const rack = await upgradedRack();
    const old = rack.switches[2];
    const spare = await swap(old, {
      rack_id: rack.id,
      bmc_ip_address: old.spec.bmcIp,
      nvos_ip_address: old.spec.nvosIp,
    });
    await cli.ok(`switch delete ${old.name} --expected --yes`);
    await cli.ok(`import ${spare.file}`);
    await site.untilVersions(spare, { NVOS: { version: OLD.nvos } });
    const differs = `NVOS is ${OLD.nvos}, not ${NEW.nvos}`;
    await site.untilRack(rack, { explanation: { summary: has(differs), advice: has("rack upgrade"), command: "" } });
    expect(await cli.refused(`rollout start ${rack.id} --activity fabric --yes`)).toContain(differs);
    // A policy must not start one rollout after another that leaves the rack out.
    await cli.save("bmc.json", firmwareManifest("bmc", { bmc: "9" }));
    const spec = { mode: "enforce", racks: [rack.id], manifest: { file: "bmc.json" } };
    await cli.save("bmc.yaml", JSON.stringify({ kind: "FirmwarePolicy", name: "bmc", spec }));
    await cli.ok("apply -f bmc.yaml");
    const policy = { rolloutId: "", racks: [{ standing: "unavailable", detail: has(differs) }] };
    await eventually(() => api.policies.getPolicy({ name: "bmc" }), { policy });
    await cli.ok("delete -f bmc.yaml --yes");
    const words = `rack configure-fabric ${rack.id}`;
    const warning = new RegExp(`${differs}.*signalbox rack upgrade .*--switch=`);
    expect(await cli.ok(`${words} --dry-run`)).toMatch(warning);
    expect(await cli.refused(words)).toMatch(warning);
    const { status, stdout, stderr } = await cli.run(`${words} --yes --wait --json`);
    expect(status).toBe(0);
    expect(stderr).toMatch(new RegExp(`^warning: .*${warning.source}`, "m"));
    expect(JSON.parse(stdout).operation.notes).toContainEqual(expect.stringMatching(warning));
  });
});

describe.concurrent("rack decommission", () => {
  test("X26 it wipes all switches or none, the rack then reads as retired, and can be removed", async () => {
    const [rack, neighbour] = await Promise.all([site.readRack(), site.readRack()]);
    const words = `rack decommission ${rack.id} --yes`;
    const [first, , last] = rack.switches;
    await hold(rack);
    expect(await cli.refused(words)).toContain("held by job-1");
    expect(await cli.refused(`rack delete ${rack.id} --expected --yes`)).toContain("held by job-1");
    await release(rack);
    await site.during({ kind: FaultKind.BMC_DROPS_CONNECTION, bmcMac: last.mac }, async () =>
      expect(await cli.refused(words)).toMatch(`no switch is decommissioned, because of ${last.name}:`),
    );
    expect(await cli.refused(`rack delete ${rack.id} --with-switches --yes`)).toContain("switches are in the rack");
    expect(await cli.ok(`${words} --dry-run`)).toContain("the 3 switches");
    expect((await site.operationsOf(first.id)).filter(({ kind }) => kind === "decommission")).toEqual([]);

    for (const one of rack.switches) await site.pause(one);
    const withdrawn = await replace(words);
    await untilOperation(withdrawn, { needsOperator: true, code: "paused", rackId: rack.id });
    await site.cancel(withdrawn);
    for (const one of rack.switches) await site.unpause(one);

    expect(await cli.ok(`${words} --wait`)).toContain("succeeded: 3 of 3 switches are decommissioned");
    for (const one of await site.devices(rack)) expect(one).toMatchObject({ nvosResets: 1, bmcResets: 1 });
    await site.untilRack(rack, {
      retired: true,
      attention: undefined,
      lostSwitches: [],
      health: { alertingProbes: [] },
      explanation: { summary: has("Retired"), command: "" },
    });
    expect(await cli.ok("rack list --state retired")).toMatch(new RegExp(`${rack.id} .* Retired`));
    expect((await cli.run(`rack list ${rack.id} --state ready`)).stdout).not.toContain(rack.id);
    expect(await cli.ok("status")).toContain("1 retired");
    expect((await cli.run(`versions --rack ${rack.id}`)).stdout).not.toContain(OLD.nvos);
    expect(await cli.refused(`rack configure-fabric ${rack.id} --yes`)).toContain("retired");
    const rollout = await cli.ok("rollout start --all --manifest manifest.json --dry-run --skip-unavailable --json");
    expect(rollout).toContain(neighbour.id);
    expect(rollout).not.toContain(rack.id);

    expect(await cli.refused(`rack delete ${rack.id} --expected --yes`)).toContain("add --with-switches");
    await cli.ok(`rack delete ${rack.id} --with-switches --yes`);
    expect(await cli.refused(`rack explain ${rack.id}`)).toContain("there is no rack");
    expect(await cli.json(`expected list --rack ${rack.id}`)).toEqual([]);
    expect(await site.history(first)).toContain("Decommissioning/Decommissioned");
  });

  test("an expected rack stays while a switch is expected in it", async () => {
    const rack = await site.newRack(1, "PLAIN");
    await kill(rack.switches[0]);
    await site.importRacks(rack);
    const words = `rack delete ${rack.id} --expected --yes`;
    expect(await cli.refused(`${words} --with-switches`)).toContain(
      `switches are expected in the rack: ${rack.switches[0].name}`,
    );
    await cli.ok(`expected delete ${rack.switches[0].mac} --yes`);
    await cli.ok(words);
    await expect(api.forge.getExpectedRack({ rackId: rack.id })).rejects.toMatchObject({ code: 5 });
  });
});
