// Two versions never share a database.
import { randomUUID } from "node:crypto";
import { readdir, readFile } from "node:fs/promises";
import { createLogger } from "@signalbox/service";
import {
  ensureMigrated,
  migrate,
  newestSchema,
  openDatabase,
  readIdentities,
  readSwitchFacts,
  schemaOf,
} from "@signalbox/store";
import { startServers } from "@signalbox/testing";
import pg from "pg";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { readRecorded } from "./releases.fixture.ts";

const servers = await startServers();
afterAll(() => servers.stop());

/** The first release's database. `open` connects to it as a service of that name would. */
async function releasedDatabase() {
  const database = `release_${randomUUID().slice(0, 8)}`;
  await servers.db.$client.query(`create database ${database}`);
  onTestFinished(async () => void (await servers.db.$client.query(`drop database ${database} with (force)`)));
  const url = new URL(database, servers.settings().database_url).href;
  const loader = new pg.Client(url);
  await loader.connect();
  await loader.query(readRecorded("0.1.0", "site.json.gz").cluster.database).finally(() => loader.end());

  return (name: string) => {
    const db = openDatabase({ url, poolSize: 1, name, log: createLogger(name, "silent") });
    onTestFinished(async () => void (db.$client.ended || (await db.$client.end())));
    return db;
  };
}

/** What version 0.1.0 asks before it starts. */
const startsFirstRelease = (db) => db.$client.query("select from signalbox.migrations").then(Boolean, () => false);

test("a migration is refused until the earlier version has gone, which then cannot come back", async () => {
  const open = await releasedDatabase();
  const [old, owner] = [open("rack-controller"), open("migrate")];
  const released = await schemaOf(old);

  await expect(migrate(owner)).rejects.toThrow("an earlier Signalbox is still connected (rack-controller)");
  expect(await schemaOf(owner)).toBe(released);
  expect(await startsFirstRelease(owner)).toBe(true);

  await old.$client.end();
  // Services that have the owner's rights migrate by themselves, and must not take each other for the earlier version.
  await Promise.all(["switch-controller", "rack-controller", "bmc-gateway"].map(open).map(ensureMigrated));
  expect(await schemaOf(owner)).toBe(newestSchema());
  expect(await startsFirstRelease(owner)).toBe(false);

  // With nothing to apply, it may run beside the services, as it does when only the site file has changed.
  await migrate(owner);
});

test("X33 switches that the release stored with one address, in two spellings, are in doubt before any service starts", async () => {
  const db = (await releasedDatabase())("migrate");
  const query = async (text: string, ...values: unknown[]) => (await db.$client.query(text, values)).rows;
  const [first, second, ...others] = await query(
    "select bmc_mac, bmc_ip from site.expected_switches where bmc_ip is not null order by 1",
  );
  await query(
    "update site.expected_switches set nvos_ip = $1 where bmc_mac = $2",
    `::ffff:${first.bmc_ip}`,
    second.bmc_mac,
  );

  await migrate(db);
  const found = await readIdentities(
    db,
    [first, second, ...others].map(({ bmc_mac }) => bmc_mac),
  );
  const shared = (port: string) => [{ code: "addressShared", port, address: first.bmc_ip }];
  expect([first, second, ...others].map(({ bmc_mac }) => found.get(bmc_mac).doubts)).toMatchObject([
    shared("bmc"),
    shared("nvos"),
    ...others.map(() => []),
  ]);
});

test("X37 a tray that was off under the release counts as off on purpose, and one that was on does not", async () => {
  const db = (await releasedDatabase())("migrate");
  const query = async (text: string, ...values: unknown[]) => (await db.$client.query(text, values)).rows;
  const [off, on] = await query("select id, bmc_mac from site.switches where bmc_mac is not null order by 1");
  const setPower = "update site.explorations set power_state = $1, watch_until = null where bmc_mac = $2";
  await query(setPower, "off", off.bmc_mac);
  await query(setPower, "on", on.bmc_mac);

  await migrate(db);
  const powerOf = async ({ id }) => (await readSwitchFacts(db, [id]))[0].facts.recent.power;
  expect([await powerOf(off), await powerOf(on)]).toEqual(["off", null]);
});

test("every file of SQL among the migrations is one that is run", async () => {
  const folder = new URL("../../packages/store/migrations/", import.meta.url);
  const { entries } = JSON.parse(await readFile(new URL("meta/_journal.json", folder), "utf8"));
  expect((await readdir(folder)).filter((name) => name !== "meta").sort()).toEqual(
    entries.map(({ tag }) => `${tag}.sql`),
  );
});

test("neither a service nor a migration runs on a schema that is newer than it knows", async () => {
  const later = [newestSchema() + 1];
  await servers.db.$client.query("insert into signalbox.applied_migrations (hash, created_at) values ('', $1)", later);
  const main = vi.fn();

  await expect(servers.start("switch-controller", main)).rejects.toThrow("migrated by a newer Signalbox");
  expect(main).not.toHaveBeenCalled();
  await expect(migrate(servers.db)).rejects.toThrow("migrated by a newer Signalbox");
});
