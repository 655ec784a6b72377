// The reader, against each generation of NICo's schema on a real PostgreSQL, as a role that may only select.
import { once } from "node:events";
import { chmod, chown, mkdtempDisposable, writeFile } from "node:fs/promises";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { deriveSwitchId } from "@signalbox/model";
import { openNico, planImport } from "@signalbox/nico";
import { createNico } from "@signalbox/nico/fixture";
import { startPostgres, startWatchdog } from "@signalbox/servers";
import { generateSite } from "@signalbox/simulator";
import { expect, test } from "vitest";
import { newAuthority, newIdentity } from "../certificates/certificates.fixture.ts";
import { newNico } from "./nico.fixture.ts";

const ENTRIES = generateSite(2).expectedSwitches.expected_switches;
const [ONE, TWO] = ENTRIES;
const OTHER = ENTRIES[9];

async function planOf(url: string) {
  await using opened = await openNico(url);
  return planImport(opened.site);
}

test.each(["may", "july", "october"] as const)("a rack is read from the schema of %s", async (generation) => {
  await using nico = await newNico(generation);
  await nico.addRack("rack-01", { name: "Hall 2" });
  const id = await nico.addSwitch(ONE, { is_primary: true, slot_number: 4, tray_index: 0, name: "spine" });
  const history = Array.from({ length: 260 }, (_, n) => ({ state: "error", cause: String(n) }));
  const leased = await nico.addSwitch(TWO, { leased: true, history });
  await nico.addAddress(TWO.bmc_mac_address, "127.9.9.9");
  await nico.query(
    "insert into machine_interface_addresses select interface_id, '::1' from machine_interface_addresses",
  );
  await nico.query("update switches set switch_reprovisioning_requested = 'null'");
  await nico.query(
    "update expected_switches set serial_number = 'TYPO' where serial_number = $1",
    ONE.switch_serial_number,
  );
  const report = { Chassis: [{ SerialNumber: "BOARD" }, { SerialNumber: ONE.switch_serial_number }], Systems: null };
  await nico.insert("explored_endpoints", { address: ONE.bmc_ip_address, exploration_report: report });

  await using opened = await openNico(nico.url);
  const { units, skips, targets, warnings } = planImport(opened.site);
  expect(skips).toEqual([]);
  expect(units).toMatchObject([
    {
      rack: { rack: { rackProfileId: { id: "NVL72" } }, nico: { editedMetadata: { name: "Hall 2" } } },
      warnings: [expect.stringContaining("declared as TYPO")],
    },
  ]);
  const entryOf = (wanted: string) => units[0].switches.find((one) => one.nico.switchId === wanted);
  expect(entryOf(deriveSwitchId(ONE.switch_serial_number, "NVIDIA"))).toMatchObject({
    switch: {
      bmcMacAddress: ONE.bmc_mac_address.toUpperCase(),
      switchSerialNumber: ONE.switch_serial_number,
      bmcPassword: ONE.bmc_password,
      nvosPassword: ONE.nvos_password,
      bmcIpAddress: ONE.bmc_ip_address,
      nvosIpAddress: ONE.nvos_ip_address,
    },
    nico: { isPrimary: true, slotNumber: 4, trayIndex: 0, editedMetadata: { name: "spine" }, leases: [] },
  });
  expect(entryOf(leased).nico.leases.map(({ address }) => address)).toEqual([TWO.bmc_ip_address, TWO.nvos_ip_address]);
  expect(targets.map(({ family }) => family)).toEqual(generation === "may" ? [] : ["bmc"]);
  expect(warnings).toEqual(generation === "may" ? [expect.stringContaining("mTLS")] : []);

  const histories = await opened.histories("switch", [id, leased]);
  expect(histories.get(id).map(({ state }) => JSON.parse(state).state)).toEqual(["created", "initializing", "ready"]);
  expect(histories.get(leased).map(({ state }) => JSON.parse(state))).toEqual(history.slice(-250));
  expect((await opened.histories("rack", ["rack-01"])).get("rack-01")).toHaveLength(3);
});

