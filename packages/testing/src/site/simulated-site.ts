// A site of real processes. The simulator runs apart from `up`, as hardware would, so it outlives a restart of the site.
import { mkdtempDisposable, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { freePort } from "@signalbox/servers";
import { connectSimulator, generateSite, type SimulatorClient, type Site } from "@signalbox/simulator";
import { stringify } from "smol-toml";
import { merge, type SiteTable } from "../tables.ts";
import { awaitFrom, type CliProcess, type CliResult, launchCli, runCli } from "./cli.ts";
import { type RunningSite, whenServing } from "./up.ts";

export interface SimulatedSiteOptions {
  racks: number;
  jobMs?: number;
  /** The trays start as another manager has left them. */
  inService?: boolean;
  /** Merged into the site file, which names the simulated RMS over mTLS. */
  overrides?: SiteTable;
}

export interface SimulatedSite extends AsyncDisposable {
  /** Holds everything, and is removed at the end. Only its owner may enter it. */
  dir: string;
  config: string;
  data: string;
  inventory: Site;
  simulator: SimulatorClient;
  simulatorPid: number;
  /** Runs `up` on `data`. It stops with the rest, unless the caller stops it sooner. */
  up(...args: string[]): Promise<RunningSite>;
  /** Runs an operator's command against the site. */
  cli(...args: string[]): Promise<CliResult>;
  /** Runs `import` for these racks, by id, or for all. Gives what it prints. */
  importRacks(rackIds?: string[], ...flags: string[]): Promise<string>;
}

async function siteFile(tlsDir: string): Promise<SiteTable> {
  return {
    listen_mode: "plaintext_http2",
    component_manager: { nv_switch_backend: "rms", nv_switch_use_state_controller: true },
    rms: {
      api_url: `https://localhost:${await freePort()}`,
      root_ca_path: join(tlsDir, "ca.crt"),
      client_cert: join(tlsDir, "tls.crt"),
      client_key: join(tlsDir, "tls.key"),
    },
    rack_profiles: {
      NVL72: {
        product_family: "gb200",
        rack_hardware_topology: "gb200_nvl72r1_c2g4_topology",
        rack_capabilities: { switch: { vendor: "NVIDIA", count: 9 } },
      },
    },
    signalbox: {
      bmc: { connect_to: `127.0.0.1:${await freePort()}` },
      nvue: {
        proxy: `127.0.0.1:${await freePort()}`,
        ca_file: join(tlsDir, "ca.crt"),
        client_cert: join(tlsDir, "tls.crt"),
        client_key: join(tlsDir, "tls.key"),
      },
    },
  };
}

function controlAddress(simulator: CliProcess): Promise<string> {
  const { output } = simulator;
  return awaitFrom(simulator, async () =>
    output.stdout.endsWith("\n") ? JSON.parse(output.stdout).addresses.control : undefined,
  );
}

/** Starts the simulator and writes a site file for it. The site itself starts with `up`. */
export async function simulatedSite({
  racks,
  jobMs = 0,
  inService = false,
  overrides = {},
}: SimulatedSiteOptions): Promise<SimulatedSite> {
  await using cleanUp = new AsyncDisposableStack();
  const { path: dir } = cleanUp.use(await mkdtempDisposable(join(tmpdir(), "signalbox-site-")));
  const config = join(dir, "site.toml");
  const data = join(dir, "data");
  await writeFile(config, stringify(merge(await siteFile(join(dir, "tls")), overrides)));

  const args = ["serve", "simulator", "--config", config, "--racks", String(racks), "--job-ms", String(jobMs)];
  if (inService) args.push("--in-service");
  const hardware = cleanUp.adopt(launchCli(args), async ({ stop }) => void (await stop()));
  const simulator = cleanUp.adopt(connectSimulator(await controlAddress(hardware)), ({ close }) => close());
  const inventory = generateSite(racks);
  const cli = (...words: string[]): Promise<CliResult> => runCli([...words, "--data", data]);

  const running = cleanUp.move();
  return {
    dir,
    config,
    data,
    inventory,
    simulator,
    simulatorPid: hardware.pid,
    cli,
    async up(...more): Promise<RunningSite> {
      const supervisor = launchCli(["up", "--config", config, "--data", data, ...more]);
      running.defer(async () => void (await supervisor.stop()));
      return running.adopt(await whenServing(supervisor, data), ({ client }) => client.close());
    },
    async importRacks(rackIds, ...flags): Promise<string> {
      const isChosen = ({ rack_id }: { rack_id: string }): boolean => rackIds?.includes(rack_id) ?? true;
      const files = {
        expected_racks: inventory.expectedRacks.expected_racks.filter(isChosen),
        expected_switches: inventory.expectedSwitches.expected_switches.filter(isChosen),
      };
      const pathOf = (name: string): string => join(dir, `${name}.json`);
      for (const [name, list] of Object.entries(files)) await writeFile(pathOf(name), JSON.stringify({ [name]: list }));
      const { status, stdout, stderr } = await cli("import", ...Object.keys(files).map(pathOf), ...flags);
      if (status !== 0) throw new Error(`the import failed: ${stderr}${stdout}`);
      return stdout;
    },
    [Symbol.asyncDispose]: () => running.disposeAsync(),
  };
}
