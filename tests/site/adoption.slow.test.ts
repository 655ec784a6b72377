// Racks of three switches that are in service, with the second as the primary. The tests run one after another, since
// the simulator's counts of changing calls are of the whole site.
import { promisify } from "node:util";
import { Server, ServerCredentials } from "@grpc/grpc-js";
import { busClient } from "@signalbox/bus";
import { bmcLoginPath, nvosLoginPath } from "@signalbox/model";
import { AdoptionOutcome } from "@signalbox/proto/api";
import { ComponentServiceService } from "@signalbox/proto/internal";
import { FaultKind, JobKind } from "@signalbox/simulator";
import { beforeEach, describe, expect, test } from "vitest";
import { operatorOf } from "../cli/operator.fixture.ts";
import { eventually, PROFILE, startSite, type TestRack } from "../site.fixture.ts";
import { has, operateRacks } from "./racks.fixture.ts";

const TOPOLOGY = PROFILE.rack_hardware_topology;
const site = await operateRacks();
const { sim, until, untilRack } = site;
const operator = operatorOf(site);
const { ok, json, run } = operator;

const changes = async () => (await sim.getStats()).changingCalls;
let atStart: object;
beforeEach(async () => {
  atStart = await changes();
});
const expectUntouched = async () => expect(await changes()).toEqual(atStart);

async function rackInService(profile = "PLAIN", on: Pick<typeof site, "newRack" | "sim"> = site) {
  const rack = await on.newRack(3, profile);
  for (const [index, { mac }] of rack.switches.entries())
    await on.sim.changeSwitch({ bmcMac: mac, inService: { fabricTopology: index === 1 ? TOPOLOGY : "" } });
  return rack;
}

/** Gives the command that imports it. */
async function saved({ id, profile, switches }: TestRack, { withRack = true, by = operator } = {}) {
  const racks = withRack && { expected_racks: [{ rack_id: id, rack_profile_id: profile }] };
  await by.save(`${id}.json`, JSON.stringify({ ...racks, expected_switches: switches.map(({ entry }) => entry) }));
  return `import ${id}.json`;
}

const only = (rack: TestRack, ...indexes: number[]) => ({
  ...rack,
  switches: indexes.map((index) => rack.switches[index]),
});
const adopt = async (rack: TestRack) => (await json(`${await saved(rack)} --adopt --wait`)).adoptions;
const primaries = async ({ switches }: TestRack) =>
  (await Promise.all(switches.map(site.show))).map(({ isPrimary }) => isPrimary);
const rackStates = async (rack: TestRack) => (await site.rackHistory(rack)).map(({ state }) => state);
const explainRack = async ({ id }: TestRack) => (await site.api.racks.explainRack({ rackId: id })).explanation;

async function findAgain(one: TestRack["switches"][number]) {
  await eventually(() => site.rows("select from site.switches where id = $1", one.id), []);
  await site.rows(
    "update site.explorations set not_before = null, due_at = now(), revision = revision + 1 where bmc_mac = $1",
    one.mac,
  );
}

test("X41 a rack is adopted by reads alone, with its primary, and its manifest is only compared", async () => {
  const rack = await rackInService("HOSTED");
  const command = await saved(rack);
  expect(await ok(`${command} --adopt --dry-run`)).toContain("3 added");
  expect(await ok(`${command} --adopt --wait`)).toContain("1 rack: 1 adopted\n3 switches: 3 adopted\n");

  expect(await primaries(rack)).toEqual([false, true, false]);
  const [one] = rack.switches;
  const { entries } = await site.api.switches.getSwitchHistory({ switch: one.id });
  expect(entries.map(({ state, note }) => note ?? state.split("/")[0])).toEqual([
    "Created",
    "Initializing",
    "FetchInfo",
    "Validating",
    "BomValidating",
    "adopted",
  ]);
  expect((await site.rackHistory(rack)).map(({ state, note }) => note ?? state)).toEqual([
    "Created",
    "Discovering",
    "adopted",
  ]);
  expect(await explainRack(rack)).toMatchObject({ summary: "Ready", needsOperator: false });
  expect(await site.show(one)).toMatchObject({ slotNumber: 9, trayIndex: 0, phase: "Running" });
  expect(await site.vault.read(nvosLoginPath(one.mac))).toMatchObject({ password: one.spec.nvosPassword });
  await eventually(
    async () => (await run(`versions --rack ${rack.id} --profile HOSTED`)).stdout,
    expect.stringMatching(/Differ: +3/),
  );
  expect(await ok(`${command} --adopt --wait`)).toContain("3 unchanged");
  await expectUntouched();

  // The primary's renewal covers the fabric's services, and nobody else's does.
  await ok(`switch renew-certificate --rack ${rack.id} --wait --yes`);
  const services = (await site.devices(rack)).map(({ lastServices }) =>
    lastServices.includes("scale_up_fabric_manager"),
  );
  expect(services).toEqual([false, true, false]);
});

