import { isIP } from "node:net";
import { type Server, status } from "@grpc/grpc-js";
import { RpcError } from "@signalbox/proto/grpc";
import {
  type FirmwareTarget,
  type NVSwitchComponent,
  NVSwitchManagerService,
  NVSwitchResponse,
  NVSwitchTray,
  PowerAction,
  QueueUpdateResult,
  type RegisterNVSwitchRequest,
  StatusCode,
} from "@signalbox/proto/nsm";
import { FaultKind, JobKind } from "@signalbox/proto/simulator";
import { type Handlers, invalid, serveBackend } from "../backend.ts";
import { BUNDLES, COMPONENTS, type Component } from "../firmware.ts";
import type { Login } from "../login.ts";
import type { ResetType, Tray } from "../tray.ts";
import { attempt, type World } from "../world.ts";
import { isUuid, type Registry } from "./registry.ts";
import { strategyOf, type Updates, WIRE_COMPONENT } from "./updates.ts";

export interface Nsm {
  registry: Registry;
  updates: Updates;
}

type Result = { status: StatusCode; error?: string };

const RESET_TYPE: Partial<Record<PowerAction, ResetType>> = {
  [PowerAction.ON]: "On",
  [PowerAction.FORCE_ON]: "ForceOn",
  [PowerAction.FORCE_OFF]: "ForceOff",
  [PowerAction.GRACEFUL_SHUTDOWN]: "GracefulShutdown",
  [PowerAction.GRACEFUL_RESTART]: "GracefulRestart",
  [PowerAction.FORCE_RESTART]: "ForceRestart",
  [PowerAction.POWER_CYCLE]: "PowerCycle",
};

const badArgument = (error: string): Result => ({ status: StatusCode.INVALID_ARGUMENT, error });
const internalError = (error: string): Result => ({ status: StatusCode.INTERNAL_ERROR, error });

function readComponent(value: NVSwitchComponent): Component {
  const component = COMPONENTS.find((name) => WIRE_COMPONENT[name] === value);
  if (!component) throw invalid("unknown component");
  return component;
}

function requireUuid(text: string, what: string): string {
  if (!isUuid(text)) throw invalid(`invalid ${what}: ${text}`);
  return text;
}

const asRegistration = (target: FirmwareTarget): RegisterNVSwitchRequest => ({
  vendor: target.vendor,
  rackId: "",
  bmc: { macAddress: target.bmcMac, ipAddress: target.bmcIp, credentials: target.bmcCredentials, port: target.bmcPort },
  nvos: {
    macAddress: target.nvosMac,
    ipAddress: target.nvosIp,
    credentials: target.nvosCredentials,
    port: target.nvosPort,
  },
});

