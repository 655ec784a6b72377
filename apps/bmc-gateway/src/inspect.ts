// Reads a tray. The first probe takes five requests, and later ones go straight to the two resources that matter.
import type { InspectBmcRequest, Tray } from "@signalbox/proto/internal";
import { BmcError } from "./failure.ts";
import { readHealth } from "./health.ts";
import type { RedfishClient } from "./redfish/client.ts";
import { memberLinks } from "./redfish/collections.ts";
import { findSwitchChassis, findSystem, listed } from "./redfish/discovery.ts";
import { linkAt, linksAt, valueAt } from "./redfish/json.ts";
import { attempt, type Listing, readListing, readPart, readParts, whole } from "./redfish/parts.ts";
import { type Readings, trayOf } from "./tray.ts";

/** The cache holds twice as many BMCs as the largest site has. */
const MAX_LAYOUTS = 100_000;

interface Layout {
  vendor: string | undefined;
  chassis: string;
  system: string;
}

export type Scope = Pick<InspectBmcRequest, "withInventory" | "health">;

async function discover(client: RedfishClient): Promise<Readings> {
  const vendor = valueAt(await client.root(), "Vendor");
  const switchChassis = await findSwitchChassis(client);
  const found = await attempt(client, () => findSystem(client, async () => switchChassis));
  const system = found instanceof BmcError ? { link: "", body: {}, problem: found } : found;
  if (switchChassis) return { vendor, switchChassis, system };
  const [linked] = await readParts(client, linksAt(system?.body, "Links", "Chassis").slice(0, 1));
  return { vendor, system, linkedChassis: linked?.isMissing ? undefined : linked };
}

/** Returns undefined when a resource has moved. */
async function reread(client: RedfishClient, layout: Layout): Promise<Readings | undefined> {
  const switchChassis = await readPart(client, layout.chassis);
  if (switchChassis.isMissing) return undefined;
  const system = await readPart(client, layout.system);
  return system.isMissing ? undefined : { vendor: layout.vendor, switchChassis, system };
}

/** Monitoring goes on without the chassis or the system, as long as the other says which tray it is. */
function checkEnough({ switchChassis, system, linkedChassis }: Readings, { health }: Scope): void {
  const isIdentified = [switchChassis, system].some((part) => valueAt(part?.body, "SerialNumber"));
  if (!health || !isIdentified) [switchChassis, system, linkedChassis].forEach(whole);
}

function readOtherChassis(client: RedfishClient, { switchChassis, linkedChassis }: Readings): Promise<Listing> {
  const own = (switchChassis ?? linkedChassis)?.link;
  return readListing(client, async () => (await listed(client, "Chassis")).filter((link) => link !== own));
}

function readFirmware(client: RedfishClient): Promise<Listing> {
  return readListing(client, async () => {
    const updateService = await client.find(linkAt(await client.root(), "UpdateService"));
    return memberLinks(client, linkAt(updateService, "FirmwareInventory"));
  });
}

export type Inspect = (client: RedfishClient, mac: string, scope: Scope) => Promise<Tray>;

export function createInspector(): Inspect {
  const layouts = new Map<string, Layout>();

  return async (client, mac, scope) => {
    const known = layouts.get(mac);
    // The layout is stored again only after a probe that works, so that a failed one is followed by a fresh discovery.
    layouts.delete(mac);
    const reused = known && (await reread(client, known));
    const readings = reused ?? (await discover(client));
    checkEnough(readings, scope);
    const { vendor, switchChassis, system } = readings;
    if (layouts.size >= MAX_LAYOUTS) layouts.clear();
    if (known && reused) layouts.set(mac, known);
    else if (switchChassis && system && !system.problem)
      layouts.set(mac, { vendor, chassis: switchChassis.link, system: system.link });

    const { withInventory, health } = scope;
    const otherChassis = withInventory || health?.withSensors ? await readOtherChassis(client, readings) : undefined;
    const healthReadings = health && switchChassis && (await readHealth(client, { ...readings, otherChassis }, health));
    const inventory = withInventory && { otherChassis, firmware: await readFirmware(client) };
    return { ...trayOf({ ...readings, ...inventory }), healthReadings };
  };
}
