// `import --from-nico`, from a NICo's database into a whole site whose simulated trays are in service.
import { vaultClient } from "@signalbox/bus";
import { bmcLoginPath, deriveSwitchId, nvosLoginPath } from "@signalbox/model";
import { ImportInventoryRequest } from "@signalbox/proto/api";
import { generateSite, inService } from "@signalbox/simulator";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { operatorOf } from "../cli/operator.fixture.ts";
import { eventually, startSite, type TestSite } from "../site.fixture.ts";
import { newNico } from "./nico.fixture.ts";

const RETIRED = { state: "decommissioning", decommissioning_state: { state: "decommissioned" } };
const GENERATED = generateSite(20);
const PRIMARY = 4;

let site: TestSite;
let operator: ReturnType<typeof operatorOf>;
const log: string[] = [];
let racksTaken = 0;

beforeAll(async () => {
  site = await startSite({ racks: true, logTo: { write: (line) => void log.push(line) } });
  operator = operatorOf(site);
});
afterAll(() => site?.stop());

const query = async (text: string, ...values: unknown[]) => (await site.servers.db.$client.query(text, values)).rows;
const changingCalls = async () => (await site.sim.getStats()).changingCalls;
const rackOf = async (rackId: string) => (await site.api.racks.getRack({ rackId })).rack;

/** In service in the simulator, and in NICo. `columns` are by tray, and `trays` changes what is true of each. */
async function rackIn(nico, { columns = {}, rack = {}, trays = {} } = {}) {
  const from = 9 * racksTaken++;
  const specs = GENERATED.switches.slice(from, from + 9);
  const entries = GENERATED.expectedSwitches.expected_switches.slice(from, from + 9);
  await site.sim.addSwitches(specs.map((spec) => ({ ...inService(spec), ...trays })));
  const id = specs[0].rackId;
  await nico.addRack(id, rack);
  const switches = [];
  for (const [index, spec] of specs.entries()) {
    const row = { is_primary: index === PRIMARY, slot_number: spec.slot, tray_index: spec.tray, ...columns[index] };
    const entry = entries[index];
    switches.push({
      id: await nico.addSwitch(entry, row),
      name: entry.metadata.name,
      mac: spec.bmcMac.toUpperCase(),
      spec,
      entry,
    });
  }
  return { id, switches };
}

async function importFrom(nico, words: string) {
  const result = await operator.run(`import --from-nico ${words}`, { env: { NICO_DATABASE_URL: nico.url } });
  expect(result.stdout + result.stderr).not.toContain(nico.password);
  return { ...result, report: words.includes("--json") ? JSON.parse(result.stdout) : undefined };
}

