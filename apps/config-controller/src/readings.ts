// Logging in to a switch, and reading it.
import { vaultClient } from "@signalbox/bus";
import { nvosLoginPath } from "@signalbox/model";
import {
  type Certificate,
  createConnector,
  type Host,
  type NvueClient,
  openClient,
  SwitchFault,
} from "@signalbox/nvue";
import type { ServiceContext } from "@signalbox/service";
import type { ResourceSwitch } from "@signalbox/store";
import { readTrees, type Trees } from "./nvue/revisions.ts";

export interface Readings {
  logIn(target: ResourceSwitch, signal?: AbortSignal): Promise<NvueClient>;
  certificate(target: ResourceSwitch): Promise<Certificate>;
  config(
    target: ResourceSwitch,
    request: { paths: string[]; withStartup: boolean },
    signal?: AbortSignal,
  ): Promise<{ applied: Trees; startup?: Trees }>;
}

function hostOf({ nvosIp, hostName }: ResourceSwitch): Host {
  if (!nvosIp) throw new SwitchFault("Unreachable", "the switch's primary NVOS port has no address");
  return { ip: nvosIp, name: hostName };
}

export async function createReadings({ bus, settings, onStop }: ServiceContext): Promise<Readings> {
  const vault = vaultClient(bus);
  const connector = await createConnector(settings);
  onStop(connector.close);

  const logIn: Readings["logIn"] = async (target, signal) => {
    const path = nvosLoginPath(target.bmcMac);
    const login = await vault.read(path);
    if (!login?.password) throw new SwitchFault("LoginRefused", `the vault has no NVOS credentials at ${path}`);
    return openClient(connector, hostOf(target), login, signal);
  };

  return {
    logIn,
    certificate: async (target) => connector.certificate(hostOf(target)),
    async config(target, { paths, withStartup }, signal) {
      await using client = await logIn(target, signal);
      const applied = await readTrees(client, paths, "applied");
      return { applied, startup: withStartup ? await readTrees(client, paths, "startup") : undefined };
    },
  };
}
