// New passwords to PostgreSQL and NATS, on sites of real processes that are asked all the while.
import { cp, mkdtempDisposable, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { connect as connectApi, listRacks, subscribe } from "@signalbox/client";
import { PRIVILEGES } from "@signalbox/model";
import { freePort, startPostgres, startWatchdog } from "@signalbox/servers";
import { launchCli, runCli, simulatedSite } from "@signalbox/testing/site";
import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { packFolder } from "../release/folders.fixture.ts";
import { identityIn } from "./identity.fixture.ts";
import { ownServers } from "./own-servers.fixture.ts";

const SERVICES = Object.keys(PRIVILEGES);
const CERTIFICATES_AND_SCRIPT = /\.crt$|init\.sql$/;

/** Each request reads the database, and the vault over NATS. The function that it returns ends them. */
function keepAsking(client) {
  const failures = [];
  let answers = 0;
  let isOver = false;
  const askers = [1, 2, 3].map(async () => {
    for (; !isOver; await sleep(10)) {
      try {
        const { expectedSwitches } = await client.forge.getAllExpectedSwitches({});
        if (expectedSwitches.filter(({ bmcPassword }) => bmcPassword).length === 9) answers++;
        else failures.push("an answer without its passwords");
      } catch (error) {
        failures.push(error.message);
      }
    }
  });
  const end = async () => {
    isOver = true;
    await Promise.all(askers);
  };
  onTestFinished(end);
  return async () => {
    await end();
    expect(failures).toEqual([]);
    expect(answers).toBeGreaterThan(50);
  };
}

async function asRole({ ports, ca }, user: string, password: string) {
  const client = new pg.Client({
    port: ports.postgres,
    host: "localhost",
    database: "signalbox",
    user,
    password,
    ssl: { ca },
  });
  client.on("error", () => {});
  await client.connect();
  onTestFinished(() => client.end());
  return client;
}

const complaintsIn = (log: string) =>
  log.split("\n").filter((line) => /"level":"error"|lost (the|a) .*connection|cannot (relay|consume)/.test(line));

test("services whose folders come late move to new passwords without a failed request, and the old ones die", async () => {
  await using servers = await ownServers();
  const { command, secrets, read } = servers;
  const api = await freePort();
  await using site = await simulatedSite({
    racks: 1,
    overrides: { listen_mode: undefined, listen: `127.0.0.1:${api}` },
  });
  const deliver = (name: string) => cp(join(secrets, name), join(servers.dir, "pods", name), { recursive: true });
  for (const name of SERVICES) await deliver(name);
  const services = SERVICES.map((name) =>
    launchCli(["serve", name, "--config", site.config, "--secrets", join(servers.dir, "pods", name)]),
  );
  await using _services = {
    [Symbol.asyncDispose]: async () => void (await Promise.all(services.map(({ stop }) => stop()))),
  };
  for (const { output } of services) await expect.poll(() => output.stdout + output.stderr).toContain('"serving"');

  const files = Object.entries(site.inventory).filter(([name]) => name.startsWith("expected"));
  for (const [name, content] of files) await writeFile(join(servers.dir, `${name}.json`), JSON.stringify(content));
  const asAdmin = ["--api", `localhost:${api}`, "--certs", join(secrets, "clients/admin")];
  expect(
    await runCli(["import", ...files.map(([name]) => join(servers.dir, `${name}.json`)), ...asAdmin]),
  ).toMatchObject({ status: 0 });
  const client = connectApi({ address: `localhost:${api}`, tls: identityIn(join(secrets, "clients/admin")) });
  onTestFinished(client.close);
  const expectNoFailure = keepAsking(client);
  const subscription = await subscribe({ url: servers.url, secrets: join(secrets, "subscriber"), topics: "all" });
  onTestFinished(subscription.close);
  const heard: string[] = [];
  void (async () => {
    for await (const { json } of subscription) heard.push(json);
  })();

  const before = await packFolder(secrets, /\.key$/);
  const oldRoles = [
    ["signalbox_site_explorer", await read("authority/postgres/site-explorer")],
    ["signalbox_owner", await read("authority/postgres/owner")],
    ["postgres", await read("postgres/password")],
  ] as const;
  const thieves = await Promise.all(oldRoles.map(([user, password]) => asRole(servers, user, password)));
  const oldUsers = [
    { user: "admin", password: await read("authority/nats/admin") },
    await servers.loginIn("subscriber"),
  ];
  const listeners = await Promise.all(oldUsers.map(servers.connectAs));

  expect(await command("rotate postgres DIR --dry-run")).toMatchObject({ status: 0, written: [] });
  const everyLogin = [...(await command("rotate nats DIR --dry-run")).logins, "subscriber"].join();
  expect((await runCli(["secrets", "rotate", "nats", secrets, "--only", "subscriber"])).stderr).toContain(
    "user name changes",
  );
  expect(await command(`rotate nats DIR --only ${everyLogin}`)).toMatchObject({ status: 2, waits_for: "serverReload" });
  expect(await read("site-explorer/secrets.toml")).toBe(before["site-explorer/secrets.toml"].trim());
  expect((await command("rotate nats DIR finish")).stderr).toContain("have not been handed out");
  await servers.reloadNats();
  expect(await command("rotate nats DIR")).toMatchObject({ status: 0, copy: [...SERVICES, "subscriber"] });
  expect(await command("rotate postgres DIR")).toMatchObject({ status: 0 });

  // Neither a repeat nor what Compose runs at each start changes a password.
  const handedOut = await packFolder(secrets, CERTIFICATES_AND_SCRIPT);
  await command("rotate postgres DIR");
  await rm(join(secrets, "bmc-gateway"), { recursive: true });
  await servers.init(true);
  expect(await packFolder(secrets, CERTIFICATES_AND_SCRIPT)).toEqual(handedOut);

  for (const name of SERVICES.filter((one) => one !== "credential-vault")) await deliver(name);
  const programs = async (server: string) => {
    const { status, sessions, stderr } = await command(`rotate ${server} DIR finish`);
    expect(status, stderr).toBe(2);
    return sessions.map(({ program }) => program).filter(Boolean);
  };
  await expect.poll(() => programs("nats")).toEqual(["credential-vault"]);
  await expect.poll(() => programs("postgres")).toEqual(["signalbox credential-vault"]);
  await deliver("credential-vault");
  await expect.poll(() => programs("nats")).toEqual([]);

  expect((await command("rotate nats DIR finish")).sessions.map(({ user }) => user)).toEqual(["admin", "subscriber"]);
  expect(await command("rotate nats DIR finish --force")).toMatchObject({ status: 2, waits_for: "serverReload" });
  await servers.reloadNats();
  expect(await command("rotate nats DIR finish")).toMatchObject({ status: 0 });
  expect(await command("rotate postgres DIR finish --wait")).toMatchObject({ status: 0 });
  await Promise.all(listeners.map((listener) => listener.closed()));
  for (const login of oldUsers) await expect(servers.connectAs(login)).rejects.toThrow("Authorization Violation");
  for (const thief of thieves) await expect(thief.query("select")).rejects.toThrow(/terminat|not queryable/i);
  for (const [user, password] of oldRoles)
    await expect(asRole(servers, user, password)).rejects.toThrow("authentication failed");

  await expect.poll(() => Array.fromAsync(listRacks(client))).toMatchObject([{ state: "Ready" }]);
  expect(
    await runCli(["switch", "pause", "rack-01-switch-1", "--reason", "afterwards", "--yes", ...asAdmin]),
  ).toMatchObject({ status: 0 });
  await expect.poll(() => heard.join()).toContain("afterwards");
  await expectNoFailure();
  const log = services.map(({ output }) => output.stdout).join("");
  expect(complaintsIn(log)).toEqual([]);

  const after = JSON.stringify(await packFolder(secrets, /\.key$/));
  const passwords = Object.entries<string>(before).filter(([name]) =>
    /^authority\/\w+\/|^postgres\/password/.test(name),
  );
  expect(passwords.length).toBeGreaterThan(20);
  for (const [name, password] of passwords) {
    expect(after, name).not.toContain(password.trim());
    expect(log, name).not.toContain(await read(name));
  }
  expect(await runCli(["migrate", "--secrets", join(secrets, "migrate")])).toMatchObject({ status: 0 });
});

test("`up --secrets` passes new logins on, to its services, its backups and site.json", async () => {
  await using servers = await ownServers();
  await using site = await simulatedSite({ racks: 1 });
  const running = await site.up("--secrets", servers.secrets);
  await site.importRacks();
  const expectNoFailure = keepAsking(running.client);
  const { pids } = await running.describe();
  const released = { user: "subscriber", password: await servers.read("subscriber/password") };

  expect(await servers.command("rotate postgres DIR")).toMatchObject({ status: 0 });
  await servers.command("rotate nats DIR");
  await servers.reloadNats();
  expect(await servers.command("rotate nats DIR")).toMatchObject({ status: 0 });
  expect(await servers.command("rotate postgres DIR finish --wait")).toMatchObject({ status: 0 });
  await expect.poll(() => servers.command("rotate nats DIR finish")).toMatchObject({ waits_for: "serverReload" });
  await servers.reloadNats();
  expect(await servers.command("rotate nats DIR finish")).toMatchObject({ status: 0 });

  expect(await servers.loginIn("subscriber")).toEqual(released);
  await servers.connectAs(released);

  await servers.command("rotate nats DIR --only subscriber");
  await servers.reloadNats();
  expect(await servers.command("rotate nats DIR")).toMatchObject({ status: 0, copy: ["subscriber"] });
  await expect.poll(async () => (await running.describe()).events).toMatchObject({ user: "subscriber.b" });

  expect(await site.cli("backup", join(servers.dir, "backup"))).toMatchObject({ status: 0 });
  expect(await site.cli("events", "--json")).toMatchObject({ status: 0 });
  expect((await running.describe()).pids).toEqual(pids);
  await expectNoFailure();
  expect(complaintsIn((await running.stop()).stdout)).toEqual([]);

  expect(await servers.command("rotate postgres DIR")).toMatchObject({ status: 0 });
  expect(await site.cli("backup", join(servers.dir, "backup-while-stopped"))).toMatchObject({ status: 0 });
});

test("an administrator who is no superuser can rotate one login there and back, and mistakes change nothing", async () => {
  await using servers = await ownServers();
  const { command, read } = servers;
  await servers.postgres.psql("-c", "create role dba login createrole password 'secret'");
  const before = await packFolder(servers.secrets, /\.key$/);
  for (const [line, PGPASSWORD, message] of [
    ["--admin dba", "", "PGPASSWORD is not set"],
    ["--admin dba", "wrong", "authentication failed"],
    ["--only nobody", "", "nobody is none of these logins"],
    ["--force", "", "--force goes with finish"],
  ])
    expect(await command(`rotate postgres DIR ${line}`, { PGPASSWORD })).toMatchObject({
      status: 1,
      stderr: expect.stringContaining(message),
    });
  expect(await packFolder(servers.secrets, /\.key$/)).toEqual(before);

  const asDba = (line: string) => command(`rotate postgres DIR ${line} --admin dba`, { PGPASSWORD: "secret" });
  for (const role of ["signalbox_bmc_gateway", "signalbox_bmc_gateway_b"]) {
    const password = await read("authority/postgres/bmc-gateway");
    const session = await asRole(servers, role, password);
    expect(await asDba("start --only bmc-gateway")).toMatchObject({ status: 0, copy: ["bmc-gateway", "postgres"] });
    await session.query("begin; select from site.bmc_suppressions");
    expect(await asDba("finish")).toMatchObject({ status: 2, sessions: [{ user: role, count: 1 }] });
    expect(await asDba("finish --force")).toMatchObject({ status: 0 });
    await expect(session.query("select")).rejects.toThrow(/terminat|not queryable/i);
    await expect(asRole(servers, role, password)).rejects.toThrow("authentication failed");
  }
  expect(await read("site-explorer/secrets.toml")).toBe(before["site-explorer/secrets.toml"].trim());
});

test("the private PostgreSQL of `up` gets new passwords when its file of logins is deleted", async () => {
  await using folder = await mkdtempDisposable(join(tmpdir(), "signalbox-private-"));
  const watchdog = await startWatchdog(folder.path);
  await using _watchdog = { [Symbol.asyncDispose]: watchdog.close };
  const query = async (url: string, text: string) => {
    const client = new pg.Client(url);
    await client.connect();
    return client.query(text).finally(() => client.end());
  };
  const first = await startPostgres(watchdog, { fsync: false });
  await query(first.url, "create table kept ()").finally(first.stop);
  await rm(join(watchdog.dir, "postgres.json"));
  const second = await startPostgres(watchdog, { fsync: false });
  await using _second = { [Symbol.asyncDispose]: second.stop };
  await query(second.url, "select from kept");
  for (const old of [first.url, first.serviceUrls["bmc-gateway"]]) {
    const { href } = Object.assign(new URL(old), { port: new URL(second.url).port });
    await expect(query(href, "select")).rejects.toThrow("authentication failed");
  }
});