test.each(["may", "october"] as const)(
  "X41: a rack moves over from the NICo of %s untouched, and only once",
  async (generation) => {
    await using nico = await newNico(generation);
    const ownId = deriveSwitchId(`made another way in ${generation}`, "");
    const { id, switches } = await rackIn(nico, {
      rack: { name: "Hall 2", labels: { row: "4" } },
      columns: {
        0: { name: "spine", labels: { pool: "a" } },
        1: { leased: true },
        2: { id: ownId },
        5: { history: Array(300).fill({ state: "error", cause: "x".repeat(20_000) }) },
        3: { history: [null, "old", { state: "ready" }] },
      },
    });
    const other = await rackIn(nico);
    const [edited, leased, , odd] = switches;
    const before = await changingCalls();

    const dry = await importFrom(nico, "--dry-run");
    expect(dry.stdout).toMatch(new RegExp(`${id} +9 +0 +${switches[PRIMARY].name} +9 Ready`));
    expect(dry.stdout).toMatch(
      new RegExp(`goes on serving them:.*${leased.name} +bmc +${leased.mac} +${leased.spec.bmcIp}`, "s"),
    );
    expect(dry.stderr).toContain(`${switches[2].name}: its id is not the one that its serial number gives`);
    expect(await operator.json(`expected list --rack ${id}`)).toEqual([]);

    const first = await importFrom(nico, `--rack ${id} --wait`);
    expect(first).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("1 rack: 1 adopted\n9 switches: 9 adopted\n"),
    });
    expect(await operator.json(`expected list --rack ${other.id}`)).toEqual([]);
    for (const [index, one] of switches.entries())
      expect(await site.show(one)).toMatchObject({
        id: one.id,
        usable: true,
        isPrimary: index === PRIMARY,
        slotNumber: one.spec.slot,
      });
    expect(await site.show(edited)).toMatchObject({ name: "spine", labels: { pool: "a" } });
    expect(await rackOf(id)).toMatchObject({ state: "Ready", name: "Hall 2", labels: { row: "4" } });
    expect(await operator.json(`dhcp leases ${leased.name}`)).toMatchObject([{ server: "nico" }, { server: "nico" }]);

    const history = await operator.json(`switch history ${edited.id}`);
    expect(history.slice(0, 4)).toMatchObject([
      { state: "Created", note: "nico", entered_at: "2026-05-01T00:00:01.000Z" },
      { state: "Unrecognized", note: "nico", state_json: '{"state":"initializing"}' },
      { state: "Ready", note: "nico", phase: "Running" },
      { state: "Created", note: null },
    ]);
    expect(history.at(-1)).toMatchObject({ state: "Ready", note: "adopted" });
    expect((await operator.ok(`switch history ${odd.id}`)).match(/Unrecognized .* nico/g)).toHaveLength(2);
    const longest = (await site.api.switches.getSwitchHistory({ switch: switches[5].id })).entries;
    expect(longest).toHaveLength(250);
    expect(longest.at(-7)).toMatchObject({ note: "nico", version: expect.stringMatching(/^V300-/) });
    expect((await operator.json(`rack history ${id}`)).map(({ note }) => note)).toEqual([
      "nico",
      "nico",
      "nico",
      null,
      null,
      "adopted",
    ]);
    const events = await query("select payload from site.outbox where strpos(payload, $1) > 0", edited.id);
    expect(JSON.stringify(events)).toContain(history.at(-1).version);
    expect(JSON.stringify(events)).not.toContain(history[0].version);

    await operator.ok(`switch rename ${edited.id} renamed-here`);
    await nico.query("update expected_switches set bmc_password = 'changed', metadata_name = 'changed'");
    await nico.addHistory("switch", edited.id, [{ state: "ready" }]);
    const stored = () => query("select * from site.expected_switches where rack_id = $1 order by 1", id);
    const inventory = await stored();
    const second = await importFrom(nico, `--rack ${id}`);
    expect(second).toMatchObject({ status: 0, stdout: expect.stringContaining("9 switches: 0 added, 9 unchanged") });
    expect(await stored()).toEqual(inventory);
    expect(await operator.json(`switch history ${edited.id}`)).toEqual(history);
    expect(await site.show(edited)).toMatchObject({ name: "renamed-here" });

    expect(await changingCalls()).toEqual(before);
    const kept = log.join() + JSON.stringify([await query("select * from audit.entries"), inventory, events]);
    for (const secret of [nico.password, edited.entry.bmc_password, edited.entry.nvos_password])
      expect(kept).not.toContain(secret);

    // The counts can move, and an adopted rack takes work.
    await operator.ok(`switch renew-certificate ${edited.id} --yes --wait`);
    expect(await changingCalls()).not.toEqual(before);
  },
);