test("X41 a tray that is not the declared one is left alone, whatever is imported later, until it is cured", async () => {
  const rack = await rackInService();
  const [wrong] = rack.switches;
  wrong.entry.switch_serial_number = "OTHER1234";
  const { status, stdout } = await run(`${await saved(rack)} --adopt --wait`);
  expect(status).toBe(1);
  expect(stdout).toContain(
    `${wrong.name}: it is not adopted, because the tray's serial number is ${wrong.spec.serial}`,
  );
  expect(stdout).toContain(`${rack.id}: only 2 of its 3 switches are usable`);
  expect((await site.explain(wrong.mac)).explanation).toMatchObject({ code: "wrongSerial", needsOperator: true });
  await eventually(() => primaries(only(rack, 1, 2)), [true, false]);

  const stored = await site.api.forge.getExpectedSwitch({ bmcMacAddress: wrong.mac });
  await site.api.forge.updateExpectedSwitch({ ...stored, switchSerialNumber: "OTHER5678" });
  await eventually(() => site.explain(wrong.mac), { explanation: { summary: has("OTHER5678") } });
  wrong.entry.switch_serial_number = wrong.spec.serial;
  await ok(await saved(rack));
  await untilRack(rack, "Ready");
  await expectUntouched();
});

test("X41 an NVOS address that leads to another declared tray is not adopted", async () => {
  const rack = await rackInService();
  const [a, b] = rack.switches.map(({ entry }) => entry);
  const swap = () => {
    [a.nvos_ip_address, b.nvos_ip_address] = [b.nvos_ip_address, a.nvos_ip_address];
  };
  swap();
  for (const { mac } of rack.switches)
    await sim.changeSwitch({ bmcMac: mac, nvosPassword: rack.switches[0].spec.nvosPassword });
  for (const { entry } of rack.switches) entry.nvos_password = rack.switches[0].spec.nvosPassword;
  const { status, stdout } = await run(`${await saved(rack)} --adopt --wait`);
  expect([status, stdout]).toEqual([1, has("3 switches: 1 adopted, 2 not adopted")]);
  swap();
  expect((await adopt(rack)).racks).toMatchObject([{ primary: rack.switches[1].name, findings: [] }]);
  await expectUntouched();
});

test("X41 a BMC that demands a new password keeps its own, until its tray is brought up on purpose", async () => {
  const rack = await site.newRack(1);
  const [one] = rack.switches;
  await ok("credential set site-bmc", { input: "site-wide-password" });
  await sim.injectFault({ kind: FaultKind.BMC_PASSWORD_CHANGE_REQUIRED, bmcMac: one.mac });
  const command = await saved(rack);
  expect(await operator.refused(`${command} --adopt --wait`)).toContain("adoption changes none");
  await expectUntouched();

  expect(await operator.refused(`${command} --adopt --bring-up`)).toContain("cannot be used with");
  await ok(`${command} --bring-up`);
  await until(one, { usable: true });
  expect(await site.device(one)).toMatchObject({
    bmcPassword: "site-wide-password",
    jobsSubmitted: { disableMtls: 1 },
  });
  expect((await changes())["Redfish PATCH"]).toBe(1);
});

