// New keys, a new CA and changes of access, as docs/security.md has them, on a site of real processes that is being called.
import { X509Certificate } from "node:crypto";
import { appendFile, chmod, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { connect, listCertificates, rpcFailure, subscribe } from "@signalbox/client";
import { WatchSwitchesRequest } from "@signalbox/proto/api";
import { freePort, startWatchdog } from "@signalbox/servers";
import { runCli, simulatedSite } from "@signalbox/testing/site";
import { expect, onTestFinished, test } from "vitest";
import { identityIn } from "../access/identity.fixture.ts";
import { BRING_UP_ONLY, SERVICES, untilAllIn } from "../process/site.fixture.ts";
import { unpackFolder } from "../release/folders.fixture.ts";
import { readRecorded } from "../release/releases.fixture.ts";
import { VAULT_KEY } from "../release/scenario.fixture.ts";
import { startNats, startPostgres } from "./servers.fixture.ts";

const OFTEN = { interval: 200 };

async function succeed(...args) {
  const { status, stdout, stderr } = await runCli(args);
  expect(status, `${args.join(" ")}: ${stderr}`).toBe(0);
  return stdout;
}

test("every key and the CA are replaced, and clients shut out, with no restart and no failed call", async () => {
  await using cleanUp = new AsyncDisposableStack();
  const access = { clients: { bob: "viewer" } };
  const site = await simulatedSite({ racks: 1, overrides: { ...BRING_UP_ONLY, signalbox: { access } } });
  onTestFinished(() => site[Symbol.asyncDispose]());
  await chmod(site.dir, 0o711);
  const dir = join(site.dir, "secrets");
  const ports = { postgres: await freePort(), nats: await freePort() };
  const servers = ["--postgres", `localhost:${ports.postgres}`, "--nats", `localhost:${ports.nats}`];
  // The folder is the first release's, upgraded. Its recording has no keys or certificates, so `init` adds those.
  const moved = (text) => text.replace(/localhost:5432|localhost:4222/g, (at) => servers[at.endsWith("5432") ? 1 : 3]);
  const released = Object.entries(readRecorded("0.1.0", "secrets.json")).map(([name, text]) => [name, moved(text)]);
  await unpackFolder(dir, { ...Object.fromEntries(released), "credential-vault/vault.key": VAULT_KEY });
  await succeed("init", dir, ...servers, "--client", "bob", "--renew");
  const watchdog = cleanUp.adopt(await startWatchdog(site.dir), ({ close }) => close());
  const postgres = cleanUp.adopt(await startPostgres(watchdog, join(dir, "postgres"), ports.postgres), (it) =>
    it.stop(),
  );
  const nats = cleanUp.adopt(await startNats(watchdog, join(dir, "nats"), ports.nats), (it) => it.stop());
  await postgres.psql("-f", "init.sql");
  const running = await site.up("--secrets", dir, "--replicas", "2");
  cleanUp.defer(() => running.stop());
  await site.importRacks();
  await untilAllIn(running, ["Ready"], 9);
  const { api, pids, console: page } = await running.describe();

  const secrets = async (...words) => JSON.parse(await succeed("secrets", ...words, "--yes", "--json"));
  const reload = (result) => Promise.all(result.reload.map((name) => ({ postgres, nats })[name].reload()));
  const filesOf = (name) => ({ ...identityIn(join(dir, "clients", name)), serverName: "localhost" });
  async function once(tls, call = (client) => client.switches.getSiteStatus({})) {
    const client = connect({ address: api, tls });
    return call(client).finally(client.close);
  }
  const outcome = (calling) =>
    calling.then(
      () => "OK",
      (error) => `${rpcFailure(error)?.code}: ${error.details}`,
    );
  /** Connections go to the replicas in turn, and the caller below takes some of the turns. */
  const outcomes = async (tls) => [...new Set(await Promise.all([1, 2, 3, 4].map(() => outcome(once(tls)))))];
  async function watching(tls) {
    const client = cleanUp.adopt(connect({ address: api, tls }), ({ close }) => close());
    let state = "starting";
    const watch = client.switches.watchSwitches(WatchSwitchesRequest.create());
    watch.on("data", () => (state = "running")).on("error", ({ details }) => (state = details));
    await expect.poll(() => state, OFTEN).toBe("running");
    return () => state;
  }

  // Bob calls all along with the files of the moment, and so does a person in the console.
  const post = (path, body, cookie = "") =>
    fetch(`${page}/api/${path}`, {
      method: "POST",
      headers: { "content-type": "application/json", "x-signalbox-console": "1", cookie },
      body: JSON.stringify(body),
    });
  const password = (await readFile(join(dir, "clients/admin/console-password"), "utf8")).trim();
  const cookie = (await post("login", { name: "admin", password })).headers.get("set-cookie").split(";")[0];
  const calls = [];
  const done = cleanUp.adopt(new AbortController(), (it) => it.abort());
  const calling = (async () => {
    for (; !done.signal.aborted; await sleep(50)) {
      calls.push(await outcome(once(filesOf("bob"))));
      const reply = await post("call/explainSwitch", { switch: "rack-01-switch-1" }, cookie);
      calls.push(await reply.text().then((text) => (reply.ok ? "OK" : text)));
    }
  })();

  // A new client gets its role from the site file, which a broken edit does not take away.
  await succeed("init", dir, "--client", "ada");
  const siteFile = (await readFile(site.config, "utf8")).replace('bob = "viewer"', 'bob = "viewer"\nada = "admin"');
  await writeFile(site.config, siteFile);
  await expect.poll(() => outcomes(filesOf("ada")), OFTEN).toEqual(["OK"]);
  await appendFile(site.config, "[broken");
  await expect.poll(() => running.supervisor.output.stdout, OFTEN).toContain("keeping its last good rules of access");

  const oldAda = filesOf("ada");
  const watches = [await watching(oldAda), await watching(oldAda), await watching(oldAda)];
  await reload(
    await secrets("rotate", "keys", dir, "ada", "admin", "console", "component-manager", "postgres", "nats"),
  );
  for (const watch of watches) await expect.poll(watch, OFTEN).toContain("has been revoked");
  expect(await outcomes(oldAda)).toEqual([expect.stringMatching(/^PERMISSION_DENIED.* has been revoked/)]);
  expect(await outcomes(filesOf("ada"))).toEqual(["OK"]);

  const oldBob = filesOf("bob");
  const underOldCa = await watching(oldBob);
  await secrets("rotate", "ca", dir, "trust");
  const issued = await secrets("rotate", "ca", dir, "issue");
  expect((await runCli(["secrets", "rotate", "ca", dir, "drop", "--yes"])).stderr).toContain(
    `postgres at localhost:${ports.postgres} still serves a certificate from the old CA`,
  );
  await reload(issued);
  expect(underOldCa()).toBe("running");
  await secrets("rotate", "ca", dir, "drop");
  await expect.poll(underOldCa, OFTEN).toContain("no longer trusted");
  expect(await outcomes({ ...oldBob, ca: filesOf("bob").ca })).toEqual([expect.stringMatching(/^UNAUTHENTICATED/)]);

  done.abort();
  await calling;
  expect(calls.length).toBeGreaterThan(50);
  expect(calls.filter((one) => one !== "OK")).toEqual([]);

  // The list has the new CA in every process, and no certificate that is dead.
  const list = (kinds) => once(filesOf("bob"), (client) => Array.fromAsync(listCertificates(client, { kinds })));
  const [ca, ...others] = (await list(["ca"])).filter(({ name }) => name.startsWith("Signalbox site CA"));
  expect(others).toEqual([]);
  expect(new Set(ca.users.map(({ service, replica }) => `${service} ${replica}`)).size).toBe(2 * SERVICES.length + 1);
  expect(new Set(ca.users.map(({ use }) => use))).toEqual(new Set(["api", "console-api", "nats", "postgres"]));
  const clients = (await list(["client"])).filter(({ name }) => ["ada", "bob", "console"].includes(name));
  expect(Object.fromEntries(clients.map(({ name, certificate }) => [name, certificate?.issuer]))).toEqual({
    ada: undefined,
    bob: ca.name,
    console: ca.name,
  });
  expect(clients).toHaveLength(3);

  // Ada has not connected with her newest certificate, so only the folder knows it.
  const due = ["certificate", "list", "--expires-within", "800d"];
  expect((await site.cli(...due)).stderr).toMatch(/No expiry is known for .*ada/);
  const filled = JSON.parse((await site.cli(...due, "--secrets", dir, "--json")).stdout);
  const { fingerprint256: fingerprint } = new X509Certificate(filesOf("ada").cert);
  expect(filled.filter(({ name }) => name === "ada")).toMatchObject([{ certificate: { fingerprint } }]);

  // Even the only admin can be shut out, and let in again. Two commands at once lose no rule.
  await Promise.all([secrets("deny", dir, "admin"), secrets("deny", dir, "ada")]);
  await expect.poll(() => outcomes(filesOf("ada")), OFTEN).toEqual([expect.stringContaining("has been shut out")]);
  await expect.poll(() => outcomes(filesOf("admin")), OFTEN).toEqual([expect.stringContaining("has been shut out")]);
  await secrets("grant", dir, "admin", "admin");

  // New connections to both servers work under the new CA alone.
  await postgres.psql("-c", "select pg_terminate_backend(pid) from pg_stat_activity where datname = 'signalbox'");
  await nats.restart();
  await expect
    .poll(async () => (await site.cli("switch", "reset", "rack-01-switch-1", "--wait", "--yes")).status)
    .toBe(0);
  const after = await running.describe();
  expect(await Array.fromAsync(await subscribe({ ...after.events, follow: false }))).not.toEqual([]);
  expect(after.pids).toEqual(pids);
});
