// The connection test of NICo's CLI, and the lookups outside the switch lifecycle that it makes along the way.
import { BuildInfo, type ForgeService, InterfaceType, type RuntimeConfig } from "@signalbox/proto/forge";
import type { RpcCall, RpcHandlers } from "@signalbox/proto/grpc";
import { formatAddress } from "@signalbox/service/settings";
import manifest from "../../../../package.json" with { type: "json" };
import type { ApiContext } from "../context.ts";
import { readAddress, readUuid } from "../fields.ts";
import { listenAddress } from "../server.ts";
import { findInterfaces } from "../storage/interfaces.ts";

export function siteHandlers({ settings, db }: ApiContext): Partial<RpcHandlers<typeof ForgeService>> {
  const listen = listenAddress(settings);
  const runtimeConfig = (call: RpcCall): RuntimeConfig => ({
    // On a free port, as behind the proxy of `up`, the address that counts is the one that the caller used.
    listen: listen.port === 0 ? call.getHost() : formatAddress(listen),
    maxFindByIds: settings.max_find_by_ids,
    sitename: settings.sitename,
  });
  return {
    version: ({ displayConfig }, call) =>
      BuildInfo.create({
        buildVersion: `signalbox ${manifest.version}`,
        runtimeConfig: displayConfig ? runtimeConfig(call) : undefined,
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
    findMachinesByIds: () => ({}),
    findPowerShelves: () => ({}),
    findPowerShelfIds: () => ({ ids: [] }),
  };
}
