// A site of real processes, set up from what `signalbox init` writes as docs/security.md says, with TLS throughout.
// Its folder starts as the first release wrote it, and is upgraded as docs/deployment.md says.
import { execFile } from "node:child_process";
import { chmod, mkdtempDisposable, readFile, realpath, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { connect } from "@nats-io/transport-node";
import { connect as connectApi, listRacks } from "@signalbox/client";
import { databaseRole, PRIVILEGES } from "@signalbox/model";
import { freePort, launch, startWatchdog } from "@signalbox/servers";
import { launchCli, runCli, simulatedSite } from "@signalbox/testing/site";
import pg from "pg";
import { parse } from "smol-toml";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { packFolder, unpackFolder } from "../release/folders.fixture.ts";
import { readRecorded } from "../release/releases.fixture.ts";
import { VAULT_KEY } from "../release/scenario.fixture.ts";
import { identityIn } from "./identity.fixture.ts";

const exec = promisify(execFile);
const cleanUp = new AsyncDisposableStack();
const site = {};
const secret = (name) => join(site.secrets, name);

async function succeed(args, environment?) {
  const { status, stdout, stderr } = await runCli(args, environment);
  if (status !== 0) throw new Error(`signalbox ${args.join(" ")}: ${stderr}`);
  return stdout;
}
const asAdmin = (line, environment?) =>
  succeed([...line.split(" "), "--api", site.api, "--certs", secret("clients/admin")], environment);

async function startPostgres(watchdog, port) {
  const bin = dirname(await realpath((await exec("sh", ["-c", "command -v postgres"])).stdout.trim()));
  const home = join(watchdog.dir, "postgres");
  await exec("cp", ["-r", secret("postgres"), home]);
  // PostgreSQL refuses to run as root.
  const user = process.getuid() === 0 ? { uid: 65_534, gid: 65_534 } : {};
  if (user.uid) await exec("chown", ["-R", `${user.uid}:${user.gid}`, home]);
  const options = { ...user, cwd: home, env: { PGHOST: home, PGPORT: String(port), PGDATABASE: "postgres" } };
  await exec(join(bin, "initdb"), ["--pgdata=data", "--no-sync", "--encoding=UTF8", "--no-locale"], options);
  const args = `-D ${home}/data -h 127.0.0.1 -p ${port} -k ${home} -F --ssl=on --hba_file=${home}/pg_hba.conf
    --ssl_cert_file=${home}/tls.crt --ssl_key_file=${home}/tls.key`.split(/\s+/);
  const server = await launch(
    "postgres",
    { program: join(bin, "postgres"), args, ...user },
    "ready to accept",
    watchdog,
  );
  cleanUp.defer(() => server.stop());
  return (...words) => exec(join(bin, "psql"), ["-v", "ON_ERROR_STOP=1", "-At", ...words], options);
}

async function startNats(watchdog, port) {
  const args =
    `-c ${secret("nats/nats.conf")} --tls --tlscert ${secret("nats/tls.crt")} --tlskey ${secret("nats/tls.key")}
    --jetstream --store_dir ${watchdog.dir} -a 127.0.0.1 -p ${port}`.split(/\s+/);
  const server = await launch("nats", { program: "nats-server", args }, "Server is ready", watchdog);
  cleanUp.defer(() => server.stop());
  site.restartNats = () => server.stop().then(() => startNats(watchdog, port));
}

/** The recording has no keys or certificates, so `init` adds those. It keeps every file that is there. */
async function unpackReleasedSecrets() {
  const moved = (text) => text.replace("localhost:5432", site.postgres).replace("localhost:4222", site.nats);
  const files = Object.entries(readRecorded("0.1.0", "secrets.json")).map(([name, text]) => [name, moved(text)]);
  await unpackFolder(site.secrets, { ...Object.fromEntries(files), "credential-vault/vault.key": VAULT_KEY });
  await init(site.secrets);
}

const init = (dir, ...more) => succeed(["init", dir, "--postgres", site.postgres, "--nats", site.nats, ...more]);

const serveArgs = (name) => ["serve", name, "--config", site.simulated.config, "--secrets", secret(name)];

beforeAll(async () => {
  const { path: dir } = cleanUp.use(await mkdtempDisposable(join(tmpdir(), "signalbox-secure-")));
  await chmod(dir, 0o711);
  const [postgres, nats, api] = [await freePort(), await freePort(), await freePort()];
  Object.assign(site, { dir, secrets: join(dir, "secrets"), api: `localhost:${api}`, nats: `localhost:${nats}` });
  // No listen_mode, so that the default is what runs.
  const overrides = { listen_mode: undefined, listen: `127.0.0.1:${api}` };
  site.simulated = cleanUp.use(await simulatedSite({ racks: 1, overrides }));
  site.postgres = `localhost:${postgres}`;
  await unpackReleasedSecrets();

  const watchdog = cleanUp.adopt(await startWatchdog(dir), ({ close }) => close());
  [site.psql] = await Promise.all([startPostgres(watchdog, postgres), startNats(watchdog, nats)]);
  for (const _ of ["once", "and again"]) await site.psql("-f", "init.sql");
});
afterAll(() => cleanUp.disposeAsync());

/** The mistakes that `check` finds with every service's own login. */
async function checkedMistakes() {
  const { config, data } = site.simulated;
  const { stdout } = await runCli(["check", "--config", config, "--secrets", site.secrets, "--data", data, "--json"]);
  return JSON.parse(stdout).findings.flatMap(({ severity, code }) => (severity === "mistake" ? code : []));
}

async function expectServiceMayNotMigrate() {
  expect(await runCli(serveArgs("switch-controller"))).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("run `signalbox migrate` as its owner"),
  });
}

