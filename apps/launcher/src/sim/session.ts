// The simulator knows a switch by its BMC MAC. Names and ids are the site's, so its API translates them.

import { CliError } from "@signalbox/cli/kit/errors";
import { print, printJson } from "@signalbox/cli/kit/output";
import type { Run, Session } from "@signalbox/cli/kit/session";
import { dataFolderOf } from "@signalbox/cli/kit/site-choice";
import { localSite } from "@signalbox/cli/kit/target";
import { type Client, listExpectedSwitches, rpcFailure } from "@signalbox/client";
import { parseMac } from "@signalbox/model";
import { connectSimulator, type SimulatorClient, type SwitchSpec } from "@signalbox/simulator";
import type { SiteJson } from "../supervisor/start-site.ts";
import { typedName } from "./kinds.ts";

export interface SimOptions {
  simulator?: string;
}

export interface SimSession<Options> extends Session<SimOptions & Options> {
  simulator: SimulatorClient;
  /** Takes whatever names a switch in other commands, even one that has not appeared. No name gives no MAC. */
  macOf(name: string | undefined): Promise<string>;
}

/** The simulator's refusals start with a field of its API. */
const TYPED_AS: Record<string, string> = {
  bmc_mac: "[switch]",
  job_kind: "--job",
  rpc: "--call",
  times: "--times",
  sensor: "--sensor",
  detector: "--detector",
  ports_down: "<count>",
};

export function report({ json }: { json: boolean }, value: unknown, lines: string | string[]): void {
  if (json) printJson(value);
  else print(lines);
}

async function askSite(client: Client, name: string): Promise<string> {
  try {
    return (await client.switches.getSwitch({ switch: name })).switch?.bmcMac as string;
  } catch (error) {
    if (rpcFailure(error)?.code !== "NOT_FOUND") throw error;
    for await (const expected of listExpectedSwitches(client, { onlyMissing: true })) {
      if (expected.name.toLowerCase() === name.trim().toLowerCase()) return expected.bmcMac;
    }
    throw error;
  }
}

async function askSimulator(simulator: SimulatorClient, name: string): Promise<string | undefined> {
  const wanted = (parseMac(name) ?? name.trim()).toLowerCase();
  const specs = (await simulator.listSwitches()).map(({ spec }) => spec as SwitchSpec);
  return specs.find(({ bmcMac, nvosMac, serial }) => [bmcMac, nvosMac, serial.toLowerCase()].includes(wanted))?.bmcMac;
}

export function withSimulator<Options = unknown>(
  work: (session: SimSession<Options>) => Promise<void>,
): Run<SimOptions & Options> {
  return async (session) => {
    const { options, api } = session;
    const address = options.simulator ?? ((await localSite(dataFolderOf(options))) as SiteJson).simulator;
    if (!address) throw new CliError(`the site in ${options.data} is no demo; name a simulator with --simulator`);
    const simulator = connectSimulator(address);
    const macOf = async (name: string | undefined): Promise<string> =>
      name === undefined ? "" : ((await askSimulator(simulator, name)) ?? askSite(await api(), name));
    try {
      await simulator.getStats().catch(() => {
        throw new CliError(`no simulator answers at ${address}`);
      });
      await work({ ...session, simulator, macOf });
    } catch (error) {
      const failure = rpcFailure(error);
      if (failure?.code !== "INVALID_ARGUMENT") throw error;
      const message = failure.message.replace(/^\w+(?=:)/, (field) => TYPED_AS[field] ?? field);
      throw new CliError(message.replace(/(FAULT|JOB)_KIND_\w+/g, typedName));
    } finally {
      simulator.close();
    }
  };
}
