import type { Server } from "@grpc/grpc-js";
import { type RpcHandlers, rpcImplementation } from "@signalbox/proto/grpc";
import { FaultKind, JobKind, NsmStorage, SimulatorServiceService } from "@signalbox/proto/simulator";
import type { OwnAddresses } from "../bmc/own-addresses.ts";
import type { DhcpClients } from "../dhcp/clients.ts";
import { COMPONENTS } from "../firmware.ts";
import { putInService } from "../in-service.ts";
import type { Listener } from "../listener.ts";
import type { Nsm } from "../nsm/service.ts";
import { merged } from "../nvue/tree.ts";
import type { Jobs } from "../rms/jobs.ts";
import type { World } from "../world.ts";
import { changeHealth } from "./health.ts";
import {
  checkedApi,
  checkedFault,
  checkedIp,
  checkedPatch,
  checkedSpec,
  findTray,
  knownName,
  RPCS,
} from "./validation.ts";

export interface Controlled {
  world: World;
  jobs: Jobs;
  nsm: Nsm;
  dhcp: DhcpClients;
  own: OwnAddresses | undefined;
  /** The listener that each fault of this kind closes. */
  ports: Partial<Record<FaultKind, Listener>>;
}

function handlers({ world, jobs, nsm, dhcp, own, ports }: Controlled): RpcHandlers<SimulatorServiceService> {
  const { clock, faults, settings } = world;

  /** Faults that happen once, and leave nothing to clear. */
  const events: Partial<Record<FaultKind, (bmcMac: string) => void>> = {
    [FaultKind.RMS_RESTART]: () => jobs.restart(),
    [FaultKind.NSM_RESTART]() {
      if (settings.nsmStorage === NsmStorage.PERSISTENT) return;
      nsm.registry.forget();
      nsm.updates.forget();
    },
    [FaultKind.BMC_PASSWORD_CHANGE_REQUIRED](bmcMac) {
      for (const tray of bmcMac ? [findTray(world, bmcMac)] : world.byBmcMac.values()) {
        tray.bmc.passwordChangeRequired = true;
      }
    },
  };

  return {
    async addSwitches({ switches }) {
      const before = world.byBmcMac.size;
      for (const spec of switches.map(checkedSpec)) world.add(spec);
      const added = world.byBmcMac.size - before;
      await own?.follow();
      return { added };
    },

    async changeSwitch({ bmcMac, bmcPassword, nvosPassword, serial, powerOn, versions, bmcIp, nvosIp, ...nvos }) {
      const tray = findTray(world, bmcMac);
      if (nvos.factoryFresh) tray.wipeNvos();
      if (nvos.configJson !== undefined) tray.nvos.applied = merged(tray.nvos.applied, checkedPatch(nvos.configJson));
      if (nvos.certificateLifeSeconds) tray.nvos.certificateLifeMs = nvos.certificateLifeSeconds * 1000;
      if (bmcIp !== undefined) world.place(tray, "bmc", checkedIp(bmcIp, "bmc_ip"));
      if (nvosIp !== undefined) world.place(tray, "nvos", checkedIp(nvosIp, "nvos_ip"));
      if (bmcPassword !== undefined) tray.bmc.changePassword(bmcPassword);
      if (nvosPassword !== undefined) tray.setNvosPassword(nvosPassword);
      if (nvos.inService) putInService(tray, nvos.inService, settings);
      tray.spec.serial = serial ?? tray.spec.serial;
      tray.spec.rackId = nvos.rackId ?? tray.spec.rackId;
      tray.spec.slot = nvos.slot ?? tray.spec.slot;
      tray.spec.tray = nvos.tray ?? tray.spec.tray;
      tray.nvosSerial = nvos.nvosSerial ?? tray.nvosSerial;
      tray.powerOn = powerOn ?? tray.powerOn;
      for (const component of COMPONENTS) tray.versions[component] = versions?.[component] || tray.versions[component];
      await own?.follow();
      return {};
    },

    changeHealth(request) {
      changeHealth(findTray(world, request.bmcMac).health, request);
      return {};
    },

    getSwitch: ({ bmcMac }) => ({ switch: findTray(world, bmcMac).state(clock.now) }),

    listSwitches: () => ({ switches: Array.from(world.byBmcMac.values(), (tray) => tray.state(clock.now)) }),

    configure(request) {
      const unimplemented = request.unimplemented?.names.map((name) => knownName(name, RPCS, "unimplemented"));
      if (request.dhcpApi) dhcp.connect(checkedApi(request.dhcpApi));
      else if (request.dhcpApi === "") dhcp.disconnect();
      if (unimplemented) settings.unimplemented = new Set(unimplemented);
      for (const { kind, milliseconds } of request.jobDurations) {
        if (kind === JobKind.UNSPECIFIED) settings.durations.clear();
        settings.durations.set(kind, milliseconds);
      }
      settings.maxJobRecords = request.maxJobRecords ?? settings.maxJobRecords;
      settings.jobExpiryMs = request.jobExpiryMs ?? settings.jobExpiryMs;
      if (request.certificateLifeSeconds) settings.certificateLifeMs = request.certificateLifeSeconds * 1000;
      settings.switchNames = request.switchNames ?? settings.switchNames;
      settings.olderRms = request.olderRms ?? settings.olderRms;
      settings.secureMode = request.secureMode ?? settings.secureMode;
      settings.imageResetsPassword = request.imageResetsPassword ?? settings.imageResetsPassword;
      if (request.nsmStorage !== NsmStorage.UNSPECIFIED) settings.nsmStorage = request.nsmStorage;
      return {};
    },

    advanceClock({ milliseconds }) {
      clock.advance(milliseconds);
      return {};
    },

    async injectFault(request) {
      const fault = checkedFault(world, request);
      const event = events[fault.kind];
      if (event) event(fault.bmcMac);
      else faults.add(fault);
      await ports[fault.kind]?.close();
      return {};
    },

    async clearFaults({ kind, bmcMac, jobKind }) {
      const mac = bmcMac && findTray(world, bmcMac).spec.bmcMac;
      const cleared = faults.clear(
        (fault) =>
          (kind === FaultKind.UNSPECIFIED || fault.kind === kind) &&
          (jobKind === JobKind.UNSPECIFIED || fault.jobKind === jobKind) &&
          (!mac || fault.bmcMac === mac),
      );
      for (const fault of cleared) await ports[fault.kind]?.open();
      return { cleared: cleared.length };
    },

    listFaults: () => ({ faults: faults.list().map((fault) => ({ fault, hits: fault.hits })) }),

    getStats: () => ({
      calls: world.calls,
      changingCalls: world.changingCalls,
      switches: world.byBmcMac.size,
      rmsJobRecords: jobs.size,
      unknownHostRequests: world.unknownHostRequests,
      fullTableRefusals: world.fullTableRefusals,
    }),
  };
}

export function addControl(server: Server, controlled: Controlled): void {
  const upToDate = Object.entries(handlers(controlled)).map(([name, handler]) => [
    name,
    (...args: unknown[]): unknown => {
      controlled.world.clock.catchUp();
      return Reflect.apply(handler, undefined, args);
    },
  ]);
  server.addService(SimulatorServiceService, rpcImplementation(SimulatorServiceService, Object.fromEntries(upToDate)));
}
