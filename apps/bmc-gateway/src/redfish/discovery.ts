// Which of a BMC's resources are meant, found by following links from its root. Nothing is chosen for being first.
import type { RedfishClient } from "./client.ts";
import { lastSegment, memberLinks } from "./collections.ts";
import { linkAt, linksAt, stringAt } from "./json.ts";
import { type Found, type Part, readPart, readParts, whole } from "./parts.ts";

/** The one mark of an NVLink switch: its product name is shared with other NVIDIA BMCs. */
const isSwitchChassis = (id: string | undefined): boolean => id?.toLowerCase() === "mgx_nvswitch_0";

async function read(client: RedfishClient, link: string | undefined): Promise<Found | undefined> {
  return link === undefined ? undefined : { link, body: await client.get(link) };
}

function only(links: (string | undefined)[]): string | undefined {
  const distinct = new Set(links.filter((link) => link !== undefined));
  return distinct.size === 1 ? [...distinct][0] : undefined;
}

export async function listed(client: RedfishClient, collection: "Chassis" | "Systems" | "Managers"): Promise<string[]> {
  return memberLinks(client, linkAt(await client.root(), collection));
}

export async function findSwitchChassis(client: RedfishClient): Promise<Part | undefined> {
  const links = await listed(client, "Chassis");
  const named = links.find((link) => isSwitchChassis(lastSegment(link)));
  if (named) return readPart(client, named);
  // A link need not end in its resource's id.
  const all = await readParts(client, links);
  const found = all.find(({ body }) => isSwitchChassis(stringAt(body, "Id")));
  // One that could not be read may be the switch's.
  if (!found) for (const one of all) if (!one.isMissing) whole(one);
  return found;
}

export async function findTrayChassis(client: RedfishClient): Promise<Part | undefined> {
  const link = (await listed(client, "Chassis")).find((one) => lastSegment(one)?.toLowerCase() === "chassis_0");
  return link === undefined ? undefined : readPart(client, link);
}

/** The only system, or the only one that the switch's chassis holds. */
export async function findSystem(
  client: RedfishClient,
  switchChassis: () => Promise<Part | undefined> = () => findSwitchChassis(client),
): Promise<Found | undefined> {
  const systems = await listed(client, "Systems");
  if (systems.length <= 1) return read(client, systems[0]);
  return read(client, only(linksAt(whole(await switchChassis())?.body, "Links", "ComputerSystems")));
}

/** The only manager, or the one that the root and the system agree on. */
export async function findManager(client: RedfishClient): Promise<Found | undefined> {
  const managers = await listed(client, "Managers");
  if (managers.length <= 1) return read(client, managers[0]);
  const serving = linkAt(await client.root(), "Links", "ManagerProvidingService");
  const managing = linksAt((await findSystem(client))?.body, "Links", "ManagedBy");
  return read(client, serving && managing.includes(serving) ? serving : only([serving, ...managing]));
}