test("the later tables are read, all as of one moment, and nothing is written", async () => {
  await using nico = await newNico("october");
  await nico.addRack("rack-01");
  await nico.addRack("rack-02");
  const id = await nico.addSwitch(ONE);
  await nico.addSwitch(OTHER);
  await nico.insert("device_credential_rotation", {
    device_mac: ONE.bmc_mac_address,
    credential_type: "bmc",
    current_version: 2,
  });
  await nico.insert("device_credential_rotation", {
    device_mac: ONE.bmc_mac_address,
    credential_type: "host_uefi",
    rotating_to_version: 1,
  });
  await nico.insert("switch_staged_system_image_updates", { bmc_mac: OTHER.bmc_mac_address, config_json: "{}" });
  await nico.insert("direct_dispatch_firmware_update_jobs", { bmc_mac: ONE.bmc_mac_address, job_id: "1" });
  await nico.insert("machine_interface_addresses", { address: "127.9.9.9", reserved_by_mac: ONE.bmc_mac_address });
  await nico.insert("switch_controller_iteration_ids", { id: 1 });
  await nico.insert("rack_controller_iteration_ids", { started_at: "2026-01-01" });
  {
    await using opened = await openNico(nico.url);
    const { units, skips, warnings } = planImport(opened.site);
    expect(units).toMatchObject([
      {
        switches: [{ nico: { rotationRecords: [{ family: "bmc", currentVersion: 2 }] } }],
        warnings: [expect.stringContaining("sent it firmware")],
      },
    ]);
    expect(skips.map(({ code }) => code)).toEqual(["memberWaits", "stagedImage"]);
    expect(warnings).toEqual([expect.stringContaining("switch controller looks active")]);

    await nico.addHistory("switch", id, [{ state: "deleting" }]);
    expect((await opened.histories("switch", [id])).get(id)).toHaveLength(3);
    const sessions = await nico.query("select backend_xid from pg_stat_activity where usename = $1", nico.role);
    expect(sessions).toEqual([{ backend_xid: null }]);
  }

  await nico.insert("secrets", { path: "machines/bmc/site/root", encrypted_value: "x" });
  expect((await planOf(nico.url)).skips.map(({ code }) => code)).toContain("secretsInDatabase");
  await nico.query(`revoke select on device_credential_rotation from ${nico.role}`);
  await expect(planOf(nico.url)).rejects.toThrow("device_credential_rotation; grant the role SELECT on it");
  await nico.insert("_sqlx_migrations", { version: 20261010000000, success: false });
  await expect(planOf(nico.url)).rejects.toThrow("migration 20261010000000 is half done");
  await nico.query("drop table racks");
  await expect(planOf(nico.url)).rejects.toThrow("this is not NICo's database");
});

test("a failure to connect gives its cause, and no part of the URL", async () => {
  await using nico = await newNico("may");
  const closed = createServer().listen(0, "127.0.0.1");
  await once(closed, "listening");
  const { port } = closed.address();
  await once(closed.close(), "close");
  const changed = (parts: object) => Object.assign(new URL(nico.url), parts).href;
  const cases = {
    [changed({ password: "mistyped" })]: "it refused the user or the password",
    [changed({ pathname: "elsewhere" })]: "it has no database of the URL's name",
    [changed({ port })]: "nothing listens at the URL's host and port",
    [changed({ search: "sslmode=require" })]: "it does not offer TLS, which the URL's sslmode asks for",
    [changed({ search: "sslmode=verify-full&sslrootcert=/absent" })]: "a file that the URL names does not exist",
  };
  for (const [url, cause] of Object.entries(cases))
    await expect(openNico(url)).rejects.toMatchObject({ message: `cannot connect to NICo's database: ${cause}` });
  for (const url of [
    nico.url.replace("-secret", "/secret"),
    nico.url.replace("-secret", "#secret"),
    `password=${nico.password}`,
  ])
    await expect(openNico(url)).rejects.toThrow(/^NICo's URL is not of the form [^-]*percent-encode[^-]*$/);
});

test("the URL's TLS parameters mean what they do to psql", async () => {
  await using folder = await mkdtempDisposable(join(tmpdir(), "signalbox-nico-"));
  await chmod(folder.path, 0o755);
  await using cleanUp = new AsyncDisposableStack();
  const watchdog = cleanUp.adopt(await startWatchdog(folder.path), ({ close }) => close());
  const server = cleanUp.adopt(await startPostgres(watchdog, { fsync: false }), ({ stop }) => stop());
  await using nico = await createNico(server.url, "july");

  const [ca, stranger] = [await newAuthority(), await newAuthority()];
  const { cert, key } = await newIdentity(ca, { hosts: ["127.0.0.1"] });
  const files = {
    "postgres/server.crt": cert,
    "postgres/server.key": key,
    "ca.crt": ca.cert,
    "stranger.crt": stranger.cert,
  };
  for (const [name, contents] of Object.entries(files)) {
    await writeFile(join(folder.path, name), contents, { mode: 0o600 });
    if (process.getuid() === 0) await chown(join(folder.path, name), 65_534, 65_534);
  }
  await nico.query("alter system set ssl = on");
  await nico.query("select pg_reload_conf()");

  async function isEncrypted(parameters: string) {
    await using _ = await openNico(`${nico.url}?${parameters}`);
    const newest =
      "select ssl from pg_stat_ssl join pg_stat_activity using (pid) where usename = $1 order by backend_start desc";
    return (await nico.query(newest, nico.role))[0].ssl;
  }
  await expect.poll(() => isEncrypted("sslmode=require")).toBe(true);
  expect(await isEncrypted("sslmode=disable")).toBe(false);
  expect(await isEncrypted(`sslmode=verify-full&sslrootcert=${folder.path}/ca.crt`)).toBe(true);
  await expect(isEncrypted(`sslmode=verify-full&sslrootcert=${folder.path}/stranger.crt`)).rejects.toThrow(
    "not trusted",
  );
});