test("Error and Decommissioned come as they are, and a switch that was removed since stays removed", async () => {
  await using nico = await newNico("october");
  const rackError = { state: "error", cause: "firmware failed", recovery_policy: "maintenance_request_required" };
  const failed = await rackIn(nico, {
    rack: { controller_state: rackError },
    columns: { 0: { controller_state: { state: "error", cause: "job 7 failed" } } },
  });
  const short = await rackIn(nico, { columns: { 0: { controller_state: RETIRED }, 1: { deleted: "2026-08-01" } } });
  const [[broken], [retired]] = [failed.switches, short.switches];
  const acknowledged_at = "2026-08-01T00:00:00.000Z";
  for (const [bmc_mac_address, subsystem] of [
    [retired.mac, "site_explorer"],
    [retired.mac, "dhcp"],
    [retired.spec.nvosMac, "dhcp"],
  ])
    await nico.insert("bmc_suppressions", { bmc_mac_address, subsystem, reason: "retired", acknowledged_at });
  const before = await changingCalls();

  const { status, report } = await importFrom(nico, "--all --json --wait");
  expect(report.skipped).toMatchObject([{ name: short.switches[1].name, code: "deleted" }]);
  expect(status).toBe(0);
  expect(await rackOf(failed.id)).toMatchObject({ state: "Error", stateJson: JSON.stringify(rackError) });
  expect(await rackOf(short.id)).toMatchObject({ state: "Ready" });
  expect(await site.show(broken)).toMatchObject({ state: "Error", phase: "Failed", usable: false });
  expect(await operator.ok(`switch explain ${broken.id}`)).toMatch(/job 7 failed.*It will be adopted/s);
  expect(await site.show(retired)).toMatchObject({ state: "Decommissioning/Decommissioned" });
  expect(await query("select acknowledged_at from site.bmc_suppressions")).toHaveLength(3);
  expect(JSON.stringify(await operator.json(`suppression list ${retired.name}`)).split(acknowledged_at)).toHaveLength(
    4,
  );
  expect((await site.sim.getSwitch(retired.mac)).bmcRequests).toBe(0);

  await operator.ok(`switch resume ${broken.id} --yes --wait`);
  await site.until(broken, { usable: true });

  await operator.ok(`switch delete ${broken.id} --expected --yes`);
  await eventually(async () => (await operator.json(`expected list --rack ${failed.id}`)).length, 8);
  const repeated = await importFrom(nico, `--rack ${failed.id} --json`);
  expect(repeated.report.skipped).toMatchObject([{ name: broken.name, code: "removedSince" }]);
  expect(await operator.json(`expected list --rack ${failed.id}`)).toHaveLength(8);
  expect((await importFrom(nico, `--rack ${failed.id} --again`)).stdout).toContain("1 added, 8 unchanged");
  expect((await operator.json(`switch history ${broken.id}`)).filter(({ note }) => note === "nico")).toHaveLength(3);
  expect(await changingCalls()).toEqual(before);
});

test("X41: the hardware's primary and place win over NICo's, each with a finding, also in a rack that a file declared", async () => {
  await using nico = await newNico("july");
  const { id, switches } = await rackIn(nico, {
    columns: { 0: { is_primary: true, slot_number: 99 }, [PRIMARY]: { is_primary: false } },
  });
  await site.importRacks({ id, profile: "NVL72", switches: [] });
  const before = await changingCalls();
  const { stdout } = await importFrom(nico, `--rack ${id} --wait`);
  expect(stdout).toMatch(new RegExp(`the primary is ${switches[PRIMARY].name}.*, where NICo had ${switches[0].name}`));
  expect(stdout).toContain(`it is in slot ${switches[0].spec.slot} and tray 0, where NICo had slot 99 and tray 0`);
  expect(await site.show(switches[0])).toMatchObject({ isPrimary: false, slotNumber: switches[0].spec.slot });
  expect(await site.show(switches[PRIMARY])).toMatchObject({ isPrimary: true });

  await operator.ok(`switch refresh --rack ${id}`);
  await expect.poll(async () => (await importFrom(nico, `--rack ${id} --wait`)).stdout).not.toContain("where NICo had");
  expect(await changingCalls()).toEqual(before);
});

test("X41: switches that a file declared first, and that have not been found yet, are adopted too", async () => {
  await using nico = await newNico("july");
  const { id, switches } = await rackIn(nico);
  const before = await changingCalls();
  const unreachable = switches.map(({ name, entry }) => ({ name, entry: { ...entry, bmc_ip_address: undefined } }));
  await site.importRacks({ id, profile: "NVL72", switches: unreachable });
  expect((await importFrom(nico, `--rack ${id}`)).stderr).toContain("another import has declared it");
  await site.importRacks({ id, profile: "NVL72", switches });
  await eventually(() => rackOf(id), { state: "Ready" });
  expect(await changingCalls()).toEqual(before);
});

