// Finds and reads a tray's leak detectors (H19).
//
// Every reading asks each detector. The LeakDetection resource above them is no summary: in bmcweb, NVIDIA's build
// included, its status is the constant OK.
import type { DetectorReading, KnownDetector } from "@signalbox/proto/internal";
import { BmcError, badAnswer } from "./failure.ts";
import type { RedfishClient } from "./redfish/client.ts";
import { lastSegment, memberLinks } from "./redfish/collections.ts";
import { listed } from "./redfish/discovery.ts";
import { at, linkAt, valueAt } from "./redfish/json.ts";
import { attempt, type Listing, type Part, readListing, readParts } from "./redfish/parts.ts";

const MAX_DETECTORS = 64;
/** Where a switch tray is known to have them. */
const USUAL_CHASSIS = "mgx_bmc_0";

export interface Search {
  links: string[];
  /** Where more may be, that could not be looked at. */
  gaps: Part[];
}

async function linksUnder(client: RedfishClient, { body }: Part): Promise<string[]> {
  // Newer Redfish links them from the chassis itself.
  const direct = linkAt(body, "LeakDetectors");
  if (direct) return memberLinks(client, direct);
  const thermal = await client.find(linkAt(body, "ThermalSubsystem"));
  const detection = await client.find(linkAt(thermal, "LeakDetection"));
  return memberLinks(client, linkAt(detection, "LeakDetectors"));
}

export async function searchChassis(client: RedfishClient, { members, problem }: Listing): Promise<Search> {
  const links = new Set<string>();
  const gaps: Part[] = problem ? [{ link: "Chassis", body: {}, problem }] : [];
  for (const chassis of members) {
    const found = chassis.problem ?? (await attempt(client, () => linksUnder(client, chassis)));
    if (found instanceof BmcError) gaps.push({ ...chassis, problem: found });
    else if (links.size + found.length > MAX_DETECTORS)
      gaps.push({ ...chassis, problem: badAnswer(`the BMC lists more than ${MAX_DETECTORS} leak detectors`) });
    else for (const link of found) links.add(link);
  }
  return { links: [...links], gaps };
}

/** A large import searches thousands of trays at once, so the usual place comes first. Every chassis follows with the sensors. */
async function searchQuickly(client: RedfishClient): Promise<Search> {
  const all = await attempt(client, () => listed(client, "Chassis"));
  if (all instanceof BmcError) return searchChassis(client, { members: [], problem: all });
  const search = async (links: string[]): Promise<Search> =>
    searchChassis(client, await readListing(client, async () => links));
  const usual = await search(all.filter((link) => lastSegment(link).toLowerCase() === USUAL_CHASSIS));
  return usual.links.length > 0 ? usual : search(all);
}

function readingOf({ link, body, problem }: Part, known: KnownDetector[] | undefined): DetectorReading {
  return {
    link,
    label: (problem ? known?.find((one) => one.link === link)?.label : valueAt(body, "UserLabel")) ?? "",
    state: at(body, "Enabled") === false ? "Disabled" : (valueAt(body, "Status", "State") ?? ""),
    detectorState: valueAt(body, "DetectorState") ?? "",
    problem: problem?.message ?? "",
  };
}

/** Reads those that the search found, or else those that are known. */
export async function readDetectors(
  client: RedfishClient,
  known: KnownDetector[] | undefined,
  search?: Search,
): Promise<{ detectors: DetectorReading[]; detectorsProblem: string }> {
  if (!known && !search) return readDetectors(client, known, await searchQuickly(client));
  // A search with gaps is no proof that a detector has gone.
  const kept = !search || search.gaps.length > 0 ? (known ?? []).map(({ link }) => link) : [];
  const parts = await readParts(client, [...new Set([...(search?.links ?? []), ...kept])].slice(0, MAX_DETECTORS));
  // New firmware may have moved them.
  if (!search && parts.some(({ isMissing }) => isMissing))
    return readDetectors(client, known, await searchQuickly(client));
  const gap = !known && parts.length === 0 ? search?.gaps[0] : undefined;
  return { detectors: parts.map((part) => readingOf(part, known)), detectorsProblem: gap?.problem?.message ?? "" };
}