function handlers(world: World, { registry, updates }: Nsm): Handlers<NVSwitchManagerService> {
  function firmwareManager(): Updates {
    if (world.faults.strike(FaultKind.NSM_NO_FIRMWARE_MANAGER)) {
      throw new RpcError(status.UNAVAILABLE, "firmware manager not initialized");
    }
    return updates;
  }

  function power(type: ResetType, ip: string, login: Login): Result {
    const error = attempt(() => world.openBmc(ip, login).power(type, world.clock.now));
    return error ? internalError(`${type} failed: ${error.message}`) : { status: StatusCode.SUCCESS };
  }

  function powerRegistered(type: ResetType, uuid: string): Result {
    if (!isUuid(uuid)) return badArgument(`invalid switch UUID: ${uuid}`);
    const bmc = registry.get(uuid)?.bmc;
    return bmc?.credentials ? power(type, bmc.ipAddress, bmc.credentials) : internalError(`switch not found: ${uuid}`);
  }

  return {
    registerNvSwitches: ({ registrationRequests }) => ({
      responses: registrationRequests.map((request) => registry.register(request)),
    }),

    getNvSwitches({ uuids }) {
      const found = uuids.length === 0 ? registry.all() : uuids.flatMap((uuid) => registry.get(uuid) ?? []);
      return { nvswitches: found.map((registration) => NVSwitchTray.create(registration)) };
    },

    powerControl({ action, uuids, targets }) {
      const type = RESET_TYPE[action];
      if (!type) return { responses: [NVSwitchResponse.create(badArgument("unknown power action"))] };
      const registered = uuids.map((uuid) => ({ uuid, ...powerRegistered(type, uuid) }));
      const direct = targets.map(({ bmcIp, bmcCredentials: login }) => ({
        bmcIp,
        ...(isIP(bmcIp) && login?.username && login.password
          ? power(type, bmcIp, login)
          : badArgument("a target needs a BMC IP address and credentials")),
      }));
      return { responses: [...registered, ...direct].map((result) => NVSwitchResponse.create(result)) };
    },

    listBundles() {
      firmwareManager();
      const bundles = Array.from(BUNDLES, ([version, versions]) => ({
        version,
        description: `Simulated bundle ${version}`,
        components: COMPONENTS.map((name) => ({
          name,
          version: versions[name],
          strategy: strategyOf(version, name).toLowerCase(),
        })),
      }));
      return { bundles };
    },

    queueUpdate({ switchUuid, bundleVersion, components }) {
      const queued = firmwareManager().queue(switchUuid, bundleVersion, components.map(readComponent));
      if (typeof queued === "string") throw invalid(queued);
      return { updates: queued };
    },

    queueUpdates({ switchUuids, targets, bundleVersion, components }) {
      const manager = firmwareManager();
      if (switchUuids.length > 0 === targets.length > 0) throw invalid("give exactly one of switch_uuids and targets");
      const asked = components.map(readComponent);
      const queue = (switchUuid: string, bmcIp?: string): QueueUpdateResult => {
        const queued = manager.queue(switchUuid, bundleVersion, asked);
        const result = typeof queued === "string" ? internalError(queued) : { updates: queued };
        return QueueUpdateResult.create({ switchUuid, bmcIp, ...result });
      };
      const queueTarget = (target: FirmwareTarget): QueueUpdateResult => {
        const { uuid, status, error } = registry.register(asRegistration(target));
        return uuid ? queue(uuid, target.bmcIp) : QueueUpdateResult.create({ bmcIp: target.bmcIp, status, error });
      };
      return { results: [...switchUuids.map((uuid) => queue(uuid)), ...targets.map(queueTarget)] };
    },

    getUpdate({ updateId }) {
      const update = firmwareManager().get(requireUuid(updateId, "update ID"));
      if (!update) throw new RpcError(status.NOT_FOUND, `update not found: ${updateId}`);
      return { update };
    },

    getUpdatesForSwitch: ({ switchUuid }) => ({
      updates: firmwareManager().forSwitch(requireUuid(switchUuid, "switch UUID")),
    }),

    getAllUpdates: () => ({ updates: firmwareManager().all() }),

    cancelUpdate({ updateId }) {
      const success = firmwareManager().cancel(requireUuid(updateId, "update ID"));
      return { success, message: success ? "update cancelled" : "the update is finished or unknown" };
    },
  };
}

/** Every way in which a request can name switches. */
interface Naming {
  uuids?: string[];
  switchUuids?: string[];
  switchUuid?: string;
  updateId?: string;
  targets?: { bmcIp: string }[];
  registrationRequests?: RegisterNVSwitchRequest[];
}

export function addNsm(server: Server, world: World, nsm: Nsm): void {
  function traysOf(request: Naming): (Tray | undefined)[] {
    const { uuids = [], switchUuids = [], switchUuid = "", updateId = "" } = request;
    const { targets = [], registrationRequests = [] } = request;
    const ids = [...uuids, ...switchUuids, switchUuid, nsm.updates.switchOf(updateId)];
    const ips = [...targets.map(({ bmcIp }) => bmcIp), ...registrationRequests.map(({ bmc }) => bmc?.ipAddress ?? "")];
    return [...ids.map((uuid) => nsm.registry.trayOf(uuid)), ...ips.map((ip) => world.byBmcIp.get(ip))];
  }

  server.addService(
    NVSwitchManagerService,
    serveBackend(world, {
      service: NVSwitchManagerService,
      handlers: handlers(world, nsm),
      changes: { powerControl: JobKind.UNSPECIFIED, queueUpdate: JobKind.NSM_UPDATE, queueUpdates: JobKind.NSM_UPDATE },
      traysOf,
    }),
  );
}
