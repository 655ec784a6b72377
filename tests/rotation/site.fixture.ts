// A site of real processes whose bus, vault and commits a test can get in the way of.
import { mkdtempDisposable } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { connectBus, vaultClient } from "@signalbox/bus";
import { bmcLoginPath, nvosLoginPath, versionPath } from "@signalbox/model";
import { NATS_ADMIN, startNats, startWatchdog } from "@signalbox/servers";
import { createLogger } from "@signalbox/service";
import { generateSite } from "@signalbox/simulator";
import { busProxy, merge, silentProxy } from "@signalbox/testing";
import { simulatedSite, whereAre } from "@signalbox/testing/site";
import pg from "pg";
import { expect, vi } from "vitest";
import { startHashiCorp } from "../../apps/credential-vault/src/vault.fixture.ts";
import { BRING_UP_ONLY, switchesOf } from "../process/site.fixture.ts";

/** Longer than the two minutes to which the pause between retries can grow. */
export const PATIENTLY = { timeout: 300_000, interval: 100 };

const LOGIN_PATHS = { nvos: nvosLoginPath, bmc: bmcLoginPath };

/** After a crash, a call is waited for until its deadline, and a failure until its backoff ends. */
const SHORT_WAITS = {
  backend: { call_timeout: "8s" },
  bmc: { timeout: "8s" },
  nvue: { timeout: "3s" },
  rotation: { quarantine: "2s", max_concurrent: 100 },
};

async function spreadOverRacks({ inventory, simulator }, racks: number, perRack: number) {
  inventory.expectedRacks = generateSite(racks).expectedRacks;
  const entries = inventory.expectedSwitches.expected_switches;
  entries.length = racks * perRack;
  for (const [index, entry] of entries.entries()) {
    entry.rack_id = inventory.expectedRacks.expected_racks[index % racks].rack_id;
    await simulator.changeSwitch({ bmcMac: entry.bmc_mac_address, rackId: entry.rack_id });
  }
}

