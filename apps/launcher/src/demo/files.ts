import { existsSync } from "node:fs";
import { mkdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { randomSecret, saveLogin } from "@signalbox/console/logins";
import type { BackendName } from "@signalbox/model";
import { freePort, writeFileAtomically } from "@signalbox/servers";
import { BUNDLES, firmwareManifest, generateSite, type Site } from "@signalbox/simulator";
import { stringify } from "smol-toml";
import { consoleLoginsIn } from "../supervisor/data-folder.ts";

const RACKS_FILE = "expected_racks.json";
export const MANIFEST_FILE = "manifest.json";

interface BackendSections {
  sections?: object;
  componentManager?: object;
  /** Absent for a backend that leaves each switch its self-signed certificate. */
  nvueTls?: object;
}

/** What the site file needs to reach each backend that the simulator plays. */
const BACKEND_SECTIONS: Partial<Record<BackendName, (url: string, tlsDir: string) => BackendSections>> = {
  rms(url, tlsDir) {
    const ca = join(tlsDir, "ca.crt");
    const identity = { client_cert: join(tlsDir, "tls.crt"), client_key: join(tlsDir, "tls.key") };
    return {
      sections: { rms: { api_url: url, root_ca_path: ca, ...identity } },
      nvueTls: { ca_file: ca, ...identity },
    };
  },
  nsm: (url, tlsDir) => ({ componentManager: { nsm: { url, tls: { cert_dir: tlsDir } } } }),
};

async function siteFile(backend: BackendName, tlsDir: string): Promise<object> {
  const ports = new Set<number>();
  while (ports.size < 3) ports.add(await freePort());
  const [backendPort, bmcPort, nvuePort] = ports;
  const own = BACKEND_SECTIONS[backend]?.(`https://localhost:${backendPort}`, tlsDir) ?? {};
  return {
    sitename: "demo",
    listen_mode: "plaintext_http2",
    component_manager: {
      nv_switch_backend: backend,
      nv_switch_use_state_controller: true,
      ...own.componentManager,
    },
    ...own.sections,
    rack_profiles: {
      NVL72: {
        product_family: "gb200",
        rack_hardware_topology: "gb200_nvl72r1_c2g4_topology",
        rack_capabilities: { switch: { vendor: "NVIDIA", count: 9 } },
      },
    },
    signalbox: {
      bmc: { connect_to: `127.0.0.1:${bmcPort}` },
      nvue: { proxy: `127.0.0.1:${nvuePort}`, ...(own.nvueTls ?? { tls: "unverified" }) },
      dhcp: { prefixes: ["127.0.0.0/8"] },
    },
  };
}

export function hasRunBefore(dataDir: string): boolean {
  return existsSync(join(dataDir, "demo", RACKS_FILE));
}

/** The database still has the racks of an earlier run, so they stay in the simulator too. */
export async function demoSite(dataDir: string, racks = 1): Promise<Site> {
  const racksFile = join(dataDir, "demo", RACKS_FILE);
  const earlier = hasRunBefore(dataDir) ? JSON.parse(await readFile(racksFile, "utf8")).expected_racks_count : 0;
  return generateSite(Math.max(racks, earlier));
}

/** Returns the end of a console URL that logs in. It is a fragment, which no server or other site is sent. */
export async function addDemoLogin(dataDir: string): Promise<string> {
  const login = { name: "demo", password: randomSecret(12) };
  await saveLogin(consoleLoginsIn(dataDir), login.name, "admin", login.password);
  return `/#${new URLSearchParams(login)}`;
}

export async function writeInventory(dir: string, site: Site): Promise<void> {
  await mkdir(dir, { recursive: true });
  await writeFileAtomically(join(dir, RACKS_FILE), JSON.stringify(site.expectedRacks, null, 2));
  await writeFileAtomically(join(dir, "expected_switches.json"), JSON.stringify(site.expectedSwitches, null, 2));
}

/** Writes what an operator would bring: an inventory, and the site file whose path it returns. */
export async function writeDemoFiles(dataDir: string, backend: BackendName, site: Site): Promise<string> {
  const dir = join(dataDir, "demo");
  await writeInventory(dir, site);
  const config = join(dir, "site.toml");
  await writeFileAtomically(config, stringify(await siteFile(backend, join(dir, "tls"))));
  await writeFileAtomically(join(dir, MANIFEST_FILE), firmwareManifest("2.0.0", BUNDLES.get("2.0.0") ?? {}));
  return config;
}
