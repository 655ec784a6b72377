// Finds a switch's addresses and logins, and says what is missing (X01).
import { createBatcher } from "@signalbox/batch";
import type { Vault } from "@signalbox/bus";
import {
  ACTIONS,
  type ActionKind,
  bmcLoginPath,
  type CallResult,
  fillHostName,
  type Need,
  needsOf,
  nvosLoginPath,
  whyHeldBack,
} from "@signalbox/model";
import type { Login } from "@signalbox/proto/internal";
import { profileOf, type Settings } from "@signalbox/service/settings";
import { type EndpointRecord, findEndpoints, type Queryable } from "@signalbox/store";
import type { Endpoint, Node } from "../backends/backend.ts";
import { readFirstLogin } from "./first-password.ts";

/** A switch that a call can be sent to. */
export interface Target extends Node {
  bmcMac: string;
}

export interface LoginOverrides {
  bmc?: Login;
  nvos?: Login;
}

export interface Nodes {
  /** By switch id or BMC MAC. */
  find(name: string): Promise<EndpointRecord | undefined>;
  /**
   * Gives the gaps as text when a need is not met. Controllers use the managed logins alone. With `direct`, its logins
   * go before those, and the expected switch's after.
   */
  target(endpoint: EndpointRecord, needs: readonly Need[], direct?: LoginOverrides): Promise<Target | string>;
  /** For a call that goes through the BMC alone. With a login, the vault is not asked. */
  bmcTarget(endpoint: EndpointRecord, login: Login | undefined): Promise<Target | string>;
  /** `find` and `target` together, for a reading. That passes no gate, so a login that is held back is a gap here. */
  managed(switchId: string, needs: readonly Need[]): Promise<Target | string>;
  /** Why one of these logins must not be used now. */
  heldBack(switchId: string, needs: readonly Need[]): Promise<string | undefined>;
  /** The switches of a controller's call, or why it cannot be sent. `namesSwitch` is for a caller that is not the switch. */
  targetsFor(
    kind: ActionKind,
    switchIds: string[],
    namesSwitch: boolean,
    passwordPath?: string,
  ): Promise<Target[] | CallResult>;
}

function whole(mac: string | undefined, ip: string | null, login: Login | undefined): Endpoint | null {
  return mac && ip && login?.password ? { mac, ip, login } : null;
}

export function createNodes(db: Queryable, vault: Vault, settings: Settings): Nodes {
  const find = createBatcher<string, EndpointRecord | undefined>({
    maxSize: 250,
    concurrency: 2,
    async run(names) {
      const found = await findEndpoints(db, names);
      return names.map((name) => found.get(name));
    },
  });

  function targetOf(
    { expected, record, bmcIp, nvosIp, rackProfileId }: EndpointRecord,
    needs: readonly Need[],
    { bmc: bmcLogin, nvos: nvosLogin }: LoginOverrides,
  ): Target | string {
    const { bmcMac, nvosMacs } = expected;
    const gaps: Record<Need, string | false> = {
      "bmc-address": !bmcIp && "its BMC has no address",
      "bmc-login": !bmcLogin?.password && `the vault has no BMC credentials at ${bmcLoginPath(bmcMac)}`,
      "nvos-address":
        !nvosIp && (nvosMacs[0] ? `its primary NVOS port ${nvosMacs[0]} has no address` : "it declares no NVOS port"),
      "nvos-login":
        !nvosLogin?.password &&
        `the vault has no NVOS credentials${expected.nvosLoginPath ? "" : ", and the expected switch has none either"}`,
    };
    const missing = needs.flatMap((need) => gaps[need] || []);
    if (missing.length > 0) return missing.join(", and ");
    const rackId = record ? record.rackId : expected.rackId;
    const { host_name: template } = settings.signalbox.backend;
    const parts = { name: expected.name, rack: rackId ?? "", serial: expected.serialNumber, ip: nvosIp ?? "" };
    return {
      id: record?.id ?? bmcMac,
      bmcMac,
      rackId,
      hostName: template && nvosIp ? fillHostName(template, parts) : undefined,
      profile: profileOf(settings, rackProfileId),
      bmc: whole(bmcMac, bmcIp, bmcLogin),
      nvos: whole(nvosMacs[0], nvosIp, nvosLogin),
    };
  }

  const target: Nodes["target"] = async (endpoint, needs, direct) => {
    const { expected } = endpoint;
    const [bmc, nvos] = await Promise.all([
      direct?.bmc ?? vault.readFirst([bmcLoginPath(expected.bmcMac), direct ? expected.bmcLoginPath : null]),
      direct?.nvos ?? vault.readFirst([nvosLoginPath(expected.bmcMac), direct ? expected.nvosLoginPath : null]),
    ]);
    return targetOf(endpoint, needs, { bmc, nvos });
  };

  async function managed(switchId: string, needs: readonly Need[], passwordPath?: string): Promise<Target | string> {
    const endpoint = await find(switchId);
    if (!endpoint) return "there is no such switch, or it has no expected switch";
    if (!passwordPath) return target(endpoint, needs);
    const nvos = await readFirstLogin(vault, endpoint.expected.bmcMac, passwordPath);
    return nvos ? target(endpoint, needs, { nvos }) : `the vault has no password at ${passwordPath}`;
  }

  async function heldBack(switchId: string, needs: readonly Need[]): Promise<string | undefined> {
    const port = (await find(switchId))?.heldBack.find((one) => needs.includes(`${one}-login`));
    return port && whyHeldBack(port);
  }

  return {
    find,
    target,
    async bmcTarget(endpoint, login) {
      const { expected } = endpoint;
      const bmc = login ?? (await vault.readFirst([bmcLoginPath(expected.bmcMac), expected.bmcLoginPath]));
      return targetOf(endpoint, ["bmc-address", "bmc-login"], { bmc });
    },
    managed: async (switchId, needs) => (await heldBack(switchId, needs)) ?? managed(switchId, needs),
    heldBack,
    async targetsFor(kind, switchIds, namesSwitch, passwordPath) {
      const found = await Promise.all(switchIds.map((id) => managed(id, needsOf(kind), passwordPath)));
      const index = found.findIndex((one) => typeof one === "string");
      if (index < 0) return found as Target[];
      const id = switchIds[index] as string;
      const isFinal = !ACTIONS[kind].awaited || typeof (await managed(id, ACTIONS[kind].required)) === "string";
      const message = `${namesSwitch ? `the switch ${id}: ` : ""}${found[index]}`;
      return { outcome: isFinal ? "incomplete" : "rejected", message };
    },
  };
}