test("X41 the vault's logins win over the inventory's, and a wrong one is a finding that locks no account", async () => {
  const rack = await rackInService();
  const [rotated, , wrong] = rack.switches;
  await sim.changeSwitch({ bmcMac: rotated.mac, bmcPassword: "rotated-bmc", nvosPassword: "rotated-nvos" });
  await site.vault.write(bmcLoginPath(rotated.mac), { username: "root", password: "rotated-bmc" });
  await site.vault.write(nvosLoginPath(rotated.mac), { username: "admin", password: "rotated-nvos" });
  wrong.entry.nvos_password = "mistyped";

  const { switches, racks } = await adopt(rack);
  expect(switches.map(({ findings }) => findings)).toEqual([[], [], [has("NVOS refuses its login")]]);
  expect(racks).toMatchObject([
    { primary: rack.switches[1].name, findings: [`the fabric was not read on ${wrong.name}`] },
  ]);
  expect((await site.explain(wrong.id)).explanation).toMatchObject({
    code: "nvosLoginRefused",
    command: has("refresh"),
  });
  const isAsked =
    "select from site.switches join site.identities using (bmc_mac) join site.switch_versions using (id) where id = $1 and is_login_refused and asked_at is not null";
  await eventually(() => site.rows(isAsked, wrong.id), [{}]);
  await operator.save(
    "ntp.json",
    JSON.stringify({ kind: "NvosSettings", switch: wrong.mac, spec: { ntp_servers: [] } }),
  );
  expect(await json("diff -f ntp.json --live")).toMatchObject([{ result: "unknown", reason: "LoginRefused" }]);
  const [first, , last] = await site.devices(rack);
  expect(first.failedLogins).toBe(0);
  expect(last.failedLogins).toBe(1);

  wrong.entry.nvos_password = wrong.spec.nvosPassword;
  expect(await adopt(rack)).toMatchObject({ switches: Array(3).fill({ findings: [] }), racks: [{ findings: [] }] });

  await ok(`credential set nvos ${wrong.name}`, { input: "mistyped-again" });
  await until(wrong, { explanation: { code: "nvosLoginRefused" } });
  await ok(`credential set nvos ${wrong.name}`, { input: wrong.spec.nvosPassword });
  await until(wrong, { findings: [] });
  await expectUntouched();
});

test("X41 a reading sends no login if its turn comes too late, or after its switch was paused", async () => {
  const rack = await rackInService();
  await adopt(rack);
  const [{ id: switchId, name }] = rack.switches;
  const { readService } = busClient(site.servers.bus, ComponentServiceService, { name: "test", timeoutMs: 30_000 });
  const inTime = { switchId, waitMs: 30_000 };
  expect(JSON.parse((await readService(inTime)).answer)).toMatchObject({ kind: "read" });
  await expect(readService({ switchId, waitMs: 0 })).rejects.toThrow("too many switches are waiting");
  await ok(`switch pause ${name} --reason recabling`);
  await expect(readService(inTime)).rejects.toThrow("was paused");
});

test("X41 a wait ends for a switch that is overdue, also in a paused rack, where that needs no attention", async () => {
  const rack = await rackInService();
  const [late] = rack.switches;
  late.entry.nvos_ip_address = undefined;
  await ok(`${await saved(rack)} --adopt`);
  await until(late, { explanation: { summary: has("no address yet") } });
  await untilRack(rack, "Discovering");
  await ok(`rack pause ${rack.id} --reason recabling`);
  const status = async () => (await site.api.inventory.getAdoptions({ bmcMacs: [late.mac], rackIds: [] })).switches;
  expect(await status()).toMatchObject([{ outcome: AdoptionOutcome.PENDING }]);
  await site.rows("update site.switches set sla_ends_at = now(), revision = revision + 1 where id = $1", late.id);
  await eventually(status, [{ outcome: AdoptionOutcome.NOT_ADOPTED, code: "overdue", reason: has("no address yet") }]);
});

