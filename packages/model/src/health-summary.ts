// The short form of an object's health, which lists and gauges read in place of its reports.
import { aggregateHealth, type HealthAlert, type HealthKind, type HealthReports } from "./health.ts";
import { OWN_SOURCES } from "./health-sources.ts";
import { standbySource, trayLeakVerdict } from "./leaks.ts";

export interface HealthSummary {
  /** Those of the aggregate. */
  alerts: Pick<HealthAlert, "id" | "target" | "classifications">[];
  successes: number;
  merges: number;
  /** The source of the replacement. */
  replacedBy: string | null;
  /** Whether the detectors' last readings allowed a verdict, which is then as fresh as they are. */
  hasLeakVerdict: boolean;
  /** A source that is read seldom while another does its work, and so does not go stale. */
  standby?: string;
}

export const NO_SUMMARY: HealthSummary = {
  alerts: [],
  successes: 0,
  merges: 0,
  replacedBy: null,
  hasLeakVerdict: false,
};

export function summariseHealth(kind: HealthKind, reports: HealthReports, now: Date): HealthSummary {
  const { alerts, successes } = aggregateHealth(kind, reports, now);
  return {
    alerts: alerts.map(({ id, target, classifications }) => ({ id, target, classifications })),
    successes: successes.length,
    merges: Object.keys(reports.merges).length,
    replacedBy: reports.replace?.source ?? null,
    hasLeakVerdict: trayLeakVerdict(reports) !== undefined,
    standby: standbySource(reports),
  };
}

export function hasClassification({ alerts }: HealthSummary, classification: string): boolean {
  return alerts.some((alert) => alert.classifications.includes(classification));
}

/** With the default settings, no source of ours looks less often than this. It is also the time between passes over an idle rack. */
export const MAX_PROBE_INTERVAL_MS = 5 * 60_000;
/** The exception: while a BMC's summary is unchanged, its sensors may wait this long. */
export const MAX_SENSORS_INTERVAL_MS = 3_600_000;

/** How long a source may be silent. */
export const STALE_AFTER_MS = 2 * MAX_PROBE_INTERVAL_MS;

/** The sources that may be silent for longer. */
export const SLOW_SOURCES: ReadonlyMap<string, number> = new Map([[OWN_SOURCES.sensors, 2 * MAX_SENSORS_INTERVAL_MS]]);

export function isStale(source: string, observedAt: string, now: Date): boolean {
  return now.getTime() - Date.parse(observedAt) > (SLOW_SOURCES.get(source) ?? STALE_AFTER_MS);
}

export interface HealthFacts {
  summary: HealthSummary;
  /** When each source last gave or confirmed its report. */
  confirmed: Record<string, string>;
  alertSince: Date | null;
  leakSince: Date | null;
}

export const NO_HEALTH: HealthFacts = { summary: NO_SUMMARY, confirmed: {}, alertSince: null, leakSince: null };

export const HEALTH_STATUSES = ["leaking", "unhealthy", "healthy", "unknown"] as const;

export type HealthStatus = (typeof HEALTH_STATUSES)[number];

/** A replacement hides the other sources. */
function counting({ replacedBy, standby }: HealthSummary, sources: string[]): string[] {
  return sources.filter((source) => (replacedBy ?? source) === source && source !== standby);
}

/** Of the sources that count. */
export function staleSources({ summary, confirmed }: HealthFacts, now: Date): string[] {
  return counting(
    summary,
    Object.entries(confirmed).flatMap(([source, at]) => (isStale(source, at, now) ? source : [])),
  ).sort();
}

/** An alert stands however old it is (H05), but good news does not: a source that has gone silent may have bad news. */
export function statusOf(summary: HealthSummary, isLeaking: boolean, stale: string[]): HealthStatus {
  if (isLeaking) return "leaking";
  if (summary.alerts.length > 0) return "unhealthy";
  return summary.successes > 0 && counting(summary, stale).length === 0 ? "healthy" : "unknown";
}

export function healthStatus(facts: HealthFacts, now: Date): HealthStatus {
  return statusOf(facts.summary, facts.leakSince !== null, staleSources(facts, now));
}
