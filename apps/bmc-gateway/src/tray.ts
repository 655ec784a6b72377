// From Redfish resources to what the rest of Signalbox knows of a tray. Pure.
import type { Tray } from "@signalbox/proto/internal";
import { type Chassis, type Inventory, PowerState } from "@signalbox/proto/site-explorer";
import { lastSegment } from "./redfish/collections.ts";
import { stringAt, valueAt } from "./redfish/json.ts";
import type { Found, Listing, Part } from "./redfish/parts.ts";

export interface Readings {
  vendor: string | undefined;
  switchChassis?: Part;
  system?: Part;
  /**
   * The chassis that the system links to. On a tray that is the BMC's board, so it is read only if there is no switch
   * chassis.
   */
  linkedChassis?: Part;
  otherChassis?: Listing;
  firmware?: Listing;
}

const WORST_FIRST = ["Critical", "Warning", "OK"];

export const worstHealth = (healths: unknown[]): string => WORST_FIRST.find((one) => healths.includes(one)) ?? "";

export const idOf = ({ link, body }: Found): string => valueAt(body, "Id") ?? valueAt(lastSegment(link)) ?? "";

function chassisOf(found: Found): Chassis {
  const { body } = found;
  return {
    id: idOf(found),
    manufacturer: valueAt(body, "Manufacturer"),
    model: valueAt(body, "Model"),
    partNumber: valueAt(body, "PartNumber"),
    serialNumber: valueAt(body, "SerialNumber"),
  };
}

function inventoryOf(found: Found): Inventory {
  const { body } = found;
  return {
    id: idOf(found),
    description: valueAt(body, "Description"),
    version: valueAt(body, "Version"),
    releaseDate: valueAt(body, "ReleaseDate"),
  };
}

export function trayOf({ vendor, switchChassis, system, linkedChassis, otherChassis, firmware }: Readings): Tray {
  const sources = [switchChassis, system, linkedChassis].map((found) => found?.body);
  const first = (property: string): string => sources.map((body) => valueAt(body, property)).find(Boolean) ?? "";
  const healths = sources.map((body) => stringAt(body, "Status", "Health"));
  const reported = stringAt(system?.body, "PowerState");
  const powerState = Object.values(PowerState).find((state) => state === reported) ?? PowerState.Unknown;
  const own = switchChassis ?? linkedChassis;
  const inventories = firmware?.members.map(inventoryOf);
  const parts = [own, system, ...[otherChassis, firmware].flatMap((listing) => [listing, ...(listing?.members ?? [])])];
  const problems = parts.flatMap((part) => part?.problem?.message ?? []);
  return {
    isSwitch: switchChassis !== undefined,
    serialNumber: first("SerialNumber"),
    manufacturer: first("Manufacturer"),
    model: first("Model"),
    partNumber: first("PartNumber"),
    powerState: powerState.toLowerCase(),
    health: worstHealth(healths),
    report: {
      endpointType: "Bmc",
      vendor,
      lastExplorationError:
        problems.length > 1 ? `${problems[0]}; and ${problems.length - 1} more parts failed` : problems[0],
      systems: system ? [{ ...chassisOf(system), powerState }] : [],
      chassis: [...(own ? [own] : []), ...(otherChassis?.members ?? [])].map(chassisOf),
      service: inventories ? [{ id: "FirmwareInventory", inventories }] : [],
      firmwareVersions: Object.fromEntries(
        inventories?.flatMap(({ id, version }) => (version ? [[id, version]] : [])) ?? [],
      ),
    },
  };
}
