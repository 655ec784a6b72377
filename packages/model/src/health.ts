// Health reports, in NICo's stored form, and how those of one switch or rack add up (H01 to H07).

export type HealthKind = "switch" | "rack";

/** A probe is the pair of `id` and `target`. */
export interface Probe {
  id: string;
  target?: string;
}

export interface HealthAlert extends Probe {
  in_alert_since: string;
  message: string;
  tenant_message?: string;
  classifications: string[];
}

export interface HealthReport {
  source: string;
  triggered_by?: string;
  observed_at: string;
  successes: Probe[];
  alerts: HealthAlert[];
}

export interface HealthReports {
  merges: Record<string, HealthReport>;
  replace: HealthReport | null;
}

export type ReportMode = "merge" | "replace";

/** A report as its source gives it. */
export interface NewReport {
  source: string;
  triggered_by?: string;
  /** Now, when absent. */
  observed_at?: string;
  successes: Probe[];
  /** An alert that is new dates from its `in_alert_since`, or else from now. The API drops a caller's (H02). */
  alerts: (Omit<HealthAlert, "in_alert_since"> & { in_alert_since?: string })[];
}

export const NO_REPORTS: HealthReports = { merges: {}, replace: null };

export function probeKey({ id, target }: Probe): string {
  return JSON.stringify([id, target]);
}

const byText = (a: string, b: string): number => Number(a > b) - Number(a < b);

const byProbe = (a: Probe, b: Probe): number => byText(a.id, b.id) || byText(a.target ?? "", b.target ?? "");

/** A source is free text, and may be the name of something that every object has. */
export function mergeOf({ merges }: HealthReports, source: string): HealthReport | undefined {
  return Object.hasOwn(merges, source) ? merges[source] : undefined;
}

export function reportOf(reports: HealthReports, source: string): HealthReport | undefined {
  return reports.replace?.source === source ? reports.replace : mergeOf(reports, source);
}

/** The merge reports by source, and then the replacement (H04). */
export function listReports({ merges, replace }: HealthReports): { mode: ReportMode; report: HealthReport }[] {
  const merged = Object.values(merges).sort((a, b) => byText(a.source, b.source));
  return [
    ...merged.map((report) => ({ mode: "merge" as const, report })),
    ...(replace ? [{ mode: "replace" as const, report: replace }] : []),
  ];
}

export function withoutSource({ merges, replace }: HealthReports, source: string): HealthReports {
  return {
    merges: Object.fromEntries(Object.entries(merges).filter(([name]) => name !== source)),
    replace: replace?.source === source ? null : replace,
  };
}

/** H01 and H02. */
export function withReport(reports: HealthReports, given: NewReport, mode: ReportMode, now: Date): HealthReports {
  const earlier = new Map(reportOf(reports, given.source)?.alerts.map((one) => [probeKey(one), one.in_alert_since]));
  const report: HealthReport = {
    ...given,
    // A source whose clock is ahead would otherwise look fresh long after it had gone silent.
    observed_at: given.observed_at && new Date(given.observed_at) < now ? given.observed_at : now.toISOString(),
    alerts: given.alerts.map((alert) => ({
      ...alert,
      in_alert_since: earlier.get(probeKey(alert)) ?? alert.in_alert_since ?? now.toISOString(),
    })),
  };
  const rest = withoutSource(reports, given.source);
  return mode === "replace"
    ? { ...rest, replace: report }
    : { ...rest, merges: { ...rest.merges, [given.source]: report } };
}

/** H07. */
function joined(alerts: HealthAlert[]): HealthAlert {
  const tenantMessages = alerts.flatMap((alert) => alert.tenant_message ?? []);
  return {
    ...(alerts[0] as HealthAlert),
    classifications: [...new Set(alerts.flatMap((alert) => alert.classifications))].sort(),
    message: alerts.map((alert) => alert.message).join("\n"),
    ...(tenantMessages.length > 0 && { tenant_message: tenantMessages.join("\n") }),
    in_alert_since: alerts.map((alert) => alert.in_alert_since).sort()[0] as string,
  };
}

/** H06. With no reports it is empty. That is no sign of health: nothing may have looked. */
export function aggregateHealth(kind: HealthKind, reports: HealthReports, now: Date): HealthReport {
  if (reports.replace) return reports.replace;
  const all = listReports(reports).map(({ report }) => report);
  const alerts = Map.groupBy(
    all.flatMap((report) => report.alerts),
    probeKey,
  );
  const successes = new Map(all.flatMap((report) => report.successes).map((probe) => [probeKey(probe), probe]));
  return {
    source: `${kind}-aggregate-health`,
    observed_at: now.toISOString(),
    successes: [...successes].flatMap(([key, probe]) => (alerts.has(key) ? [] : probe)).sort(byProbe),
    alerts: [...alerts.values()].map(joined).sort(byProbe),
  };
}

/** What the history compares (H10). Messages are left out, since one that holds a reading changes all the time. */
export function healthSignature({ successes, alerts }: Pick<NewReport, "successes" | "alerts">): string {
  const alerting = alerts.map((alert) => JSON.stringify([probeKey(alert), alert.classifications.toSorted()]));
  return JSON.stringify([successes.map(probeKey).sort(), alerting.sort()]);
}

export function hasSameAlerts(one: Pick<HealthReport, "alerts">, other: Pick<HealthReport, "alerts">): boolean {
  return healthSignature({ ...one, successes: [] }) === healthSignature({ ...other, successes: [] });
}

/** Whether the two say the same, word for word. Only the times at which they were observed may differ. */
export function saySame(one: HealthReports, other: HealthReports): boolean {
  const words = (reports: HealthReports): string =>
    JSON.stringify(
      listReports(reports).map(({ mode, report: { source, triggered_by, successes, alerts } }) => [
        [mode, source, triggered_by],
        successes.map(probeKey),
        alerts.map((is) => [probeKey(is), is.in_alert_since, is.message, is.tenant_message, is.classifications]),
      ]),
    );
  return words(one) === words(other);
}
