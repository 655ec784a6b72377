// The health reports that a rack gets from what is known of its switches (H22, H28, H29). Pure.
import {
  foreignText,
  type HealthReports,
  LEAK_VERDICT,
  mergeOf,
  type NewReport,
  OWN_SOURCES,
  probeKey,
  type RackState,
} from "@signalbox/model";

export interface Tray {
  name: string;
  leak: "wet" | "dry" | "unknown";
  /** By the BMC's inventory id. Null before the first reading, and from the start of an update until the next one. */
  versions: Record<string, string> | null;
}

export interface RackHealthFacts {
  state: RackState;
  /** How many switches its profile counts. Undefined without a profile, and for a rack that is retired. */
  wanted: number | undefined;
  trays: Tray[];
  stored: HealthReports;
}

/** With `stands` the last report is left as it is, and is not confirmed, so it goes stale in time. */
export type Finding = Omit<NewReport, "source"> | "withdrawn" | "stands";

const LEAKING_TRAYS = 2;
const MAX_NAMES = 4;

function names(trays: Tray[]): string {
  const all = trays.map(({ name }) => name).sort();
  const more = all.length - MAX_NAMES;
  return all.slice(0, MAX_NAMES).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

const isBeingDiscovered = ({ state }: RackState): boolean => state === "created" || state === "discovering";

function leaks({ trays }: RackHealthFacts): Finding {
  const wet = trays.filter(({ leak }) => leak === "wet");
  if (trays.every(({ leak }) => leak === "unknown")) return "withdrawn";
  if (wet.length < LEAKING_TRAYS) return { successes: [LEAK_VERDICT], alerts: [] };
  const message = `${wet.length} of the rack's trays leak: ${names(wet)}`;
  const classifications = ["Hardware", "PreventAllocations", "RackLeak", "SensorCritical"];
  return { successes: [], alerts: [{ ...LEAK_VERDICT, message, classifications }] };
}

function inventory({ state, wanted, trays }: RackHealthFacts): Finding {
  if (wanted === undefined || isBeingDiscovered(state)) return "withdrawn";
  const probe = { id: "MissingRackComponent", target: "switch" };
  if (trays.length >= wanted) return { successes: [probe], alerts: [] };
  const message = `the rack has ${trays.length} of its ${wanted} switches`;
  return { successes: [], alerts: [{ ...probe, message, classifications: ["Hardware"] }] };
}

/** Versions differ as a matter of course until a rack's first cycle has ended, and during any other. */
export function comparesFirmware({ state }: RackState): boolean {
  return state === "ready" || state === "error";
}

function firmware({ state, trays, stored }: RackHealthFacts): Finding {
  if (trays.length === 0) return "withdrawn";
  if (!comparesFirmware(state)) return "stands";
  const readings = trays.flatMap((tray) =>
    Object.entries(tray.versions ?? {}).map(([component, version]) => ({ tray, component, version })),
  );
  const { successes, alerts }: Exclude<Finding, string> = { successes: [], alerts: [] };
  for (const [component, read] of Map.groupBy(readings, (one) => one.component)) {
    const probe = { id: "RackFirmwareMismatch", target: `switch/${component}` };
    const groups = [...Map.groupBy(read, ({ version }) => version)];
    const who = groups.map(([version, alike]) => `${version} on ${names(alike.map(({ tray }) => tray))}`).sort();
    const message = foreignText(`${component} differs: ${who.join("; ")}`);
    if (groups.length > 1) alerts.push({ ...probe, message, classifications: ["Hardware"] });
    else if (read.length === trays.length) successes.push(probe);
  }
  const last = mergeOf(stored, OWN_SOURCES.rackFirmware)?.alerts ?? [];
  const judged = new Set([...successes, ...alerts].map(probeKey));
  const undecided = last.filter((alert) => !judged.has(probeKey(alert)));
  if (alerts.length === 0 && trays.some(({ versions }) => !versions)) return "stands";
  return { successes, alerts: [...alerts, ...undecided] };
}

/** By source. */
export function judgeRack(facts: RackHealthFacts): Record<string, Finding> {
  return {
    [OWN_SOURCES.rackLeak]: leaks(facts),
    [OWN_SOURCES.rackInventory]: inventory(facts),
    [OWN_SOURCES.rackFirmware]: firmware(facts),
  };
}
