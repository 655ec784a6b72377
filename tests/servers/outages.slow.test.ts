// A site of real processes while its servers fail: what the probes and `status` say, and that it recovers by itself.
import { spawn } from "node:child_process";
import { mkdir, mkdtempDisposable, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { checkJetStream, connectBus } from "@signalbox/bus";
import { freePort } from "@signalbox/servers";
import { createLogger } from "@signalbox/service";
import { canMakeSmallDisk, moveToSmallDisk, silentProxy, startServers } from "@signalbox/testing";
import { giveSmallDisk, launchCli, simulatedSite } from "@signalbox/testing/site";
import pg from "pg";
import { stringify } from "smol-toml";
import { describe, expect, test, vi } from "vitest";
import { eventually } from "../site.fixture.ts";

const hasSmallDisks = await canMakeSmallDisk();

async function probe(address, path) {
  const response = await fetch(`http://${address}${path}`);
  return `${response.status} ${await response.text()}`;
}

function observing(site, running) {
  const states = async () => {
    const { dependencies } = await running.client.dependencies.checkDependencies({});
    return Object.fromEntries(dependencies.map(({ name, state, code }) => [name, code ?? state]));
  };
  const probeOf = async (service, path) => probe((await running.describe()).metrics[service][0], path);
  return {
    states,
    async expectUnready(cause) {
      await eventually(() => probeOf("switch-controller", "/readyz"), expect.stringMatching(`^503 ${cause}`));
      for (const path of ["/healthz", "/servingz"]) expect(await probeOf("component-manager", path)).toBe("200 ok\n");
    },
    async expectRecovery(usable) {
      await eventually(states, {
        postgres: "ok",
        nats: "ok",
        jetstream: "ok",
        vault: "ok",
        gateway: "ok",
        relay: "ok",
      });
      await eventually(() => running.client.switches.getSiteStatus({}), { usable });
      for (const service of Object.keys((await running.describe()).metrics))
        await eventually(() => probeOf(service, "/readyz"), "200 ok\n");
      expect((await site.cli("status")).stdout).toMatch(/Dependencies: +all ok\n$/);
    },
  };
}

async function query(url, text) {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(text).finally(() => client.end())).rows;
}

