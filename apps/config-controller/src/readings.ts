// Logging in to a switch, and reading it.
import { vaultClient } from "@signalbox/bus";
import { nvosLoginPath } from "@signalbox/model";
import {
  type Certificate,
  createConnector,
  createRefusals,
  type Host,
  type NvueClient,
  openClient,
  SwitchFault,
} from "@signalbox/nvue";
import type { Login } from "@signalbox/proto/internal";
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

/** However many resources a switch has, a login that it refuses is sent this seldom. Every write follows a reading. */
const REFUSAL_MS = 60 * 60_000;

function hostOf({ nvosIp, hostName }: ResourceSwitch): Host {
  if (!nvosIp) throw new SwitchFault("Unreachable", "the switch's primary NVOS port has no address");
  return { ip: nvosIp, name: hostName };
}

export async function createReadings({ bus, settings, onStop }: ServiceContext): Promise<Readings> {
  const vault = vaultClient(bus);
  const connector = await createConnector(settings);
  onStop(connector.close);

  const refusals = createRefusals(REFUSAL_MS);
  const lastReading = new Map<string, Promise<unknown>>();

  async function loginOf(target: ResourceSwitch): Promise<Login> {
    const path = nvosLoginPath(target.bmcMac);
    const login = await vault.read(path);
    if (!login?.password) throw new SwitchFault("LoginRefused", `the vault has no NVOS credentials at ${path}`);
    return login;
  }

  /** A switch's readings go one by one, so that the first refusal keeps the others from being sent. */
  function inTurn<Result>(bmcMac: string, read: () => Promise<Result>): Promise<Result> {
    const reading = (lastReading.get(bmcMac) ?? Promise.resolve()).then(read, read).finally(() => {
      if (lastReading.get(bmcMac) === reading) lastReading.delete(bmcMac);
    });
    lastReading.set(bmcMac, reading);
    return reading;
  }

  return {
    logIn: async (target, signal) => openClient(connector, hostOf(target), await loginOf(target), signal),
    certificate: async (target) => connector.certificate(hostOf(target)),
    async config(target, { paths, withStartup }, signal) {
      const login = await loginOf(target);
      const read: () => ReturnType<Readings["config"]> = async () => {
        await using client = openClient(connector, hostOf(target), login, signal);
        const applied = await readTrees(client, paths, "applied");
        return { applied, startup: withStartup ? await readTrees(client, paths, "startup") : undefined };
      };
      // Any work on the switch may have changed the password that NVOS has, so the login gets another try after each.
      const place = `${target.nvosIp} ${target.device?.stateVersion}`;
      const found = await inTurn(target.bmcMac, () => refusals.unlessRefused([place, login], read));
      if (found instanceof SwitchFault) throw found;
      return found;
    },
  };
}
