import { isIPv4 } from "node:net";
import { dirname } from "node:path";
import { aborted } from "node:util";
import type { ServingMessage } from "@signalbox/service";
import { backendSettings, loadSettings, parseAddress, type Settings } from "@signalbox/service/settings";
import {
  connectSimulator,
  generateSite,
  inService,
  JobKind,
  type SimulatorOptions,
  startSimulator,
} from "@signalbox/simulator";
import { writeInventory } from "./demo/files.ts";
import { untilStopped } from "./signals.ts";

/** RMS keeps this many job records by default. The bring-up of a large site needs more. */
const RMS_JOB_RECORDS = 10_000;
const JOB_RECORDS_PER_SWITCH = 10;

export interface ServeSimulatorOptions {
  config?: string[];
  racks: number;
  jobMs: number;
  /** The control address. */
  listen: string;
  inventory?: string;
  inService?: boolean;
}

/** Listens where the site file looks for its backend, its BMCs and NVUE. */
function standInFor(settings: Settings): SimulatorOptions {
  const { rms, component_manager: manager, signalbox } = settings;
  const portOf = (url = ""): number => Number(URL.parse(url)?.port ?? 0);
  const { url, tls } = backendSettings(settings);
  return {
    ports: {
      rms: portOf(rms.api_url),
      nsm: portOf(manager?.nsm?.url),
      bmc: signalbox.bmc.connect_to?.port,
      nvue: signalbox.nvue.proxy?.port,
    },
    tlsDir: tls.ca && URL.parse(url ?? "")?.protocol === "https:" ? dirname(tls.ca) : undefined,
  };
}

export function serveSimulator(options: ServeSimulatorOptions): Promise<void> {
  const { config, racks, jobMs, listen, inventory } = options;
  return untilStopped(async (signal) => {
    const { host = "", port } = parseAddress(listen) ?? {};
    if (!isIPv4(host)) throw new Error("--listen takes an IPv4 address and a port, such as 0.0.0.0:8800");
    const standIn = config === undefined ? {} : standInFor(loadSettings(config).settings);
    const site = generateSite(racks);
    const switches = options.inService ? site.switches.map((spec) => inService(spec)) : site.switches;
    if (inventory !== undefined) await writeInventory(inventory, site);
    await using stops = new AsyncDisposableStack();
    const simulator = await startSimulator({
      ...standIn,
      host,
      size: switches.length,
      ports: { ...standIn.ports, control: port },
    });
    stops.defer(simulator.stop);
    const { addresses } = simulator;
    const control = stops.adopt(connectSimulator(addresses.control), (client) => client.close());
    await control.addSwitches(switches);
    await control.configure({
      jobDurations: [{ kind: JobKind.UNSPECIFIED, milliseconds: jobMs }],
      maxJobRecords: Math.max(RMS_JOB_RECORDS, JOB_RECORDS_PER_SWITCH * switches.length),
    });

    console.log(JSON.stringify({ service: "simulator", addresses, switches: switches.length, msg: "serving" }));
    if (process.connected) process.send?.({ addresses } satisfies ServingMessage);
    await aborted(signal, signal);
  });
}