export async function startRotatingSite({ racks, perRack = 1, backend = "built-in", replicas = 1, signalbox = {} }) {
  await using owned = new AsyncDisposableStack();
  const { path: dir } = owned.use(await mkdtempDisposable(join(tmpdir(), "signalbox-rotation-")));
  const watchdog = owned.adopt(await startWatchdog(dir), ({ close }) => close());
  const nats = owned.adopt(await startNats(watchdog), ({ stop }) => stop());
  const bus = owned.use(await busProxy(nats.url));
  const admin = nats.loginsOf(NATS_ADMIN);
  const hashicorp = backend === "hashicorp" ? owned.adopt(await startHashiCorp(dir), ({ stop }) => stop()) : undefined;
  const wayToHashiCorp = hashicorp && owned.use(await silentProxy(hashicorp.address));

  const own = {
    log_level: "debug",
    nats: { url: bus.url, ...admin },
    vault: hashicorp?.settings({ address: wayToHashiCorp.url }) ?? {},
  };
  const overrides = {
    ...BRING_UP_ONLY,
    bmc_rotation_enabled: true,
    signalbox: merge({ ...own, ...SHORT_WAITS }, signalbox),
  };
  const site = owned.use(await simulatedSite({ racks: Math.ceil((racks * perRack) / 9), overrides }));
  const { simulator } = site;
  await spreadOverRacks(site, racks, perRack);
  const running = await site.up("--replicas", String(replicas));
  const { client } = running;
  const db = owned.adopt(new pg.Pool({ connectionString: (await running.describe()).database }), (pool) => pool.end());
  // The test's own readings go past the proxy, so that nothing catches them.
  const direct = await connectBus({ url: nats.url, ...admin }, "test", createLogger("test", "silent"));
  const { read, list } = vaultClient(owned.adopt(direct, ({ close }) => close()));
  // After an outage, each connection to HashiCorp Vault that it has silenced fails one more call.
  const vault = {
    read: (path: string) => vi.waitFor(() => read(path), PATIENTLY),
    list: (prefix: string) => vi.waitFor(() => list(prefix, "", 10), PATIENTLY),
  };

  await site.importRacks();
  const switches = await vi.waitFor(
    async () => {
      const found = await switchesOf(running);
      const unready = found.filter(({ usable }) => !usable).map(({ explanation }) => explanation.summary);
      expect([found.length, ...unready].join("\n")).toBe(String(racks * perRack));
      return found;
    },
    { ...PATIENTLY, interval: 500 },
  );
  const passwords = new Set<string>();
  const said: string[] = [];

  /** A switch as the database, the simulator and, unless it is away, the vault have it. */
  async function observe(family, { id, bmcMac }, { withVault = true } = {}) {
    const { rows } = await db.query(
      `select switches.state ->> 'state' as state, outcome::text, current_version, staged_version, staged_per_switch, last_error
      from site.switches left join site.rotation_records as record on record.bmc_mac = switches.bmc_mac and family = $2
      where id = $1`,
      [id, family],
    );
    const [{ state, outcome, current_version: version, staged_version: staged, ...record }] = rows;
    const device = await simulator.getSwitch(bmcMac);
    const stagedPath = versionPath(family, { version: staged, perSwitch: record.staged_per_switch }, bmcMac);
    const paths = withVault ? [LOGIN_PATHS[family](bmcMac), ...(staged === null ? [] : [stagedPath])] : [];
    const inVault = (await Promise.all(paths.map(vault.read))).map((login) => login?.password);
    for (const seen of [device.nvosPassword, device.bmcPassword, ...inVault]) if (seen) passwords.add(seen);
    const trouble = `${outcome} ${record.last_error}`;
    return { state, trouble, version, staged, device, password: device[`${family}Password`], inVault };
  }

  const held = owned.move();
  return {
    site,
    running,
    client,
    simulator,
    db,
    bus,
    wayToHashiCorp,
    switches,
    observe,

    /** Gives the version. A call that a crash has cut short is made again, as an operator would. */
    async publish(family, perSwitch: boolean): Promise<number> {
      const request = { family, perSwitch, reason: "", dryRun: false, requestId: crypto.randomUUID() };
      return (await vi.waitFor(() => client.rotation.rotatePassword(request), PATIENTLY)).version;
    },

    /** Guarantee I, once every switch has the version: the vault's login works, and no account was ever locked. */
    async expectConverged(family, version: number, some = switches) {
      await vi.waitFor(
        async () => {
          const seen = await Promise.all(some.map((one) => observe(family, one, { withVault: false })));
          const lagging = seen.flatMap((now, index) =>
            now.version === version && now.state === "ready" ? [] : `${some[index].name}: ${now.state} ${now.trouble}`,
          );
          expect(lagging.join("\n")).toBe("");
        },
        { ...PATIENTLY, interval: 500 },
      );
      const [{ perSwitch }] = (await client.rotation.getRotationStatus({ family })).families;
      for (const one of some) {
        const { staged, device, password, inVault } = await observe(family, one);
        const path = versionPath(family, { version, perSwitch }, one.bmcMac);
        expect({ staged, inVault }, one.name).toEqual({ staged: null, inVault: [password] });
        expect((await vault.read(path)).password, one.name).toBe(password);
        expect(device, one.name).toMatchObject({ nvosLockouts: 0, bmcLockouts: 0 });
        const generated = await vault.list(`signalbox/passwords/${family}/${one.bmcMac}/`);
        expect(generated, one.name).toEqual(perSwitch ? [path] : []);
      }
    },

    /** Runs a command, and keeps what it says for the search. */
    async cli(...words: string[]) {
      const { stdout, stderr } = await site.cli(...words);
      said.push(stdout, stderr);
      return stdout + stderr;
    },

    /** Searches for every password that has been observed, and for `others`. Gives the places that hold each. */
    wherePasswordsAre(spans: object[], others = {}) {
      const secrets = Object.fromEntries([...passwords].map((password) => [`the password ${password}`, password]));
      const more = { commands: said.join(), spans: JSON.stringify(spans) };
      return whereAre(
        { ...secrets, ...others },
        { site, running, events: { url: nats.url, ...nats.subscriber }, more },
      );
    },

    [Symbol.asyncDispose]: () => held.disposeAsync(),
  };
}