/** A service that the release's NATS permissions would hinder does not start, and says what to do. */
async function expectOldPermissionsRefused() {
  expect(new Set(await checkedMistakes())).toEqual(new Set(["natsRefuses"]));
  expect(await runCli(serveArgs("rack-controller"))).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/does not let this service call .*ComponentService.Submit.*init --renew/),
  });
  expect(await runCli(serveArgs("credential-vault"))).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/does not let this service answer for VaultService.*init --renew/),
  });
}

/** A renewal makes the release's folder what a new one with its passwords would be. */
async function renewSecrets() {
  await init(site.secrets, "--renew");
  await site.restartNats();

  const fresh = join(site.dir, "fresh");
  await unpackFolder(fresh, await packFolder(site.secrets, /^(?!authority\/)/));
  await init(fresh);
  const random = /\.(key|crt)$|init\.sql$|logins\.json$|(postgres\/|console-)password$/;
  expect(await packFolder(site.secrets, random)).toEqual(await packFolder(fresh, random));
}

async function startEachWithItsFolder() {
  site.services = Object.keys(PRIVILEGES).map((name) => launchCli(serveArgs(name)));
  onTestFinished(async () => void (await Promise.all(site.services.map(({ stop }) => stop()))));
  for (const { output } of site.services) await expect.poll(() => output.stdout + output.stderr).toContain('"serving"');
}

/** An admin's import brings a rack to Ready, and the subscriber sees it. */
async function importRack() {
  const { expectedRacks, expectedSwitches } = site.simulated.inventory;
  await writeFile(join(site.dir, "racks.json"), JSON.stringify(expectedRacks));
  await writeFile(join(site.dir, "switches.json"), JSON.stringify(expectedSwitches));
  await asAdmin(`import ${site.dir}/racks.json ${site.dir}/switches.json`);
  const client = connectApi({ address: site.api, tls: identityIn(secret("clients/admin")) });
  onTestFinished(client.close);
  await expect.poll(() => Array.fromAsync(listRacks(client)), { interval: 250 }).toMatchObject([{ state: "Ready" }]);

  const SIGNALBOX_EVENTS_PASSWORD = (await readFile(secret("subscriber/password"), "utf8")).trim();
  const events = await asAdmin(`events --json --events-url tls://${site.nats}`, { SIGNALBOX_EVENTS_PASSWORD });
  expect(events).toContain('"usable":true');
  expect(await asAdmin("audit --by admin")).toMatch(/admin .*ImportInventory +OK/);
  for (const { output } of site.services) expect(output.stdout).not.toMatch(/Violation|permission denied/);
}

async function expectOtherCaRefused(table, server) {
  const environment = { [`SIGNALBOX_${table}__CA_FILE`]: join(site.simulated.dir, "tls/ca.crt") };
  expect(await runCli(serveArgs("site-explorer"), environment)).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(`cannot connect to ${server}: .*certificate`),
  });
}

/** `up` takes the servers that `init` was given, and each service still has its own login. */
async function expectUpRunsFromTheFolder() {
  await Promise.all(site.services.map(({ stop }) => stop()));
  const running = await site.simulated.up("--secrets", site.secrets);
  expect(Object.keys((await running.describe()).pids)).not.toEqual(expect.arrayContaining(["postgres"]));
  expect(await Array.fromAsync(listRacks(running.client))).toMatchObject([{ state: "Ready" }]);
  expect((await site.simulated.cli("events", "--json")).stdout).toContain('"usable":true');
  const { stdout } = await site.psql("-c", "select distinct usename from pg_stat_activity where datname = 'signalbox'");
  expect(stdout.trim().split("\n")).toEqual(expect.arrayContaining(Object.keys(PRIVILEGES).map(databaseRole)));
  expect(await site.simulated.cli("backup", join(site.dir, "backup"))).toMatchObject({ status: 0 });
  await running.stop();
  const { config, data } = site.simulated;
  const forgotten = await runCli(["up", "--config", config, "--data", data], {
    CARBIDE_API_LISTEN_MODE: "plaintext_http2",
  });
  expect(forgotten).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("ran with --secrets and has no database"),
  });
}

test("the release's site is refused until it is migrated and renewed, and then serves and trusts only its own CA", async () => {
  await expectServiceMayNotMigrate();
  await succeed(["migrate", "--secrets", secret("migrate")]);
  await expectOldPermissionsRefused();
  await renewSecrets();
  await startEachWithItsFolder();
  await importRack();
  expect(await checkedMistakes()).toEqual([]);
  await expectOtherCaRefused("DATABASE", "PostgreSQL");
  await expectOtherCaRefused("NATS", "NATS");
  await expectUpRunsFromTheFolder();
});

test("neither server takes a connection without TLS", async () => {
  const { database_url, signalbox } = parse(await readFile(secret("bmc-gateway/secrets.toml"), "utf8"));
  await expect(new pg.Client(database_url).connect()).rejects.toThrow("no encryption");
  const { user, password: pass } = signalbox.nats;
  await expect(connect({ servers: site.nats, user, pass, tls: null })).rejects.toThrow(/tls/i);
});
