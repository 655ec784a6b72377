// Stands in for a NICo, so that docs/from-nico.md can be followed against the simulator: node rehearse.ts DIR [RACKS] [HISTORY]
// It fills DIR with the guide's files, and runs NICo's PostgreSQL and Vault until it is interrupted.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdir, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { bmcLoginPath, nvosLoginPath, sitePasswordPath } from "@signalbox/model";
import { createNico } from "@signalbox/nico/fixture";
import { freePort, startPostgres, startWatchdog, watchChild } from "@signalbox/servers";
import { generateSite, inService } from "@signalbox/simulator";
import { stringify } from "smol-toml";

const [folder, racks = "3", historyLength = "3"] = process.argv.slice(2);
if (!folder) throw new Error("usage: node tests/nico/rehearse.ts DIR [RACKS] [HISTORY]");
const dir = resolve(folder);
const home = join(dir, "nico");
await mkdir(home, { recursive: true });

await using cleanUp = new AsyncDisposableStack();
const watchdog = cleanUp.adopt(await startWatchdog(home), ({ close }) => close());
const postgres = cleanUp.adopt(await startPostgres(watchdog, { fsync: false }), ({ stop }) => stop());
const nico = cleanUp.adopt(await createNico(postgres.url, "october", { name: "nico", withRole: false }), ({ close }) =>
  close(),
);

const [token, listen] = [randomUUID(), `127.0.0.1:${await freePort()}`];
const args = ["server", "-dev", "-dev-no-store-token", `-dev-root-token-id=${token}`, `-dev-listen-address=${listen}`];
const vault = await watchChild(
  spawn("vault", args, { stdio: "ignore", env: { PATH: process.env.PATH, HOME: home } }),
  "SIGKILL",
);
watchdog.watch(vault);
cleanUp.defer(() => vault.stop());

const post = (path: string, body: object) =>
  fetch(`http://${listen}/v1/${path}`, {
    method: "POST",
    headers: { "X-Vault-Token": token },
    body: JSON.stringify(body),
  });
async function store(path: string, username: string, password: string) {
  for (let tries = 0; tries < 300; tries++) {
    const reply = await post(`secret/data/${path}`, { data: { UsernamePassword: { username, password } } }).catch(
      () => {},
    );
    if (reply?.ok) return;
    await sleep(100);
  }
  throw new Error(`Vault does not take ${path}`);
}

const site = generateSite(Number(racks));
const history = Array.from({ length: Number(historyLength) }, (_, n) => ({ state: n === 0 ? "created" : "ready" }));
await store(sitePasswordPath("bmc", 0), "", "Site-password-0");
for (const { rack_id } of site.expectedRacks.expected_racks) await nico.addRack(rack_id);
for (const [index, spec] of site.switches.entries()) {
  const mac = spec.bmcMac.toUpperCase();
  await Promise.all([
    store(bmcLoginPath(mac), spec.bmcUsername, spec.bmcPassword),
    store(nvosLoginPath(mac), spec.nvosUsername, spec.nvosPassword),
  ]);
  // As at a real site, only Vault has the passwords that work.
  const entry = {
    ...site.expectedSwitches.expected_switches[index],
    bmc_password: "factory",
    nvos_password: "factory",
  };
  await nico.addSwitch(entry, {
    history,
    is_primary: Boolean(inService(spec).inService.fabricTopology),
    slot_number: spec.slot,
    tray_index: spec.tray,
    leased: index === 0,
    ...(index === 18 && { controller_state: { state: "fetchinfo" } }),
  });
}

const [rms, bmc, nvue] = [await freePort(), await freePort(), await freePort()];
const [ca, client_cert, client_key] = ["ca.crt", "tls.crt", "tls.key"].map((name) => join(dir, "tls", name));
const files = {
  "base.toml": stringify({
    component_manager: { nv_switch_backend: "rms", nv_switch_use_state_controller: true },
    rms: { api_url: `https://localhost:${rms}`, root_ca_path: ca, client_cert, client_key },
    rack_profiles: {
      NVL72: {
        product_family: "gb200",
        rack_hardware_topology: "gb200_nvl72r1_c2g4_topology",
        rack_capabilities: { switch: { vendor: "NVIDIA", count: 9 } },
      },
    },
  }),
  "site.toml": stringify({
    sitename: "rehearsal",
    database_url: nico.ownerUrl,
    listen_only: true,
    site_explorer: { create_switches: false },
  }),
  "signalbox.toml": stringify({
    database_url: "",
    listen_only: false,
    listen_mode: "plaintext_http2",
    site_explorer: { enabled: true, create_switches: true },
    signalbox: {
      vault: {
        backend: "hashicorp",
        hashicorp: { address: `http://${listen}`, mount: "secret", token_file: "vault.token" },
      },
      bmc: { connect_to: `127.0.0.1:${bmc}` },
      nvue: { proxy: `127.0.0.1:${nvue}`, ca_file: ca, client_cert, client_key },
    },
  }),
  "vault.token": token,
  "owner.url": nico.ownerUrl,
  "nico.url": Object.assign(new URL(nico.url), { username: "signalbox_import", password: "rehearsal" }).href,
};
for (const [name, text] of Object.entries(files)) await writeFile(join(dir, name), `${text}\n`, { mode: 0o600 });

console.log(`NICo's database and Vault are running. In ${dir}, start the hardware:
  signalbox serve simulator --config base.toml --config site.toml --config signalbox.toml --racks ${racks} --in-service
Then follow docs/from-nico.md. psql "$(cat owner.url)" opens the database, and nico.url expects the password "rehearsal".`);
await Promise.race([once(process, "SIGINT"), once(process, "SIGTERM")]);
