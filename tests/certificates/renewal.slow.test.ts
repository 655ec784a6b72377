// The renewal of docs/security.md, on a running site of real processes with TLS throughout.
import { once } from "node:events";
import { chmod, mkdtempDisposable, readFile, rm, writeFile } from "node:fs/promises";
import { request } from "node:https";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { watchServers, watchTls } from "@signalbox/certificates";
import { PRIVILEGES } from "@signalbox/model";
import { freePort, startWatchdog } from "@signalbox/servers";
import { launchCli, runCli, simulatedSite } from "@signalbox/testing/site";
import { afterAll, expect, onTestFinished, test } from "vitest";
import {
  DAY,
  endOf,
  expiryOf,
  LOOPBACK,
  newIdentity,
  serialOf,
  serialServedAt,
  tlsFolder,
} from "./certificates.fixture.ts";
import { startNats, startPostgres } from "./servers.fixture.ts";

const OFTEN = { interval: 250 };
const cleanUp = new AsyncDisposableStack();
afterAll(() => cleanUp.disposeAsync());
const { path: dir } = cleanUp.use(await mkdtempDisposable(join(tmpdir(), "signalbox-renewal-")));
await chmod(dir, 0o711);
const secret = (name) => join(dir, "secrets", name);
const read = (name) => readFile(secret(name), "utf8");
const ports = { postgres: await freePort(), nats: await freePort() };
const at = { postgres: `localhost:${ports.postgres}`, nats: `localhost:${ports.nats}` };

async function succeed(...args) {
  const { status, stdout, stderr } = await runCli(args);
  expect(status, `${args.join(" ")}: ${stderr}`).toBe(0);
  return stdout;
}
const init = (...more) => succeed("init", secret(""), "--postgres", at.postgres, "--nats", at.nats, ...more);

/** Gives a folder a certificate for its key that ends then. */
async function reissue(folder, endsIn, holder = { name: folder, hosts: [folder, ...LOOPBACK] }) {
  const ca = { cert: await read("authority/ca.crt"), key: await read("authority/ca.key") };
  const { cert } = await newIdentity(ca, { ...holder, endsIn, key: await read(`${folder}/tls.key`) });
  await writeFile(secret(`${folder}/tls.crt`), cert);
}

await init();
const watchdog = cleanUp.adopt(await startWatchdog(dir), ({ close }) => close());
const postgres = cleanUp.adopt(await startPostgres(watchdog, secret("postgres"), ports.postgres), ({ stop }) => stop());
const nats = cleanUp.adopt(await startNats(watchdog, secret("nats"), ports.nats), ({ stop }) => stop());
await postgres.psql("-f", "init.sql");
await succeed("migrate", "--secrets", secret("migrate"));

async function serversEndIn(ms) {
  for (const server of ["postgres", "nats"]) await reissue(server, ms);
  await Promise.all([postgres.reload(), nats.reload()]);
}

/** As a service does it, but with a shorter pause. */
async function expectServersPresentTheirFiles() {
  using tls = watchTls("test", {});
  for (const protocol of ["postgres", "nats"]) {
    using _ = watchServers(protocol, [{ protocol, address: at[protocol] }], tls, 100);
    await expect.poll(() => expiryOf(at[protocol])).toEqual(endOf(await read(`${protocol}/tls.crt`)));
  }
}

async function serve(name, config, environment = {}) {
  const running = launchCli(["serve", name, "--config", config, "--secrets", secret(name)], environment);
  onTestFinished(async () => void (await running.stop()));
  const log = () => running.output.stdout + running.output.stderr;
  await expect.poll(log, OFTEN).toContain('"serving"');
  const { addresses } = JSON.parse(/^.*"serving".*$/m.exec(log())[0]);
  async function gauge(metric, source) {
    const lines = (await (await fetch(`http://${addresses.metrics}/metrics`)).text()).split("\n");
    const line = lines.find((one) => one.startsWith(`signalbox_certificate_${metric}{`) && one.includes(`"${source}"`));
    return line && Number(line.split(" ").at(-1));
  }
  const expiry = async (source) => new Date(1000 * (await gauge("expiry_timestamp_seconds", source)));
  return { addresses, log, gauge, expiry };
}

/** Logs in, and returns a way to read the site's status through the console. */
async function logIn(address) {
  const ca = await read("console/ca.crt");
  async function post(path, body, cookie = "") {
    const headers = { "content-type": "application/json", "x-signalbox-console": "1", cookie };
    const asking = request(`https://${address}/api/${path}`, { method: "POST", headers, ca, agent: false });
    const [response] = await once(asking.end(JSON.stringify(body)), "response");
    return response.resume();
  }
  const { headers } = await post("login", {
    name: "admin",
    password: (await read("clients/admin/console-password")).trim(),
  });
  const cookie = headers["set-cookie"][0].split(";")[0];
  return async () => (await post("call/explainSwitch", { switch: "rack-01-switch-1" }, cookie)).statusCode;
}

