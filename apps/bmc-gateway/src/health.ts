// Reads what a BMC says of its tray's health (X38): its own status, its leak detectors, and on request its sensors (H18).
import type { HealthQuery, PartHealth, SensorLimits, SensorReading, TrayHealth } from "@signalbox/proto/internal";
import { readDetectors, searchChassis } from "./detectors.ts";
import { badAnswer } from "./failure.ts";
import type { RedfishClient } from "./redfish/client.ts";
import { memberLinks } from "./redfish/collections.ts";
import { at, linkAt, numberAt, valueAt } from "./redfish/json.ts";
import { type Part, readListing } from "./redfish/parts.ts";
import { idOf, type Readings, serialOf, worstHealth } from "./tray.ts";

/** With this many, the answer still fits in one message of the bus. */
const MAX_SENSORS = 512;

function healthOf(name: string, { body, problem }: Part): PartHealth {
  const health = worstHealth([at(body, "Status", "Health"), at(body, "Status", "HealthRollup")]);
  return { name, health, problem: problem?.message ?? "" };
}

function sensorOf(part: Part): SensorReading {
  const { link, body, problem } = part;
  const limits = (level: string): SensorLimits => ({
    lower: numberAt(body, "Thresholds", `Lower${level}`, "Reading"),
    upper: numberAt(body, "Thresholds", `Upper${level}`, "Reading"),
  });
  return {
    link,
    id: idOf(part),
    state: valueAt(body, "Status", "State") ?? "",
    health: valueAt(body, "Status", "Health") ?? "",
    reading: numberAt(body, "Reading"),
    units: valueAt(body, "ReadingUnits") ?? "",
    range: { lower: numberAt(body, "ReadingRangeMin"), upper: numberAt(body, "ReadingRangeMax") },
    fatal: limits("Fatal"),
    critical: limits("Critical"),
    caution: limits("Caution"),
    problem: problem?.message ?? "",
  };
}

/** Also gives the chassis whose sensors could not be listed. */
async function readSensors(client: RedfishClient, all: Part[]): Promise<{ sensors: SensorReading[]; gaps: Part[] }> {
  const sensors = new Map<string, SensorReading>();
  const gaps: Part[] = [];
  for (const chassis of all) {
    const { members, problem } = await readListing(client, async () => {
      const links = (await memberLinks(client, linkAt(chassis.body, "Sensors"))).filter((link) => !sensors.has(link));
      if (sensors.size + links.length > MAX_SENSORS) throw badAnswer(`the BMC lists more than ${MAX_SENSORS} sensors`);
      return links;
    });
    if (problem) gaps.push({ ...chassis, problem });
    for (const member of members) sensors.set(member.link, sensorOf(member));
  }
  return { sensors: [...sensors.values()], gaps };
}

export async function readHealth(client: RedfishClient, readings: Readings, query: HealthQuery): Promise<TrayHealth> {
  const { switchChassis, system, otherChassis } = readings;
  const parts = Object.entries({ chassis: switchChassis, system }).flatMap(([name, part]) =>
    part ? healthOf(name, part) : [],
  );
  const known = query.known?.detectors;
  if (!otherChassis) return { parts, ...(await readDetectors(client, known)) };

  const members = [...(switchChassis ? [switchChassis] : []), ...otherChassis.members];
  const search = await searchChassis(client, { ...otherChassis, members });
  const detectors = await readDetectors(client, known, search);
  const { sensors, gaps } = await readSensors(client, members);
  // Several chassis stand for the tray itself, and only repeat its health.
  const serial = serialOf(switchChassis);
  const components = otherChassis.members.filter((part) => !serial || serialOf(part) !== serial);
  const byLink = new Map([...components, ...search.gaps, ...gaps].map((part) => [part.link, part]));
  const chassis = Array.from(byLink.values(), (part) => healthOf(idOf(part), part));
  return { parts, ...detectors, sensors: { sensors, chassis } };
}
