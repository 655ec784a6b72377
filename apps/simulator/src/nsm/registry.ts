// The switches that NSM has been told about. Registering contacts nothing, so a wrong login shows only later.
import { randomUUID } from "node:crypto";
import { isIP } from "node:net";
import {
  type RegisterNVSwitchRequest,
  RegisterNVSwitchResponse,
  StatusCode,
  type Subsystem,
  type Vendor,
} from "@signalbox/proto/nsm";
import { NsmStorage } from "@signalbox/proto/simulator";
import type { Tray } from "../tray.ts";
import { canonicalMac, type World } from "../world.ts";

export interface Registration {
  uuid: string;
  vendor: Vendor;
  rackId: string;
  bmc: Subsystem;
  nvos: Subsystem;
}

export const isUuid = (text: string): boolean => /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i.test(text);

/** NSM's persistent store refuses two switches that share any of these. */
const uniqueKeys = ({ bmc, nvos }: Registration): string[] => [
  `BMC IP ${bmc.ipAddress}`,
  `NVOS MAC ${nvos.macAddress}`,
  `NVOS IP ${nvos.ipAddress}`,
];

const refused = (status: StatusCode, error: string): RegisterNVSwitchResponse =>
  RegisterNVSwitchResponse.create({ status, error });

export class Registry {
  readonly #world: World;
  readonly #byUuid = new Map<string, Registration>();
  readonly #byBmcMac = new Map<string, Registration>();
  readonly #owners = new Map<string, string>();

  constructor(world: World) {
    this.#world = world;
  }

  get(uuid: string): Registration | undefined {
    return this.#byUuid.get(uuid);
  }

  all(): Registration[] {
    return [...this.#byUuid.values()];
  }

  trayOf(uuid: string): Tray | undefined {
    return this.#world.byBmcIp.get(this.get(uuid)?.bmc.ipAddress ?? "");
  }

  register(request: RegisterNVSwitchRequest): RegisterNVSwitchResponse {
    const persistent = this.#world.settings.nsmStorage === NsmStorage.PERSISTENT;
    const earlier = this.#byBmcMac.get(canonicalMac(request.bmc?.macAddress ?? "") ?? "");
    const read = (name: "bmc" | "nvos", defaultPort: number): Subsystem | string => {
      const given = request[name];
      const macAddress = canonicalMac(given?.macAddress ?? "");
      if (!given || !macAddress) return `invalid ${name} MAC address`;
      if (!isIP(given.ipAddress)) return `invalid ${name} IP address`;
      const sent = given.credentials?.username && given.credentials.password ? given.credentials : undefined;
      if (!sent && !persistent) return `${name} credentials are required`;
      return {
        ...given,
        macAddress,
        port: given.port || defaultPort,
        credentials: sent ?? earlier?.[name].credentials,
      };
    };
    const bmc = read("bmc", 443);
    if (typeof bmc === "string") return refused(StatusCode.INVALID_ARGUMENT, bmc);
    const nvos = read("nvos", 22);
    if (typeof nvos === "string") return refused(StatusCode.INVALID_ARGUMENT, nvos);

    const uuid = earlier?.uuid ?? randomUUID();
    const registration = { uuid, vendor: request.vendor, rackId: request.rackId, bmc, nvos };
    const taken = persistent && uniqueKeys(registration).find((key) => (this.#owners.get(key) ?? uuid) !== uuid);
    if (taken) return refused(StatusCode.INTERNAL_ERROR, `failed to register: ${taken} belongs to another switch`);

    for (const key of earlier ? uniqueKeys(earlier) : []) this.#owners.delete(key);
    for (const key of uniqueKeys(registration)) this.#owners.set(key, uuid);
    this.#byUuid.set(uuid, registration);
    this.#byBmcMac.set(bmc.macAddress, registration);
    return { uuid, isNew: !earlier, created: new Date(this.#world.clock.now), status: StatusCode.SUCCESS, error: "" };
  }

  forget(): void {
    for (const table of [this.#byUuid, this.#byBmcMac, this.#owners]) table.clear();
  }
}