test("`init --renew` renews every certificate of a running site, and no service is restarted", async () => {
  await serversEndIn(9 * DAY);
  await expectServersPresentTheirFiles();
  await reissue("component-manager", 8 * DAY);
  await reissue("console", -DAY, { name: "console" });
  const api = `localhost:${await freePort()}`;
  await using simulated = await simulatedSite({
    racks: 1,
    overrides: { listen_mode: undefined, listen: api.replace("localhost", "127.0.0.1") },
  });
  const names = Object.keys(PRIVILEGES);
  const apiCert = secret("component-manager/tls.crt");
  const [page, ...services] = await Promise.all([
    serve("console", simulated.config, {
      SIGNALBOX_CONSOLE__LISTEN: "127.0.0.1:0",
      SIGNALBOX_CONSOLE__API__ADDRESS: api,
      SIGNALBOX_CONSOLE__TLS__CERT_FILE: apiCert,
      SIGNALBOX_CONSOLE__TLS__KEY_FILE: secret("component-manager/tls.key"),
    }),
    ...names.map((name) => serve(name, simulated.config)),
  ]);
  const manager = services[names.indexOf("component-manager")];
  const asAdmin = (...words) => succeed(...words, "--api", api, "--certs", secret("clients/admin"));
  await writeFile(join(dir, "racks.json"), JSON.stringify(simulated.inventory.expectedRacks));
  await writeFile(join(dir, "switches.json"), JSON.stringify(simulated.inventory.expectedSwitches));
  await asAdmin("import", join(dir, "racks.json"), join(dir, "switches.json"));
  await expect.poll(() => asAdmin("rack", "list"), { interval: 1000 }).toMatch(/rack-01 .*Ready/);

  // Before: each end is reported, and both sides name the console's expired certificate.
  for (const service of services)
    for (const server of ["postgres", "nats"])
      expect(await service.expiry(at[server])).toEqual(endOf(await read(`${server}/tls.crt`)));
  expect(await manager.expiry(apiCert)).toEqual(endOf(await read("component-manager/tls.crt")));
  const throughConsole = await logIn(page.addresses.console);
  expect(await throughConsole()).not.toBe(200);
  expect(page.log()).toContain(`${secret("console/tls.crt")} expired at`);
  await expect.poll(manager.log).toMatch(/CN=console.*expired at/);

  await init("--renew");
  await Promise.all([postgres.reload(), nats.reload()]);

  await expectServersPresentTheirFiles();
  const renewed = await read("component-manager/tls.crt");
  for (const address of [api, page.addresses.console])
    await expect.poll(() => serialServedAt(address), OFTEN).toBe(serialOf(renewed));
  expect(await manager.expiry(apiCert)).toEqual(endOf(renewed));
  await expect.poll(throughConsole, OFTEN).toBe(200);
  await asAdmin("switch", "reset", "rack-01-switch-1", "--wait", "--yes");
  if (nats.canReload) for (const { log } of services) expect(log()).not.toContain("lost the connection to NATS");
  else console.warn("The reload of NATS was skipped for a restart, because version 2.9 can crash on SIGHUP.");

  // With their CA files cut short or gone, the services connect to both servers again with the CA that they have.
  const ca = await read("authority/ca.crt");
  const caFiles = names.map((name) => secret(`${name}/ca.crt`));
  onTestFinished(async () => void (await Promise.all(caFiles.map((file) => writeFile(file, ca)))));
  await Promise.all(caFiles.map((file, index) => (index % 2 ? rm(file) : writeFile(file, ca.slice(0, 200)))));
  for (const [index, service] of services.entries())
    await expect.poll(() => service.gauge("file_refused", caFiles[index]), OFTEN).toBe(1);
  await postgres.psql("-c", "select pg_terminate_backend(pid) from pg_stat_activity where datname = 'signalbox'");
  await nats.restart();
  for (const { addresses } of services)
    await expect.poll(async () => (await fetch(`http://${addresses.metrics}/readyz`)).status, OFTEN).toBe(200);
  await asAdmin("switch", "reset", "rack-01-switch-2", "--wait", "--yes");
});

test("a server whose certificate has expired is named, and asking for it troubles no server", async () => {
  const { said } = await tlsFolder(onTestFinished, {});
  await serversEndIn(-DAY);
  const logged = (await nats.log()).length;
  await expectServersPresentTheirFiles();
  for (const [name, address] of Object.entries(at))
    expect(said(address)).toEqual([
      expect.stringContaining(`error: the certificate of ${name} at ${address} expired at`),
    ]);
  expect((await nats.log()).slice(logged)).not.toContain("[ERR]");
});