test("at a site that has rotated its passwords, each login is the one that works, and none is guessed", async () => {
  await using nico = await newNico("october");
  const vault = vaultClient(site.servers.bus);
  const { id, switches } = await rackIn(nico, {
    trays: { bmcPassword: "bmc-version-2", nvosPassword: "nvos-version-1" },
  });
  await nico.query("update sitewide_credential_rotation set target_version = 3");
  await nico.insert("sitewide_credential_rotation", { credential_type: "nvos", target_version: 1 });
  for (const { mac } of switches)
    for (const [credential_type, current_version] of [
      ["bmc", 2],
      ["nvos", 1],
    ])
      await nico.insert("device_credential_rotation", { device_mac: mac, credential_type, current_version });

  const refused = await importFrom(nico, `--rack ${id}`);
  expect(refused).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("NICo has changed its BMC password, and the vault has neither"),
  });
  expect(refused.stderr).toContain("the vault has nothing at machines/bmc/site/root/v3");

  const secrets = {
    "machines/bmc/site/root": "bmc-version-0",
    "machines/bmc/site/root/v2": "bmc-version-2",
    "switch_nvos/site/admin/v1": "nvos-version-1",
  };
  for (const [path, password] of Object.entries(secrets)) await vault.write(path, { username: "", password });
  expect((await importFrom(nico, `--rack ${id} --wait`)).stdout).toContain("9 switches: 9 adopted\n");
  for (const { mac } of switches) expect((await site.sim.getSwitch(mac)).failedLogins).toBe(0);
  expect(await query("select family, target_version from site.rotation_targets order by 1")).toEqual([
    { family: "bmc", target_version: 3 },
    { family: "nvos", target_version: 1 },
  ]);
  expect(
    await query(
      "select family, current_version from site.rotation_records where bmc_mac = $1 order by 1",
      switches[0].mac,
    ),
  ).toEqual([
    { family: "bmc", current_version: 2 },
    { family: "nvos", current_version: 1 },
  ]);

  await vault.write("machines/bmc/site/root/v3", { username: "", password: "bmc-version-3" });
  await operator.ok("credential set site-bmc", { input: "Our-own-password!" });
  expect(await vault.read("machines/bmc/site/root/v3")).toMatchObject({ password: "bmc-version-3" });
  expect(await vault.read("machines/bmc/site/root")).toMatchObject({ password: "bmc-version-0" });
  const from = 9 * racksTaken++;
  const [spec, entry] = [GENERATED.switches[from], GENERATED.expectedSwitches.expected_switches[from]];
  await site.sim.addSwitches([spec]);
  await site.sim.injectFault({ kind: "FAULT_KIND_BMC_PASSWORD_CHANGE_REQUIRED", bmcMac: spec.bmcMac });
  await site.importRacks({ id: spec.rackId, profile: "NVL72", switches: [{ name: "new", entry }] });
  await eventually(() => site.sim.getSwitch(spec.bmcMac), { bmcPassword: "bmc-version-3" });
  await site.until({ id: deriveSwitchId(spec.serial, "NVIDIA") }, { usable: true });
});

test("once Signalbox has rotated a password, NICo's versions of it count for nothing", async () => {
  await using nico = await newNico("october");
  const { id, switches } = await rackIn(nico);
  const earlier = await query(
    "select to_json(stored) as row from site.rotation_targets as stored where family = 'bmc'",
  );
  onTestFinished(async () => {
    await query("delete from site.rotation_targets where family = 'bmc'");
    for (const { row } of earlier)
      await query(
        "insert into site.rotation_targets select * from json_populate_record(null::site.rotation_targets, $1)",
        row,
      );
  });
  const { version } = await operator.json("credential rotate bmc --per-switch --yes");
  await nico.query("update sitewide_credential_rotation set target_version = 9");
  const vault = vaultClient(site.servers.bus);
  for (const { mac, spec } of switches) {
    await nico.insert("device_credential_rotation", { device_mac: mac, credential_type: "bmc", current_version: 9 });
    await vault.write(`machines/bmc/${mac}/root`, { username: "root", password: spec.bmcPassword });
  }
  expect((await importFrom(nico, `--rack ${id} --wait`)).stderr).toContain("NICo's versions are left out");
  const { families } = await operator.json(`credential status --family bmc --rack ${id}`);
  expect(families).toMatchObject([{ version, converged: 0, pending: 9 }]);
});

