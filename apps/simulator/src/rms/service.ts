import type { Server } from "@grpc/grpc-js";
import { type NodeSet, RackManagerService } from "@signalbox/proto/rms";
import { RackManagerV2Service } from "@signalbox/proto/rms-v2";
import { JobKind } from "@signalbox/proto/simulator";
import { serveBackend } from "../backend.ts";
import type { Tray } from "../tray.ts";
import type { World } from "../world.ts";
import { deviceHandlers } from "./devices.ts";
import { fabricHandlers, fabricV2Handlers } from "./fabric.ts";
import { inventoryHandlers } from "./inventory.ts";
import type { Jobs } from "./jobs.ts";
import { trayOf } from "./nodes.ts";
import { securityHandlers } from "./security.ts";
import { statusHandlers } from "./status.ts";
import { updateHandlers } from "./updates.ts";

export function addRms(server: Server, world: World, jobs: Jobs): void {
  const traysOf = ({ nodes, jobId = "" }: { nodes?: NodeSet; jobId?: string }): (Tray | undefined)[] =>
    nodes?.nodes.map((info) => trayOf(world, info)) ?? jobs.get(jobId)?.trays ?? [];

  server.addService(
    RackManagerService,
    serveBackend(world, {
      service: RackManagerService,
      handlers: {
        getVersion: () => ({ version: "signalbox-simulator" }),
        ...deviceHandlers(world),
        ...inventoryHandlers(world),
        ...securityHandlers(world, jobs),
        ...updateHandlers(world, jobs),
        ...fabricHandlers(world),
        ...statusHandlers(world, jobs),
      },
      changes: {
        batchSetPowerState: JobKind.UNSPECIFIED,
        batchDisableSwitchMtls: JobKind.DISABLE_MTLS,
        configureSwitchCertificate: JobKind.CERTIFICATE,
        updateSwitchSystemPassword: JobKind.PASSWORD,
        batchResetSwitchFactoryDefault: JobKind.FACTORY_RESET,
        applyFirmwareObject: JobKind.FIRMWARE,
        applySwitchSystemImage: JobKind.IMAGE,
      },
      traysOf: (request) => traysOf(request as Parameters<typeof traysOf>[0]),
    }),
  );
  server.addService(
    RackManagerV2Service,
    serveBackend(world, {
      service: RackManagerV2Service,
      handlers: fabricV2Handlers(world, jobs),
      changes: { configureScaleUpFabricManager: JobKind.FABRIC },
      traysOf,
    }),
  );
}