describe.concurrent("a site", () => {
  test.skipIf(!hasSmallDisks)("says which disk is full, and goes on once it is freed", async () => {
    await using disks = new AsyncDisposableStack();
    await using site = await simulatedSite({ racks: 2 });
    const running = await site.up();
    const { states, expectUnready, expectRecovery } = observing(site, running);
    const natsDisk = disks.use(await giveSmallDisk(running, site.data, "nats"));
    const postgresDisk = disks.use(await giveSmallDisk(running, site.data, "postgres"));
    const { database } = await running.describe();
    await expectRecovery(0);

    // 2.10 refuses what it cannot store. In 2.9 the stream hangs, and with it every connection that uses the stream.
    await natsDisk.fill();
    await site.importRacks(["rack-01"]);
    await eventually(states, { jetstream: expect.stringMatching(/^jetStream(Full|Down)$/), nats: "ok", vault: "ok" });
    await expectUnready("jetStream");
    expect((await site.cli("status")).stdout).toMatch(/jetstream is failing .*\n {2}Cure: free space on NATS's disk/);
    const [killed] = (await running.describe()).pids.nats;
    process.kill(killed, "SIGKILL");
    await eventually(async () => (await running.describe()).pids.nats, [expect.not.toBeOneOf([killed])]);
    await natsDisk.free();
    await expectRecovery(9);
    await eventually(() => query(database, "select from site.outbox where published_at is null"), []);

    await postgresDisk.fill();
    await expect(site.importRacks(["rack-02"])).rejects.toThrow(/the database's disk is full|No space left/);
    await eventually(states, { postgres: "databaseFull" });
    await expectUnready("databaseFull");
    await postgresDisk.free();
    await site.importRacks(["rack-02"]);
    await expectRecovery(18);
  });

  test.skipIf(!hasSmallDisks)(
    "does not take a NATS that started on a full disk, with no limit set, for a working one",
    async () => {
      await using owned = new AsyncDisposableStack();
      const store = join(owned.use(await mkdtempDisposable(join(tmpdir(), "signalbox-nats-"))).path, "store");
      await mkdir(join(store, "jetstream", "$G", "streams"), { recursive: true });
      const disk = owned.use(await moveToSmallDisk(store, 8));
      await disk.fill();
      const port = String(await freePort());
      const server = spawn(
        "nats-server",
        ["--jetstream", "--addr", "127.0.0.1", "--port", port, "--store_dir", store],
        { stdio: "ignore" },
      );
      owned.defer(() => void server.kill("SIGKILL"));
      const open = () => connectBus({ url: `nats://127.0.0.1:${port}` }, "test", createLogger("test", "silent"));
      const bus = owned.adopt(await vi.waitFor(open, { timeout: 30_000 }), ({ close }) => close());
      await disk.free();
      const checking = checkJetStream(bus, { seesWakeUps: true, seesEvents: true, publishes: true });
      await expect(checking).rejects.toMatchObject({ code: "jetStreamDown" });
    },
  );

  test("says that its database is silent or read-only, and `up` replaces a NATS that hangs", async () => {
    const servers = await startServers();
    await using _ = { [Symbol.asyncDispose]: servers.stop };
    const { database_url } = servers.settings();
    await using proxy = await silentProxy(database_url);
    await using site = await simulatedSite({ racks: 1, overrides: { database_url: proxy.url } });
    const running = await site.up();
    const { states, expectUnready, expectRecovery } = observing(site, running);
    const { pids } = await running.describe();

    const name = new URL(database_url).pathname.slice(1);
    const setReadOnly = (value) =>
      query(
        new URL("postgres", database_url).href,
        `alter database ${name} set default_transaction_read_only = ${value}`,
      );
    await setReadOnly("on");
    await query(
      database_url,
      `select pg_terminate_backend(pid) from pg_stat_activity where datname = '${name}' and pid <> pg_backend_pid()`,
    );
    await eventually(states, { postgres: "databaseReadOnly" });
    await expect(site.importRacks()).rejects.toThrow("is unavailable: the database is read-only");
    expect((await site.cli("status")).stdout).toMatch(/Found: +0 switches.*Cure: promote a standby/s);
    await setReadOnly("off");
    await eventually(states, { postgres: "ok" });

    proxy.silence();
    process.kill(pids.nats[0], "SIGSTOP");
    await expectUnready("natsSilent");
    const { status, stdout } = await site.cli("status", "--json");
    expect({ status, ...JSON.parse(stdout) }).toMatchObject({
      status: 1,
      dependencies: [
        { name: "postgres", state: "failing", code: "databaseSilent", cure: "check-postgres" },
        { name: "nats", state: "failing", cure: expect.stringMatching(/start-nats$/) },
        ...["jetstream", "vault", "gateway", "relay"].map((name) => ({ name, state: "unknown" })),
      ],
    });
    proxy.restore();

    await expectRecovery(0);
    await site.importRacks();
    await expectRecovery(9);
    expect((await running.describe()).pids).toEqual({ ...pids, nats: [expect.not.toBeOneOf(pids.nats)] });
  });

  test("with wait_for_servers has a service wait for its database at the start, and say so", async () => {
    const servers = await startServers();
    await using _ = { [Symbol.asyncDispose]: servers.stop };
    await using folder = await mkdtempDisposable(join(tmpdir(), "signalbox-serve-"));
    const { database_url, signalbox } = servers.settings();
    await using proxy = await silentProxy(`${database_url}?connect_timeout=2`);
    proxy.silence();
    const config = join(folder.path, "site.toml");
    const address = `127.0.0.1:${await freePort()}`;
    const own = { wait_for_servers: true, nats: signalbox.nats };
    await writeFile(config, stringify({ database_url: proxy.url, metrics_endpoint: address, signalbox: own }));

    const service = launchCli(["serve", "bmc-gateway", "--config", config]);
    await using _stop = { [Symbol.asyncDispose]: service.stop };
    await eventually(() => probe(address, "/servingz"), expect.stringMatching(/^503 databaseSilent/));
    expect(await probe(address, "/healthz")).toBe("200 ok\n");
    proxy.restore();
    await eventually(() => probe(address, "/readyz"), "200 ok\n");
  });
});
