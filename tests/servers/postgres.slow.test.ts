// PostgreSQL as a site may give it: silent for a while, with several hosts, behind a pooler, and without a superuser.
import { execFile } from "node:child_process";
import { copyFile, mkdtempDisposable, readFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { databaseRole, PRIVILEGES, SCHEMAS } from "@signalbox/model";
import { ListSwitchesRequest } from "@signalbox/proto/api";
import { freePort, locate, startPostgres, startWatchdog } from "@signalbox/servers";
import { createLogger } from "@signalbox/service";
import { databaseOutage, inTransaction, openDatabase, openReserve } from "@signalbox/store";
import { hasPgBouncer, silentProxy, startPgBouncer, startServers } from "@signalbox/testing";
import { runCli } from "@signalbox/testing/site";
import { parse } from "smol-toml";
import { afterAll, describe, test } from "vitest";
import { dumpDatabase } from "../../apps/launcher/src/backup/database.ts";
import { eventually, startSite } from "../site.fixture.ts";

const cleanUp = new AsyncDisposableStack();
afterAll(() => cleanUp.disposeAsync());
const servers = cleanUp.adopt(await startServers(), ({ stop }) => stop());
const { database_url } = servers.settings();

const open = (url, options = {}) =>
  cleanUp.adopt(
    openDatabase({ url, poolSize: 2, name: "test", log: createLogger("test", "silent"), ...options }),
    ({ $client }) => $client.end(),
  );
const reserveOf = (db) =>
  cleanUp.adopt(openReserve(db, createLogger("test", "silent")), ({ $client }) => $client.end());
const outcome = (work) => work.then(() => "ok", databaseOutage);
const one = async (db, text) => Object.values((await db.execute(text)).rows[0])[0];

/** With `like`, it has that server's logins. */
async function privatePostgres(like?) {
  const { path } = cleanUp.use(await mkdtempDisposable(join(tmpdir(), "signalbox-postgres-")));
  if (like) await copyFile(join(like.path, "postgres.json"), join(path, "postgres.json"));
  const watchdog = cleanUp.adopt(await startWatchdog(path), ({ close }) => close());
  const { url } = cleanUp.adopt(await startPostgres(watchdog, { fsync: false }), ({ stop }) => stop());
  return { path, url, host: new URL(url).host, port: Number(new URL(url).port) };
}

// Each silences the connections of its own login, since another's long statement would look like its own.
const loginOf = (service) => servers.loginsOf(service).database_url;

describe.concurrent("PostgreSQL", () => {
  test("that goes silent fails what waits for it, in the pool and in a session, and none of those connections is used again", async ({
    expect,
  }) => {
    await using proxy = await silentProxy(loginOf("bmc-gateway"));
    const db = open(proxy.url);
    const session = await db.$client.session();
    await Promise.all([1, 2].map(() => db.execute("select pg_sleep(0.1)")));

    proxy.silence();
    proxy.restore();
    const waiting = [db.execute("select"), inTransaction(db, (tx) => tx.execute("select")), session.query("select")];
    expect(await Promise.all(waiting.map(outcome))).toEqual(Array(3).fill("databaseSilent"));
    expect(await Promise.all([1, 2, 3].map(() => outcome(db.execute("select"))))).toEqual(Array(3).fill("ok"));
  });

  test("that stays silent fails old connections and new ones, and does not hold up a close", async ({ expect }) => {
    await using proxy = await silentProxy(`${loginOf("credential-vault")}?connect_timeout=3`);
    const db = open(proxy.url);
    const session = await db.$client.session();
    await db.execute("select");

    proxy.silence();
    await session.end();
    expect(await Promise.all([1, 2].map(() => outcome(db.execute("select"))))).toEqual(Array(2).fill("databaseSilent"));
  });

  test("that is at work on a long statement is waited for", async ({ expect }) => {
    expect(await outcome(open(loginOf("site-explorer")).execute("select pg_sleep(13)"))).toBe("ok");
  });

  test("on several hosts is used where it takes writes, and left when it no longer does", async ({ expect }) => {
    const first = await privatePostgres();
    const second = await privatePostgres(first);
    const setReadOnly = async ({ url }, value) => {
      const admin = open(url);
      await admin.execute(`alter system set default_transaction_read_only = ${value}`);
      await admin.execute("select pg_reload_conf()");
      await eventually(() => one(admin, "show default_transaction_read_only"), value);
    };
    await using silent = await silentProxy(first.url);
    silent.silence();
    const hosts = [`127.0.0.1:${await freePort()}`, new URL(silent.url).host, first.host, second.host];
    const db = open(
      `${first.url.replace(first.host, hosts.join(","))}?target_session_attrs=read-write&connect_timeout=3`,
    );
    const portInUse = () => one(db, "select inet_server_port()");

    await setReadOnly(first, "on");
    expect(await portInUse()).toBe(second.port);

    await setReadOnly(second, "on");
    await eventually(() => outcome(portInUse()), "databaseReadOnly");
    await expect(db.$client.session()).rejects.toThrow(`${first.host}: the database is read-only`);

    await setReadOnly(first, "off");
    expect(await portInUse()).toBe(first.port);
  });

  test("X36: on several hosts is read from a standby by every power-off that asks at once", async ({ expect }) => {
    const { host } = new URL(database_url);
    const url = database_url.replace(host, `127.0.0.1:${await freePort()},${host}`);
    const reserve = reserveOf(open(`${url}?options=-c%20default_transaction_read_only%3Don`));
    expect(await Promise.all([1, 2, 3, 4].map(() => outcome(reserve.execute("select"))))).toEqual(Array(4).fill("ok"));
  });

  test("X36: on several hosts is not sought by a power-off where the service has already left it", async ({
    expect,
  }) => {
    await using old = await silentProxy(database_url);
    const hosts = [old.url, database_url].map((url) => new URL(url).host);
    const db = open(`${database_url.replace(hosts[1], hosts.join(","))}?connect_timeout=2`);
    const reserve = reserveOf(db);
    old.silence();
    await db.execute("select");
    // A new connection would get through here, and so would show that it was tried.
    old.restore();
    const client = await reserve.$client.connect();
    client.release();
    expect(`${client.host}:${client.port}`).toBe(hosts[1]);
  });

  test("takes a password with a bare percent sign, and pg_dump takes options with spaces", async ({ expect }) => {
    const { url, host } = await privatePostgres();
    await open(url).execute("create role odd superuser login password 'a%z^b=c;%'; create schema signalbox");
    const odd = `postgres://odd:a%z^b=c;%@${host}/postgres`;
    expect(await one(open(odd), "select user")).toBe("odd");
    await inTransaction(open(url), async (tx) => {
      const snapshot = await one(tx, "select pg_export_snapshot()");
      const spaced = `${odd.replace(/postgres$/, await one(tx, "select current_database()"))}?options=-c%20jit%3Doff`;
      expect(await Array.fromAsync(dumpDatabase(spaced, snapshot))).not.toEqual([]);
    });
  });

  test("needs no superuser for init.sql, which may be run again, and stops at an error", async ({ expect }) => {
    const { path, url, host } = await privatePostgres();
    // A private server comes with the services' roles, which a new one would lack.
    await open(url).execute(`
      drop role ${[...SCHEMAS, ...Object.keys(PRIVILEGES)].map(databaseRole).join(", ")};
      create role managed login password 'x' createrole createdb;
      create role weak login password 'x' createdb`);
    await runCli(["init", join(path, "secrets"), "--postgres", `127.0.0.1:${await freePort()},${host}`]);
    const psql = join(dirname(await locate("postgres")), "psql");
    const script = join(path, "secrets/postgres/init.sql");
    const runAs = (user) => promisify(execFile)(psql, ["-X", "-f", script, `postgres://${user}:x@${host}/postgres`]);

    await expect(runAs("weak")).rejects.toMatchObject({
      code: 3,
      stderr: expect.stringContaining("permission denied"),
    });
    for (const _ of ["once", "and again"]) await runAs("managed");
    // This server has no TLS, so only the login is taken from the folder.
    const { database_url } = parse(await readFile(join(path, "secrets/migrate/secrets.toml"), "utf8"));
    expect(await runCli(["migrate"], { CARBIDE_API_DATABASE_URL: database_url })).toMatchObject({ status: 0 });
  });
});

describe.skipIf(!(await hasPgBouncer()))("behind PgBouncer in transaction mode", () => {
  const direct_url = `postgres://${new URL(database_url).host}`;
  const through = (pooler, url, direct = direct_url) => ({
    database_url: pooler.through(url),
    signalbox: { database: { direct_url: direct } },
  });

  test("a site brings a rack up, publishes its events, and answers many calls at once", async ({ expect }) => {
    const site = await startSite({ racks: true });
    const urlOf = (service) => site.servers.loginsOf(service).database_url;
    await using pooler = await startPgBouncer(Object.keys(PRIVILEGES).map(urlOf));
    await using _ = { [Symbol.asyncDispose]: site.stop };
    for (const name of Object.keys(PRIVILEGES)) await site.restartService(name, through(pooler, urlOf(name)));
    await eventually(() => site.api.switches.getSiteStatus({}), {});

    await site.readyRack(3);
    const lists = Array.from({ length: 40 }, () => site.api.switches.listSwitches(ListSwitchesRequest.create()));
    expect((await Promise.all(lists)).map(({ switches }) => switches.length)).toEqual(Array(40).fill(3));
    await eventually(() => one(site.servers.db, "select count(*)::int from site.outbox where published_at is null"), 0);
    const { dependencies } = await site.api.dependencies.checkDependencies({});
    expect(dependencies.map(({ state }) => state)).toEqual(Array(6).fill("ok"));
  });

  test("statements have the same settings as on a direct connection, and leave none behind", async ({ expect }) => {
    await using pooler = await startPgBouncer([database_url], "default_pool_size = 1");
    const settings = `select concat_ws(' ', current_setting('statement_timeout'), current_setting('enable_seqscan'),
      current_setting('idle_in_transaction_session_timeout'), current_setting('application_name'))`;
    const pooled = open(database_url, { pooler: { url: pooler.through(database_url) } });
    const wanted = "2min off 30s signalbox test";
    expect([await one(open(database_url), settings), await one(pooled, settings)]).toEqual([wanted, wanted]);

    // A migration would take a session with a service's name for a service that still runs.
    const outsideTransaction = await pooled.$client.connect();
    expect((await outsideTransaction.query(settings)).rows[0].concat_ws.trim()).toBe("0 on 0");
    outsideTransaction.release();
  });

  test("a statement that has the pooler's last session is waited for, and delays no power-off (X36)", async ({
    expect,
  }) => {
    await using pooler = await startPgBouncer([database_url], "default_pool_size = 1");
    const url = `${database_url}?connect_timeout=2`;
    const db = open(url, { pooler: { url: pooler.through(url) } });
    const begun = Promise.withResolvers<void>();
    const long = inTransaction(db, (tx) => {
      begun.resolve();
      return tx.execute("select pg_sleep(13.5)");
    });
    await begun.promise;
    expect.soft(await outcome(reserveOf(db).execute("select"))).toBe("ok");
    expect(await outcome(long)).toBe("ok");
  });

  test("a login that the pooler refuses is a mistake, and no outage to wait for", async ({ expect }) => {
    await using pooler = await startPgBouncer([Object.assign(new URL(database_url), { password: "other" }).href]);
    for (const url of [database_url, loginOf("site-explorer")]) {
      const refused = await servers.start("example", async () => {}, through(pooler, url)).catch((error) => error);
      expect([refused.message, databaseOutage(refused)]).toEqual([
        expect.stringContaining("authentication"),
        undefined,
      ]);
    }
  });

  const IGNORING = "ignore_startup_parameters = options, statement_timeout, idle_in_transaction_session_timeout";
  test.for([[[]], [[IGNORING]]])("a wrong set-up is named at the start (%j)", async ([settings], { expect }) => {
    await using pooler = await startPgBouncer([database_url], ...settings);
    const start = (overrides) => expect(servers.start("example", async () => {}, overrides)).rejects;
    await start({ database_url: pooler.through(database_url) }).toThrow(/database_url leads to a pooler.*direct_url/);
    await start(through(pooler, database_url, pooler.through(direct_url))).toThrow("direct_url leads to a pooler");
    await start(through(pooler, database_url, `${direct_url}/postgres`)).toThrow("lead to different databases");
  });
});