test("where NICo keeps its secrets in PostgreSQL, supplied logins replace those of a stale vault", async () => {
  await using nico = await newNico("july");
  const vault = vaultClient(site.servers.bus);
  const { id, switches } = await rackIn(nico, { trays: { bmcPassword: "bmc-now", nvosPassword: "nvos-now" } });
  await nico.insert("secrets", { path: "x", encrypted_value: "x" });
  for (const path of [bmcLoginPath, nvosLoginPath])
    await vault.write(path(switches[0].mac), { username: "root", password: "stale" });
  expect(await importFrom(nico, `--rack ${id}`)).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("supply them with --logins"),
  });

  const expected_switches = switches.map(({ entry }) => ({
    ...entry,
    bmc_password: "bmc-now",
    nvos_password: "nvos-now",
  }));
  await operator.save("logins.json", JSON.stringify({ expected_switches }));
  expect((await importFrom(nico, `--rack ${id} --logins logins.json --wait`)).stdout).toContain(
    "9 switches: 9 adopted\n",
  );
  expect((await site.sim.getSwitch(switches[0].mac)).failedLogins).toBe(0);
});

test("a rack that is busy, or that the site refuses, is skipped whole, and the usual mistakes repeat no URL", async () => {
  await using nico = await newNico("october");
  const busy = await rackIn(nico, { columns: { 3: { controller_state: { state: "fetchinfo" } } } });
  const foreign = await rackIn(nico, { rack: { rack_profile_id: "NVL576" } });
  await operator.save("nico.url", `${nico.url}\r\n`);
  const said = await operator.refused("import --from-nico --nico-url-file nico.url --all");
  expect(said).toMatch(new RegExp(`rack +${busy.id} .*a rack moves whole, and 1 of its 9 switches cannot`));
  expect(said).toMatch(new RegExp(`switch +${busy.switches[3].name} .*it is in FetchInfo`));
  expect(said).toContain(`"NVL576" is not in the site's [rack_profiles]`);
  for (const { id } of [busy, foreign]) expect(await operator.json(`expected list --rack ${id}`)).toEqual([]);

  const mistakes = {
    "--from-nico --all": "put NICo's URL in NICO_DATABASE_URL",
    [`--from-nico ${nico.url} --all`]: "never an argument",
    [`--from-nico --nico-url-file ${nico.url} --all`]: "never an argument",
    [`--from-nico=${nico.url}`]: "unknown option",
    [nico.url]: "never an argument",
    "--from-nico --nico-url-file nico.url": "name the racks to take over",
    "--from-nico --nico-url-file nico.url --rack rack-99": 'NICo has no rack "rack-99"',
    "--from-nico --nico-url-file nico.url --all --bring-up": "cannot be given with --bring-up",
    "switches.csv --rack rack-01": "--rack is only for --from-nico",
  };
  for (const [words, message] of Object.entries(mistakes)) {
    const output = await operator.refused(`import ${words}`);
    expect(output).toContain(message);
    expect(output).not.toContain(nico.password);
  }
});

test.each([
  [{ stateJson: '{"state":"fetchinfo"}' }, true, "must be Ready, Error or Decommissioned"],
  [{ history: [{ stateJson: "{}", stateVersion: "yesterday" }] }, true, "is not a version"],
  [{ history: Array(251).fill({ stateJson: "{}", stateVersion: "V1-T1" }) }, true, "the limit is 250"],
  [{ leases: [{ mac: "02:99:00:00:00:01", address: "127.9.9.9" }] }, true, "is not a port of this switch"],
  [{ suppressions: [{ subsystem: "dhcp" }] }, true, "only for a decommissioned switch"],
  [{}, false, "must be given, with adopt"],
])("the API refuses what NICo cannot have said (%#)", async (fields, adopt, message) => {
  const entry = {
    bmcMacAddress: "02:99:00:00:00:02",
    bmcUsername: "u",
    bmcPassword: "p",
    nvosMacAddresses: ["02:99:00:00:00:03"],
  };
  const nico = { switchId: deriveSwitchId("x", ""), stateJson: '{"state":"ready"}', ...fields };
  const request = ImportInventoryRequest.create({ switches: [{ switch: entry, nico }], adopt, nico: {}, dryRun: true });
  await expect(site.api.inventory.importInventory(request)).rejects.toThrow(message);
});
