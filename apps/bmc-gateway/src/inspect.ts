// Reads a tray. The first probe takes five requests, and later ones go straight to the two resources that matter.
import type { InspectBmcRequest, Tray } from "@signalbox/proto/internal";
import { BmcError } from "./failure.ts";
import { readHealth } from "./health.ts";
import type { RedfishClient } from "./redfish/client.ts";
import { memberLinks } from "./redfish/collections.ts";
import { findSwitchChassis, findSystem, findTrayChassis, listed } from "./redfish/discovery.ts";
import { linkAt, linksAt, valueAt } from "./redfish/json.ts";
import { attempt, type Listing, type Part, readListing, readPart, readParts, whole } from "./redfish/parts.ts";
import { type Readings, serialOf, trayOf, traySerial } from "./tray.ts";

/** The cache holds twice as many BMCs as the largest site has. */
const MAX_LAYOUTS = 100_000;

interface Layout {
  vendor: string | undefined;
  chassis: string;
  system: string;
  trayChassis?: string;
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

/** A switch that was recorded with its system's serial number keeps it, whatever `Chassis_0` says. */
async function readTrayChassis(
  client: RedfishClient,
  { switchChassis, system }: Readings,
  link: string | undefined,
  recorded: string | undefined,
): Promise<Part | undefined> {
  if (!switchChassis || serialOf(switchChassis) || (recorded && serialOf(system) === recorded)) return undefined;
  if (switchChassis.problem && !link) return undefined;
  return link ? readPart(client, link) : findTrayChassis(client);
}

/** Monitoring goes on without the chassis or the system, as long as the other says which tray it is. */
function checkEnough(readings: Readings, { health }: Scope): void {
  const { switchChassis, trayChassis, system, linkedChassis } = readings;
  const isIdentified = switchChassis && traySerial(readings);
  if (!health || !isIdentified) [switchChassis, trayChassis, system, linkedChassis].forEach(whole);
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

/** `recorded` is the serial number that the switch has on record, if it exists. */
export type Inspect = (client: RedfishClient, mac: string, scope: Scope, recorded?: string) => Promise<Tray>;

export function createInspector(): Inspect {
  const layouts = new Map<string, Layout>();

  return async (client, mac, scope, recorded) => {
    const known = layouts.get(mac);
    // The layout is stored again only after a probe that works, so that a failed one is followed by a fresh discovery.
    layouts.delete(mac);
    const reused = known && (await reread(client, known));
    const basics = reused ?? (await discover(client));
    const trayChassis = await readTrayChassis(client, basics, reused && known?.trayChassis, recorded);
    const readings = { ...basics, trayChassis };
    checkEnough(readings, scope);
    const { vendor, switchChassis, system } = readings;
    if (layouts.size >= MAX_LAYOUTS) layouts.clear();
    if (switchChassis && system && (reused || !system.problem))
      layouts.set(mac, { vendor, chassis: switchChassis.link, system: system.link, trayChassis: trayChassis?.link });

    const { withInventory, health } = scope;
    const otherChassis = withInventory || health?.withSensors ? await readOtherChassis(client, readings) : undefined;
    const healthReadings = health && switchChassis && (await readHealth(client, { ...readings, otherChassis }, health));
    const inventory = withInventory && { otherChassis, firmware: await readFirmware(client) };
    return { ...trayOf({ ...readings, ...inventory }), healthReadings };
  };
}
