// Whether a tray leaks (H21, X39).
import {
  type HealthAlert,
  type HealthReports,
  listReports,
  mergeOf,
  type NewReport,
  type Probe,
  probeKey,
  withoutSource,
  withReport,
} from "./health.ts";
import { OWN_SOURCES } from "./health-sources.ts";

const LEAK_CLASSES = ["LeakDetector", "Leak", "TrayLeak", "RackLeak"];
/** The building's own system reports these with no classification that marks a leak (H24). */
const LEAK_PROBES = ["BmsLeakDetectRack", "BmsLeakDetectRackTray"];

export const DETECTOR_SOURCES: readonly string[] = [OWN_SOURCES.bmcLeaks, OWN_SOURCES.nvueLeaks];

export const LEAK_VERDICT: Probe = { id: "BmcLeakDetection" };

export function isLeakAlert({ id, classifications }: Pick<HealthAlert, "id" | "classifications">): boolean {
  return LEAK_PROBES.includes(id) || classifications.some((one) => LEAK_CLASSES.includes(one));
}

/** Of every source. A replacement hides other alerts, but a leak always needs a person. */
export function leakAlerts(reports: HealthReports): HealthAlert[] {
  return listReports(reports).flatMap(({ report }) => report.alerts.filter(isLeakAlert));
}

/**
 * A report of detectors, in which each one that was wet stays so until it is read as dry. So one that is disabled,
 * unreadable or no longer listed clears nothing.
 */
export function keepingLeaks(reports: HealthReports, fresh: NewReport): NewReport {
  const judged = new Set([...fresh.successes, ...fresh.alerts.filter(isLeakAlert)].map(probeKey));
  const kept = mergeOf(reports, fresh.source)?.alerts.filter((one) => isLeakAlert(one) && !judged.has(probeKey(one)));
  if (!kept?.length) return fresh;
  const keys = new Set(kept.map(probeKey));
  return { ...fresh, alerts: [...fresh.alerts.filter((one) => !keys.has(probeKey(one))), ...kept] };
}

/** The one verdict over the BMC's detectors and NVUE's. Undefined when they allow none, and the last one stands. */
export function trayLeakVerdict(reports: HealthReports): NewReport | undefined {
  const readings = DETECTOR_SOURCES.flatMap((source) => mergeOf(reports, source) ?? []);
  const alerts = readings.flatMap((report) => report.alerts);
  const wet = alerts.filter(isLeakAlert);
  const source = OWN_SOURCES.trayLeak;
  if (wet.length > 0) {
    const message = `the tray leaks, according to ${wet.map(({ id, target }) => target ?? id).join(", ")}`;
    const classifications = ["Hardware", "PreventAllocations", "SensorCritical", "TrayLeak"];
    return { source, successes: [], alerts: [{ ...LEAK_VERDICT, message, classifications }] };
  }
  const isDry = alerts.length === 0 && readings.some((report) => report.successes.length > 0);
  return isDry ? { source, successes: [LEAK_VERDICT], alerts: [] } : undefined;
}

/** NVUE's sensors are read seldom while they and all the BMC's detectors are dry. */
export function standbySource(reports: HealthReports): string | undefined {
  const isDry = (source: string): boolean => {
    const report = mergeOf(reports, source);
    return report !== undefined && report.successes.length > 0 && report.alerts.length === 0;
  };
  return DETECTOR_SOURCES.every(isDry) ? OWN_SOURCES.nvueLeaks : undefined;
}

/** With a report of one of our own probes. One of leak detectors also renews the tray's verdict. */
export function withOwnReport(reports: HealthReports, report: NewReport, now: Date): HealthReports {
  if (!DETECTOR_SOURCES.includes(report.source)) return withReport(reports, report, "merge", now);
  const read = withReport(reports, keepingLeaks(reports, report), "merge", now);
  const verdict = trayLeakVerdict(read);
  return verdict ? withReport(read, verdict, "merge", now) : read;
}

/**
 * Without a report that somebody removes (H04). It is the way out of a leak whose detector has died, so the tray's
 * verdict and the wet readings behind it go together. Either one alone would keep the leak.
 */
export function afterRemoval(reports: HealthReports, source: string, now: Date): HealthReports {
  const rest = withoutSource(reports, source);
  if (source === OWN_SOURCES.trayLeak)
    return DETECTOR_SOURCES.filter((one) => mergeOf(rest, one)?.alerts.some(isLeakAlert)).reduce(withoutSource, rest);
  if (!DETECTOR_SOURCES.includes(source)) return rest;
  const verdict = trayLeakVerdict(rest);
  const observed_at = mergeOf(rest, OWN_SOURCES.trayLeak)?.observed_at;
  return verdict
    ? withReport(rest, { ...verdict, observed_at }, "merge", now)
    : withoutSource(rest, OWN_SOURCES.trayLeak);
}
