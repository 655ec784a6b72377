// From what a BMC says of its tray to health reports (X38). Pure.
import { BMC_CONTACT, type NewReport, OWN_SOURCES, type Probe } from "@signalbox/model";
import type {
  DetectorReading,
  PartHealth,
  SensorLimits,
  SensorReading,
  SensorReadings,
  TrayHealth,
} from "@signalbox/proto/internal";

type Alert = NewReport["alerts"][number];
/** A success, an alert, or nothing to say. */
type Finding = Probe | Alert | undefined;

export const REACHABILITY: Probe = { id: BMC_CONTACT.unreachable };
export const READABILITY: Probe = { id: BMC_CONTACT.unreadable };
export const FAILURE = "SensorFailure";

const HEALTH_CLASSES = new Map([
  ["Warning", "SensorWarning"],
  ["Critical", "SensorCritical"],
]);
const THRESHOLDS = [
  ["fatal", "SensorFatal"],
  ["critical", "SensorCritical"],
  ["caution", "SensorWarning"],
] as const;

export function alertOf(probe: Probe, message: string, ...classifications: string[]): Alert {
  return { ...probe, message, classifications: ["Hardware", ...classifications] };
}

function reportOf(source: string, findings: Finding[]): NewReport {
  const said = findings.filter((finding) => finding !== undefined);
  const isAlert = (finding: Probe | Alert): finding is Alert => "message" in finding;
  return { source, successes: said.filter((finding) => !isAlert(finding)), alerts: said.filter(isAlert) };
}

/** A thing goes by its name, or by its link if it has no name of its own. Two under one name would hide each other. */
function targets<Thing extends { link: string }>(things: Thing[], nameOf: (thing: Thing) => string): [Thing, string][] {
  const named = Map.groupBy(things, nameOf);
  return things.map((thing) => [thing, (named.get(nameOf(thing))?.length === 1 && nameOf(thing)) || thing.link]);
}

function judgePart({ name, health, problem }: PartHealth, what: string): Finding {
  const probe = { id: "BmcHealth", target: name };
  if (problem) return alertOf(probe, `${what} cannot be read in full: ${problem}`, FAILURE);
  const classification = HEALTH_CLASSES.get(health);
  if (classification) return alertOf(probe, `the BMC says that the health of ${what} is ${health}`, classification);
  return health === "OK" ? probe : undefined;
}

export function bmcReport({ parts }: TrayHealth): NewReport {
  return reportOf(OWN_SOURCES.bmc, [REACHABILITY, ...parts.map((part) => judgePart(part, `the tray's ${part.name}`))]);
}

/** H19. Only a detector that works says wet or dry (X39). */
function judgeDetector({ state, detectorState, problem }: DetectorReading, target: string): Finding {
  const probe = { id: "BmcLeakDetection", target };
  const failure = (why: string): Alert => alertOf(probe, `the leak detector ${target} ${why}`, FAILURE);
  if (problem) return failure(`cannot be read: ${problem}`);
  if (state === "Absent" || detectorState === "Absent") return undefined;
  if (state !== "Enabled") return failure(`does not work: its state is ${state || "not given"}`);
  if (detectorState === "OK") return probe;
  if (!HEALTH_CLASSES.has(detectorState)) return failure(`says neither wet nor dry, but ${detectorState || "nothing"}`);
  return alertOf(probe, `the leak detector ${target} is wet (${detectorState})`, "LeakDetector");
}

/** It is empty for a tray that has no detectors. */
export function leakReport({ detectors, detectorsProblem }: TrayHealth): NewReport {
  const unlisted = detectorsProblem
    ? alertOf({ id: "BmcLeakDetection" }, `the leak detectors cannot be listed: ${detectorsProblem}`, FAILURE)
    : undefined;
  const judged = targets(detectors, ({ label }) => label).map(([one, target]) => judgeDetector(one, target));
  return reportOf(OWN_SOURCES.bmcLeaks, [unlisted, ...judged]);
}

function reachedLimit(reading: number, { lower, upper }: SensorLimits = {}): number | undefined {
  if (upper !== undefined && reading >= upper) return upper;
  return lower !== undefined && reading <= lower ? lower : undefined;
}

/** H18. */
function judgeSensor(sensor: SensorReading, target: string, isOn: boolean): Finding {
  const { state, health, reading, units, range, problem } = sensor;
  const probe = { id: "BmcSensor", target };
  const alert = (what: string, kind: string): Alert => alertOf(probe, `the sensor ${target} ${what}`, kind);
  if (state === "Absent") return undefined;
  const byBmc = HEALTH_CLASSES.get(health);
  if (reading === undefined || (state && state !== "Enabled")) {
    // Most sensors go off with the tray.
    if (!isOn) return undefined;
    if (problem) return alert(`cannot be read: ${problem}`, FAILURE);
    if (health === "OK") return state === "Enabled" ? probe : undefined;
    return alert(`has no reading, and its state is ${state || "not given"}`, FAILURE);
  }
  if (health === "OK") return probe;
  const reads = `reads ${`${reading} ${units}`.trim()}`;
  if (reading < (range?.lower ?? reading) || reading > (range?.upper ?? reading))
    return alert(`${reads}, which is outside its range`, FAILURE);
  for (const [level, classification] of THRESHOLDS) {
    const limit = reachedLimit(reading, sensor[level]);
    if (limit !== undefined) return alert(`${reads}, at or past its ${level} threshold of ${limit}`, classification);
  }
  return byBmc ? alert(`${reads}, and the BMC says that its health is ${health}`, byBmc) : probe;
}

export function sensorReport({ sensors, chassis }: SensorReadings, isOn: boolean): NewReport {
  return reportOf(OWN_SOURCES.sensors, [
    ...targets(sensors, ({ id }) => id).map(([sensor, target]) => judgeSensor(sensor, target, isOn)),
    ...chassis.map((part) => judgePart(part, `the chassis ${part.name}`)),
  ]);
}