test("X41 findings of the fabric and of mTLS end when they are cured by hand and read again, or cured from here", async () => {
  const rack = await rackInService();
  const [a, , c] = rack.switches;
  await sim.changeSwitch({ bmcMac: a.mac, inService: { fabricTopology: TOPOLOGY } });
  expect((await adopt(rack)).racks).toMatchObject([
    { primary: "", findings: [has("more than one switch"), has("RMS")] },
  ]);
  await eventually(() => explainRack(rack), { needsOperator: true, command: has("configure-fabric") });

  await sim.changeSwitch({ bmcMac: a.mac, inService: {} });
  await sim.changeSwitch({ bmcMac: c.mac, inService: { withoutMtls: true } });
  await run(`switch refresh --rack ${rack.id}`);
  await until(c, {
    explanation: { summary: has("mTLS is not bound for nvue_api"), command: has("renew-certificate") },
  });
  await eventually(() => explainRack(rack), { summary: has(`could not be read on ${c.name}`), needsOperator: false });
  expect(await primaries(rack)).toEqual([false, true, false]);
  await expectUntouched();

  await ok(`switch renew-certificate ${c.name} --wait --yes`);
  await until(c, { findings: [] });
  await eventually(() => explainRack(rack), { summary: "Ready" });
});

test("X41 a rack is adopted from two imports, before its profile, and with a fresh tray, and never ingests", async () => {
  const rack = await rackInService();
  const [, , fresh] = rack.switches;
  await sim.changeSwitch({ bmcMac: fresh.mac, inService: { withoutMtls: true } });
  expect(await operator.refused(`${await saved(only(rack, 0), { withRack: false })} --adopt --wait`)).toContain(
    "it has no profile",
  );
  await ok(`${await saved(only(rack, 1), { withRack: false })} --adopt`);
  await until(rack.switches[1], { usable: true, isPrimary: true });
  await expectUntouched();

  const last = await saved(only(rack, 2));
  expect(await operator.refused(last)).toContain("is being adopted, so import this switch with --adopt");
  await ok(`${last} --bring-up`);
  await untilRack(rack, "Ready");
  expect(await rackStates(rack)).toEqual(["Created", "Discovering", "Ready"]);
  expect(
    (await site.devices(rack)).map(({ jobsSubmitted }) => [jobsSubmitted.certificate, jobsSubmitted.fabric]),
  ).toEqual([
    [0, 0],
    [0, 0],
    [1, 0],
  ]);
  // Until the new tray's versions are known, the advice is to read them.
  await ok(`switch refresh --rack ${rack.id}`);
  await eventually(() => explainRack(rack), { code: "fabricOutdated", command: has("configure-fabric") });
  await ok(`rack configure-fabric ${rack.id} --wait --yes`);
  await eventually(() => explainRack(rack), { summary: "Ready" });
  expect(await primaries(rack)).toEqual([false, true, false]);
});

test("X41 a bring-up that has begun is reported, and one that failed before it changed anything is resumed as an adoption", async () => {
  const rack = await site.newRack(2);
  const [busy, failed] = rack.switches;
  await site.holdJobs(busy, JobKind.CERTIFICATE);
  await site.failJob(failed, JobKind.DISABLE_MTLS, 100);
  const command = await saved(rack);
  await ok(command);
  await until(busy, "Configuring/ConfigureCertificate/WaitForComplete");
  await until(failed, "Error");

  const { stderr } = await run(`${command} --adopt`);
  expect(stderr).toContain(`${busy.name}: its bring-up had begun`);
  expect(stderr).toContain("It will be adopted");
  atStart = await changes();
  await ok(`switch resume ${failed.name} --wait --yes`);
  await site.cure(busy);
  await until(busy, { usable: true });
  expect((await run(`${command} --adopt --wait`)).stdout).toContain(
    "1 adopted (1 with findings), 1 managed here already",
  );
  await expectUntouched();
});

test("X41 a bring-up that waits to remove mTLS gives way to an adoption", async () => {
  const rack = await rackInService();
  await ok(await saved(rack, { withRack: false }));
  for (const one of rack.switches) await until(one, { explanation: { summary: has("profile") } });
  expect(await ok(`${await saved(rack)} --adopt --wait`)).toContain("1 rack: 1 adopted\n3 switches: 3 adopted\n");
  await expectUntouched();
});

