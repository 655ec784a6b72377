// `signalbox check` as an operator runs it: the built binary, real servers, and the simulator over TLS.
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { bmcLoginPath } from "@signalbox/model";
import { freePort } from "@signalbox/servers";
import { FaultKind } from "@signalbox/simulator";
import { startServers } from "@signalbox/testing";
import { runCli, simulatedSite } from "@signalbox/testing/site";
import { stringify } from "smol-toml";
import { afterAll, afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { hasHashiCorp, startHashiCorp } from "../../apps/credential-vault/src/vault.fixture.ts";
import { DAY, newAuthority, newIdentity } from "../certificates/certificates.fixture.ts";

const site = await simulatedSite({ racks: 6 });
afterAll(() => site[Symbol.asyncDispose]());
afterEach(() => site.simulator.clearFaults());
afterEach(() => vi.unstubAllEnvs());

async function fileWith(text, suffix = "") {
  const path = join(site.dir, randomUUID() + suffix);
  await writeFile(path, text);
  return path;
}

/** Each test that tries logins has a rack of its own. */
const rowsOf = (rack) =>
  structuredClone(site.inventory.expectedSwitches.expected_switches.slice(9 * rack - 9, 9 * rack));
const devicesOf = (rows) => Promise.all(rows.map((row) => site.simulator.getSwitch(row.bmc_mac_address)));
const failuresOf = async (rows) => (await devicesOf(rows)).map(({ failedLogins }) => failedLogins);
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

function inventoryOf(rows) {
  const expected_racks = [{ rack_id: rows[0].rack_id, rack_profile_id: "NVL72" }];
  return fileWith(JSON.stringify({ expected_racks, expected_switches: rows }), ".json");
}

async function argsOf({ over = {}, rows = undefined, args = [], data = join(site.dir, "unused") }) {
  const config = ["--config", site.config, "--config", await fileWith(stringify(over), ".toml")];
  return ["check", ...config, "--data", data, ...args, ...(rows ? [await inventoryOf(rows)] : [])];
}

/** `over` is laid over the site file. */
async function check(options = {}) {
  const { status, stdout, stderr } = await runCli([...(await argsOf(options)), "--json"]);
  expect(stderr).toBe("");
  const report = JSON.parse(stdout);
  expect(status).toBe(report.findings.some(({ severity }) => severity === "mistake") ? 1 : 0);
  const codes = (...parts) => report.findings.filter(({ part }) => parts.includes(part)).map(({ code }) => code);
  const about = (part, row) =>
    report.findings.filter((one) => one.part === part && one.subject === row.metadata.name).map(({ code }) => code);
  return { ...report, stdout, codes, about };
}

const changingCalls = async () => (await site.simulator.getStats()).changingCalls;
let callsBefore = {};
beforeEach(async () => {
  vi.stubEnv("XDG_STATE_HOME", join(site.dir, randomUUID()));
  callsBefore = await changingCalls();
});

async function expectUntouched(rows) {
  expect(await changingCalls()).toEqual(callsBefore);
  expect(sum((await devicesOf(rows)).map(({ bmcSessions }) => bmcSessions))).toBe(0);
}

test("a good site and inventory pass, and nothing is created", async () => {
  const rows = rowsOf(1);
  const { status, stdout } = await runCli(
    await argsOf({ rows, over: { signalbox: { nvue: { timeout: "30s" } } }, args: ["--trust-nvos"] }),
  );
  expect(stdout).toMatch(/PostgreSQL +ok +private, started by up/);
  expect(stdout).toMatch(/BMCs +ok +9 of 9 passed\nNVOS +ok +9 of 9/);
  expect(stdout).toContain(
    "disable mTLS; install certificates; install certificates on a whole rack; configure the NVLink fabric",
  );
  expect(stdout).toContain("0 mistakes, 0 warnings. Nothing was changed.");
  expect([status, existsSync(join(site.dir, "unused"))]).toEqual([0, false]);
  await expectUntouched(rows);
});

test("a site file that cannot be read is a finding too", async () => {
  const { findings } = await check({ over: { signalbox: { bmc: { port: "high" } } } });
  expect(findings).toMatchObject([{ code: "settingsInvalid", message: expect.stringContaining("signalbox.bmc.port") }]);
});

describe("RMS", () => {
  async function clientOf(ca, endsIn = undefined) {
    const { cert, key } = await newIdentity(ca, { endsIn });
    return { client_cert: await fileWith(cert), client_key: await fileWith(key) };
  }
  const tlsFile = (name) => readFile(join(site.dir, "tls", name), "utf8");
  const ours = async () => ({ cert: await tlsFile("ca.crt"), key: await tlsFile("ca.key") });

  test.each([
    ["a wrong port", async () => ({ api_url: `https://localhost:${await freePort()}` }), ["backendUnreachable"]],
    ["a wrong CA", async () => ({ root_ca_path: await fileWith((await newAuthority()).cert) }), ["backendUntrusted"]],
    ["a foreign client", async () => clientOf(await newAuthority()), ["backendRefusesClient"]],
    ["an expired client", async () => clientOf(await ours(), -DAY), ["backendRefusesClient", "certificateExpired"]],
    ["a client that expires soon", async () => clientOf(await ours(), 9 * DAY), ["certificateExpiring"]],
    ["another key", async () => ({ client_key: await fileWith((await newAuthority()).key) }), ["certificateUnusable"]],
  ])("%s", async (_case, rms, codes) => {
    expect((await check({ over: { rms: await rms() } })).codes("backend")).toEqual(codes);
  });
});

describe("servers of one's own", async () => {
  const servers = await startServers();
  afterAll(() => servers.stop());

  const own = (nats = {}, url = (given) => given) => {
    const { database_url, signalbox } = servers.settings();
    const { user, password, events } = signalbox.nats;
    return {
      database_url: url(database_url),
      signalbox: {
        nats: { url: signalbox.nats.url, user, password, events, ...nats },
        vault: { key_file: signalbox.vault.key_file },
      },
    };
  };
  const changed = (changes) => (url) => Object.assign(new URL(url), changes).href;

  test("an empty database and NATS pass, and stay empty", async () => {
    const name = `check_${randomUUID().slice(0, 8)}`;
    await servers.db.execute(`create database ${name}`);
    onTestFinished(() => servers.db.execute(`drop database ${name}`));
    const over = own({}, changed({ pathname: name }));
    await check({ over });
    const { ok, parts, findings } = await check({ over });
    expect(parts.find(({ part }) => part === "postgres").summary).toMatch(/version \d+, plaintext, no site yet$/);
    // The tests' PostgreSQL does run without fsync.
    expect(findings.map(({ message }) => message)).toContain("fsync is off, so a crash can lose commits");
    expect(ok).toBe(true);
    for (const account of [servers.bus.streams, servers.bus.events])
      expect((await account.request("$JS.API.STREAM.NAMES")).json().total).toBe(0);
  });

  test("wrong passwords are named, and not shown", async () => {
    const { codes, stdout } = await check({ over: own({ password: "mistyped" }, changed({ password: "mistyped" })) });
    expect(codes("postgres", "nats")).toEqual(["databaseRefuses", "natsRefuses"]);
    expect(stdout).not.toContain("mistyped");
  });

  test("wrong addresses are named", async () => {
    const port = await freePort();
    const { codes } = await check({ over: own({ url: `127.0.0.1:${port}` }, changed({ port })) });
    expect(codes("postgres", "nats")).toEqual(["databaseUnreachable", "natsUnreachable"]);
  });

  test("servers without TLS are not passed where the settings demand it", async () => {
    const ca_file = join(site.dir, "tls", "ca.crt");
    const over = own({ ca_file });
    over.signalbox.database = { ca_file };
    const { parts } = await check({ over });
    expect(parts.filter(({ status }) => status === "mistake").map(({ part }) => part)).toEqual(["postgres", "nats"]);
  });
});

describe.runIf(hasHashiCorp)("HashiCorp Vault", async () => {
  const vault = hasHashiCorp && (await startHashiCorp(site.dir));
  afterAll(() => vault.stop());

  async function tokenFor(folders) {
    const rules = folders.map(
      (folder) => `path "secret/data/${folder}/*" { capabilities = ["create", "read", "update"] }
        path "secret/metadata/${folder}/*" { capabilities = ["list", "delete"] }`,
    );
    const name = randomUUID();
    await vault.api("PUT", `sys/policies/acl/${name}`, { policy: rules.join("\n") });
    const { auth } = await vault.api("POST", "auth/token/create", { policies: [name] });
    return { token_file: await vault.fileWith(auth.client_token) };
  }
  const NICO = ["machines/bmc", "switch_nvos", "racks"];

  test.each([
    ["the documented policy", () => tokenFor([...NICO, "signalbox"]), []],
    ["NICo's policy", () => tokenFor(NICO), ["vaultPolicy", "vaultPolicy"]],
    ["a wrong token", async () => ({ token_file: await vault.fileWith("wrong") }), ["vaultRefuses"]],
    ["a wrong address", async () => ({ address: `http://127.0.0.1:${await freePort()}` }), ["vaultUnavailable"]],
  ])("%s", async (_case, hashicorp, codes) => {
    const report = await check({ over: { signalbox: { vault: vault.settings(await hashicorp()) } } });
    expect(report.codes("vault")).toEqual(codes);
    expect((await vault.api("GET", "secret/metadata/signalbox?list=true")).status).toBe(404);
  });

  test("its login wins over the file's stale one", async () => {
    const rows = rowsOf(1);
    const { bmc_mac_address, bmc_username: username, bmc_password: password } = rows[0];
    await vault.api("POST", `secret/data/${bmcLoginPath(bmc_mac_address)}`, {
      data: { UsernamePassword: { username, password } },
    });
    rows[0].bmc_password = "stale";
    const { codes } = await check({ rows, over: { signalbox: { vault: vault.settings() } } });
    expect([codes("bmcs"), sum(await failuresOf(rows))]).toEqual([[], 0]);
  });
});

test("each tray's usual mistake is named, at the cost of at most one refusal", async () => {
  const rows = rowsOf(2);
  const [good, mistyped, swapped, other, dead, webServer, server, fresh, off] = rows;
  const fault = (kind, row) => site.simulator.injectFault({ kind, bmcMac: row.bmc_mac_address });
  mistyped.bmc_password = "mistyped";
  [swapped.switch_serial_number, other.switch_serial_number] = [
    other.switch_serial_number,
    swapped.switch_serial_number,
  ];
  await fault(FaultKind.TRAY_DEAD, dead);
  await fault(FaultKind.BMC_HTML, webServer);
  webServer.bmc_password = "never sent";
  await fault(FaultKind.BMC_NOT_A_SWITCH, server);
  await fault(FaultKind.BMC_PASSWORD_CHANGE_REQUIRED, fresh);
  await site.simulator.changeSwitch({ bmcMac: fresh.bmc_mac_address, factoryFresh: true });
  await site.simulator.changeSwitch({ bmcMac: off.bmc_mac_address, powerOn: false });
  Object.assign(fresh, { nvos_username: "admin", nvos_password: "admin" });

  const { about, trays, stdout } = await check({
    rows,
    args: ["--trust-nvos"],
    over: { signalbox: { bmc: { timeout: "5s" } } },
  });
  expect(rows.map((row) => [...about("bmcs", row), ...about("nvos", row)])).toEqual([
    [],
    ["bmcLoginRefused"],
    ["wrongSerial", "wrongDevice"],
    ["wrongSerial", "wrongDevice"],
    ["bmcUnreachable", "nvosUnreachable"],
    ["bmcBadAnswer"],
    ["wrongDevice"],
    ["bmcFactoryPassword", "nvosFactoryPassword"],
    ["trayUnwell", "nvosUnreachable"],
  ]);
  expect(trays[7].sends.slice(0, 2)).toEqual(
    ["first-bmc-password", "first-password"].map((call) => ({ call, is_certain: true })),
  );
  expect(await failuresOf(rows)).toEqual([0, 1, 0, 0, 0, 0, 0, 0, 0]);
  expect(stdout).not.toContain(good.bmc_password);
  // Nothing is held against the others, so a fresh tray can be checked any number of times.
  const remembered = await readdir(join(process.env.XDG_STATE_HOME, "signalbox", "logins"));
  expect(remembered.map((name) => name.split("-")[0])).toEqual([mistyped.bmc_ip_address]);
  await expectUntouched(rows);
});

test("X41 trays in service are warned of, and their adoption sends nothing", async () => {
  const rows = rowsOf(3);
  const primary = { fabricTopology: "gb200_nvl72r1_c2g4_topology", withoutMtls: true };
  await site.simulator.changeSwitch({ bmcMac: rows[4].bmc_mac_address, inService: primary });
  const { stdout } = await runCli(await argsOf({ rows }));
  expect(stdout).toContain("!!! IN SERVICE: an import would interrupt the work on 9 trays, in rack-03");
  expect(stdout).toContain("!!! rack-03-switch-5: it runs a fabric's cluster");

  for (const row of rows) await site.simulator.changeSwitch({ bmcMac: row.bmc_mac_address, inService: {} });
  const { findings, trays } = await check({ rows, args: ["--adopt"] });
  expect([findings, trays.flatMap(({ sends }) => sends)]).toEqual([[], []]);
  await expectUntouched(rows);
});

test("every row that an import would refuse is listed, and an address that two rows have gets one login", async () => {
  const rows = rowsOf(1);
  rows[1].bmc_ip_address = rows[0].bmc_ip_address;
  rows[2].nvos_ip_address = rows[2].bmc_ip_address;
  rows[3].rack_id = "Rack-01";
  const { codes } = await check({ rows });
  expect(codes("inventory")).toEqual(["inventoryInvalid", "inventoryInvalid", "inventoryWarning"]);
  expect((await check({ rows: rowsOf(1).slice(1) })).codes("inventory")).toEqual(["rackIncomplete"]);
  expect(sum(await failuresOf(rows))).toBe(0);
});

test("runs with a wrong password in every row cost each tray one refusal, however many they are", async () => {
  const wrong = rowsOf(4).map((row) => ({ ...row, bmc_password: "wrong" }));
  for (const refused of [3, 6, 9, 9]) {
    const { codes } = await check({ rows: wrong });
    expect(codes("bmcs")).toEqual([...Array(refused).fill("bmcLoginRefused"), ...Array(9 - refused).fill("notTried")]);
    expect(sum(await failuresOf(wrong))).toBe(refused);
  }
  expect(await failuresOf(wrong)).toEqual(Array(9).fill(1));
  expect((await check({ rows: rowsOf(4) })).codes("bmcs")).toEqual([]);
  await expectUntouched(wrong);
});

test("X41 with listen_only an import is said to wait, and trays in service are still warned of", async () => {
  const rows = rowsOf(5);
  await site.simulator.changeSwitch({ bmcMac: rows[0].bmc_mac_address, inService: {} });
  const { trays, codes } = await check({ rows, over: { listen_only: true } });
  expect(trays.map(({ held_by }) => held_by)).toEqual(Array(9).fill("listen_only"));
  expect(codes("nvos")).toContain("inService");
});

test("up says that RMS is down; the import sends what the check said; and beside the site, the check goes by it", async () => {
  const rows = rowsOf(6);
  const before = await check({ rows, args: ["--trust-nvos"] });
  await site.simulator.injectFault({ kind: FaultKind.RMS_DOWN });
  const running = await site.up();
  onTestFinished(() => running.stop());
  const { output } = running.supervisor;
  await expect.poll(() => output.stdout).toMatch(/"level":"error".*"code":"backendUnreachable".*cannot connect to RMS/);
  await site.simulator.clearFaults();

  await site.importRacks(["rack-06"]);
  await expect
    .poll(async () => (await site.cli("rack", "list")).stdout, { timeout: 120_000 })
    .toMatch(/rack-06.* Ready/);
  const kindOf = {
    "disable-mtls": "disableMtls",
    certificate: "certificate",
    "rack-certificate": "certificate",
    fabric: "fabric",
  };
  const devices = await devicesOf(rows);
  const submitted = devices.flatMap(({ jobsSubmitted }) =>
    Object.keys(jobsSubmitted).filter((kind) => jobsSubmitted[kind] > 0),
  );
  expect(new Set(submitted)).toEqual(
    new Set(before.trays.flatMap(({ sends }) => sends.map(({ call }) => kindOf[call]))),
  );

  // The BMC's password is changed by hand, and stored. The file still has the old one.
  const { bmc_mac_address: bmcMac, bmc_username } = rows[0];
  await site.simulator.changeSwitch({ bmcMac, bmcPassword: "changed-by-hand" });
  const login = ["--username", bmc_username, "--from-file", await fileWith("changed-by-hand")];
  expect(await site.cli("credential", "set", "bmc", bmcMac, ...login)).toMatchObject({ status: 0 });
  callsBefore = await changingCalls();
  const beside = await check({ rows, data: site.data });
  expect([beside.findings, beside.trays.flatMap(({ sends }) => sends)]).toEqual([[], []]);
  expect(Object.keys(callsBefore)).not.toEqual([]);
  await expectUntouched(rows);

  const key_file = await fileWith(Buffer.alloc(32).toString("base64"));
  expect((await check({ data: site.data, over: { signalbox: { vault: { key_file } } } })).codes("vault")).toEqual([
    "vaultKeyUnusable",
  ]);
  await running.stop();
  expect((await check({ data: site.data })).codes("postgres")).toEqual(["siteNotRead"]);
});
