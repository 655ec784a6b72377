// Reads a tray. The first probe takes five requests, and later ones go straight to the two resources that matter.
import type { Tray } from "@signalbox/proto/internal";
import type { RedfishClient } from "./redfish/client.ts";
import { memberLinks, readMembers } from "./redfish/collections.ts";
import { type Found, findSwitchChassis, findSystem, listed } from "./redfish/discovery.ts";
import { linkAt, linksAt, valueAt } from "./redfish/json.ts";
import { type Readings, trayOf } from "./tray.ts";

/** The cache holds twice as many BMCs as the largest site has. */
const MAX_LAYOUTS = 100_000;

interface Layout {
  vendor: string | undefined;
  chassis: string;
  system: string;
}

async function readAll(client: RedfishClient, links: string[]): Promise<Found[]> {
  return Array.from(await readMembers(client, links), ([link, body]) => ({ link, body }));
}

async function discover(client: RedfishClient): Promise<Readings> {
  const vendor = valueAt(await client.root(), "Vendor");
  const switchChassis = await findSwitchChassis(client);
  const system = await findSystem(client, async () => switchChassis);
  if (switchChassis) return { vendor, switchChassis, system };
  const [linkedChassis] = await readAll(client, linksAt(system?.body, "Links", "Chassis").slice(0, 1));
  return { vendor, system, linkedChassis };
}

/** Returns undefined when a resource has moved. */
async function reread(client: RedfishClient, layout: Layout): Promise<Readings | undefined> {
  const [switchChassis] = await readAll(client, [layout.chassis]);
  const [system] = switchChassis ? await readAll(client, [layout.system]) : [];
  return system && { vendor: layout.vendor, switchChassis, system };
}

async function readInventory(client: RedfishClient, readings: Readings): Promise<Readings> {
  const own = (readings.switchChassis ?? readings.linkedChassis)?.link;
  const others = (await listed(client, "Chassis")).filter((link) => link !== own);
  const otherChassis = await readAll(client, others);
  const updateService = await client.find(linkAt(await client.root(), "UpdateService"));
  const firmware = await readAll(client, await memberLinks(client, linkAt(updateService, "FirmwareInventory")));
  return { ...readings, otherChassis, firmware };
}

export type Inspect = (client: RedfishClient, mac: string, withInventory: boolean) => Promise<Tray>;

export function createInspector(): Inspect {
  const layouts = new Map<string, Layout>();

  return async (client, mac, withInventory) => {
    const known = layouts.get(mac);
    // The layout is stored again only after a probe that works, so that a failed one is followed by a fresh discovery.
    layouts.delete(mac);
    const readings = (known && (await reread(client, known))) ?? (await discover(client));
    const { vendor, switchChassis, system } = readings;
    if (layouts.size >= MAX_LAYOUTS) layouts.clear();
    if (switchChassis && system) layouts.set(mac, { vendor, chassis: switchChassis.link, system: system.link });
    return trayOf(withInventory ? await readInventory(client, readings) : readings);
  };
}