test("X41 so does one that is in the middle of a try when the adoption brings the profile that it lacked", async () => {
  const rack = await rackInService();
  await ok(await saved(rack, { withRack: false }));
  for (const one of rack.switches) await until(one, { explanation: { summary: has("profile") } });
  await site.stopService("switch-controller");
  let said: string;
  try {
    // As if the controller had committed each call's key, and the request were on its way.
    await site.rows("update site.switches set call_key = 'on its way' where rack_id = $1", rack.id);
    said = (await run(`${await saved(rack)} --adopt`)).stderr;
  } finally {
    await site.startService("switch-controller");
  }
  await untilRack(rack, "Ready");
  await expectUntouched();
  expect(said).not.toContain("had begun");
  expect(await ok(`${await saved(rack)} --adopt --wait`)).toContain("1 rack: 1 adopted\n3 switches: 3 adopted\n");
});

test("X41 an adopted switch that is deleted is adopted again, and a decommissioned one comes back by bring-up", async () => {
  const rack = await rackInService();
  const [retired, primary] = rack.switches;
  await adopt(rack);
  await ok(`switch delete ${primary.name} --keep-expected --yes`);
  await findAgain(primary);
  await until(primary, { usable: true, isPrimary: true });
  await expectUntouched();

  await ok(`switch power-off ${retired.name} --wait --yes`);
  await ok(`switch power-on ${retired.name} --wait --yes`);
  await ok(`switch decommission ${retired.name} --wait --yes`);
  await ok(`switch delete ${retired.name} --keep-expected --yes`);
  await findAgain(retired);
  await sim.changeSwitch({ bmcMac: retired.mac, nvosPassword: retired.spec.nvosPassword });
  await ok("credential set site-bmc", { input: "site-wide-password" });
  await ok(`suppression lift ${retired.mac} --yes`);
  await until(retired, { usable: true });
  expect(await site.device(retired)).toMatchObject({ nvosResets: 1, jobsSubmitted: { disableMtls: 1, fabric: 0 } });
});

test("X46 a switch that is adopted gets the resource of a selector that was there before it", async () => {
  const rack = await rackInService();
  const document = { kind: "NvosSettings", selector: { rack: rack.id }, spec: { hostname: "{name}" } };
  await operator.save("names.json", JSON.stringify(document));
  await ok("apply -f names.json --allow-unmatched");
  await adopt(rack);
  await eventually(() => json(`get --declared --rack ${rack.id}`), [{ resources_ready: 3, ready: "True" }]);
  expect((await site.devices(rack)).map(({ appliedJson }) => JSON.parse(appliedJson).system.hostname)).toEqual(
    rack.switches.map(({ name }) => name),
  );
});

test("X41 an API that knows nothing of adoption is sent no import, which it would take for a plain one", async () => {
  const older = new Server();
  using _ = { [Symbol.dispose]: () => older.forceShutdown() };
  const port = await promisify(older.bindAsync.bind(older))("127.0.0.1:0", ServerCredentials.createInsecure());
  const command = `${await saved(await site.newRack(1))} --adopt --api 127.0.0.1:${port}`;
  expect(await operator.refused(command)).toContain("cannot adopt; nothing was imported");
});

describe.each(["nsm", "mock", null] as const)("with the backend %s", (backend) => {
  test("X41 a rack is adopted, and says that its fabric is not verified", async () => {
    const other = await startSite({
      backend,
      racks: true,
      settings: {
        rack_profiles: { PLAIN: { ...PROFILE, rack_capabilities: { switch: { vendor: "NVIDIA", count: 3 } } } },
      },
    });
    await using _ = { [Symbol.asyncDispose]: other.stop };
    const by = operatorOf(other);
    const rack = await rackInService("PLAIN", other);
    const { adoptions } = await by.json(`${await saved(rack, { by })} --adopt --wait`);
    const primary = backend ? rack.switches[1].name : "";
    expect(adoptions.racks).toMatchObject([{ primary, findings: [has("the fabric could not be read")] }]);
    expect((await other.api.racks.explainRack({ rackId: rack.id })).explanation).toMatchObject({
      needsOperator: false,
    });
    expect((await other.sim.getStats()).changingCalls).toEqual({});
  });
});
