// What becomes of NVUE's leak report while NVUE is silent on purpose, or has no sensors to show. Pure.
import {
  type HealthReport,
  type HealthReports,
  isLeakAlert,
  mergeOf,
  OWN_SOURCES,
  trayLeakVerdict,
  withoutSource,
  withReport,
} from "@signalbox/model";

const { nvueLeaks, bmcLeaks } = OWN_SOURCES;

/**
 * The alerts that stand. A leak does, since silence clears none (X39). But the BMC's detectors work without NVOS, so a
 * leak that they see too is left to them, and ends when they are dry.
 */
function standing(own: HealthReport, bmc: HealthReport | null | undefined): HealthReport["alerts"] {
  return bmc?.alerts.some(isLeakAlert) ? [] : own.alerts.filter(isLeakAlert);
}

export function hasStaleAlerts(own: HealthReport | null, bmc: HealthReport | null): boolean {
  return own !== null && standing(own, bmc).length < own.alerts.length;
}

export function withoutStaleAlerts(reports: HealthReports, now: Date): HealthReports {
  const own = mergeOf(reports, nvueLeaks);
  if (!own) return reports;
  const alerts = standing(own, mergeOf(reports, bmcLeaks));
  const rest =
    alerts.length > 0 ? withReport(reports, { ...own, alerts }, "merge", now) : withoutSource(reports, nvueLeaks);
  const verdict = trayLeakVerdict(rest);
  return verdict ? withReport(rest, verdict, "merge", now) : rest;
}
