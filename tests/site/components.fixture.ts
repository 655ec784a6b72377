// NICo's component methods, with each request's unused fields left out.
import type { Client } from "@signalbox/client";
import type { SystemPowerControl } from "@signalbox/proto/common";
import {
  ComponentConfigureSwitchCertificateRequest,
  ComponentPowerControlRequest,
  type NvSwitchComponent,
  UpdateComponentFirmwareRequest,
} from "@signalbox/proto/forge";

type Which = { id: string };
type Target = ComponentPowerControlRequest["target"];

const idList = (switches: Which[]) => ({ ids: switches.map(({ id }) => ({ id })) });

export const byId = (...switches: Which[]): Target => ({ $case: "switchIds", value: idList(switches) });
export const byMac = (...macAddresses: string[]): Target => ({ $case: "switchBmcMacs", value: { macAddresses } });

export function componentCalls({ forge }: Client) {
  return {
    power: async (target: Target, action: SystemPowerControl, rest = {}) =>
      (await forge.componentPowerControl(ComponentPowerControlRequest.create({ target, action, ...rest }))).results,
    async certificate(switches: Which[], rest = {}) {
      const request = ComponentConfigureSwitchCertificateRequest.create({ switchIds: idList(switches), ...rest });
      return (await forge.componentConfigureSwitchCertificate(request)).results;
    },
    /** Always direct. Text is a BMC MAC. */
    async update(
      which: Which[] | string,
      targetVersion: string,
      { components = [] as NvSwitchComponent[], ...rest } = {},
    ) {
      const named = typeof which === "string" ? { bmcMacs: { macAddresses: [which] } } : { switchIds: idList(which) };
      const target = { $case: "switches" as const, value: { ...named, components } };
      const request = UpdateComponentFirmwareRequest.create({
        target,
        targetVersion,
        bypassStateController: true,
        ...rest,
      });
      return (await forge.updateComponentFirmware(request)).results;
    },
    status: async (one: Which) => (await forge.getComponentFirmwareStatus({ target: byId(one) })).statuses[0],
    inventory: async (target: Target) => (await forge.getComponentInventory({ target })).entries,
  };
}
