// The connection test of NICo's CLI, and the lookups outside the switch lifecycle that it makes along the way.
import { BuildInfo, type ForgeService, InterfaceType } from "@signalbox/proto/forge";
import type { RpcHandlers } from "@signalbox/proto/grpc";
import { formatAddress } from "@signalbox/service/settings";
import { findInterfaces } from "@signalbox/store";
import manifest from "../../../../../package.json" with { type: "json" };
import type { ApiContext } from "../context.ts";
import { readAddress, readUuid } from "../fields.ts";
import { listenAddress } from "../server.ts";

export function siteHandlers({ settings, db }: ApiContext): Partial<RpcHandlers<typeof ForgeService>> {
  const runtimeConfig = {
    listen: formatAddress(listenAddress(settings)),
    maxFindByIds: settings.max_find_by_ids,
    sitename: settings.sitename,
  };
  return {
    version: ({ displayConfig }) =>
      BuildInfo.create({
        buildVersion: `signalbox ${manifest.version}`,
        runtimeConfig: displayConfig ? runtimeConfig : undefined,
      }),

    async findInterfaces({ id, ip }) {
      const records = await findInterfaces(db, {
        id: id && readUuid("id", id.value),
        address: readAddress("ip", ip) ?? undefined,
      });
      return {
        interfaces: records.map((record) => ({
          id: { value: record.id },
          hostname: "",
          primaryInterface: record.isPrimary,
          macAddress: record.mac,
          address: [record.address],
          switchId: record.switchId ? { id: record.switchId } : undefined,
          interfaceType: record.kind === "bmc" ? InterfaceType.BMC : InterfaceType.DATA,
        })),
      };
    },

    // A site here has neither hosts nor power shelves.
    findMachineIds: () => ({ machineIds: [] }),
    findMachineIdsByBmcIps: () => ({ pairs: [] }),
    findPowerShelfIds: () => ({ ids: [] }),
  };
}
