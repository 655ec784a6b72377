// From Redfish resources to what the rest of Signalbox knows of a tray. Pure.
import type { Tray } from "@signalbox/proto/internal";
import { type Chassis, type Inventory, PowerState } from "@signalbox/proto/site-explorer";
import { lastSegment } from "./redfish/collections.ts";
import { identifierAt, stringAt, valueAt } from "./redfish/json.ts";
import type { Found, Listing, Part } from "./redfish/parts.ts";

export interface Readings {
  vendor: string | undefined;
  switchChassis?: Part;
  /** `Chassis_0`, where a Vera Rubin tray has its serial number. It is read only if the switch chassis has none. */
  trayChassis?: Part;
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
    model: identifierAt(body, "Model"),
    partNumber: identifierAt(body, "PartNumber"),
    serialNumber: identifierAt(body, "SerialNumber"),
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

export const serialOf = (part: Part | undefined): string | undefined => identifierAt(part?.body, "SerialNumber");

/** The resources that say which tray it is, the best first. */
function identifying({ switchChassis, trayChassis, system, linkedChassis }: Readings): (Part | undefined)[] {
  // As in NICo, the maker in a switch's id is that of the chassis which has the serial number.
  if (serialOf(trayChassis)) return [trayChassis, switchChassis, system];
  // The system's serial number need not be the one that could not be read.
  return trayChassis?.problem ? [switchChassis] : [switchChassis, system, linkedChassis];
}

export const traySerial = (readings: Readings): string | undefined => identifying(readings).map(serialOf).find(Boolean);

export function trayOf(readings: Readings): Tray {
  const { vendor, switchChassis, system, linkedChassis, otherChassis, firmware } = readings;
  const sources = identifying(readings);
  const first = (property: string): string =>
    sources.map((part) => identifierAt(part?.body, property)).find(Boolean) ?? "";
  const healths = [switchChassis, system, linkedChassis].map((part) => stringAt(part?.body, "Status", "Health"));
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
