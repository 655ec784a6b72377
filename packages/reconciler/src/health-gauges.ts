// How healthy a site's switches or racks are (H15). These come from the database, so every replica reports the same.
import { HEALTH_STATUSES, type HealthKind, type HealthSummary, hasClassification } from "@signalbox/model";
import { type HealthTally, type Queryable, tallyHealth } from "@signalbox/store";
import { type Gauge, gauge, type Sample, summed } from "@signalbox/telemetry";
import { countsBy, total } from "./state-gauges.ts";

/** Other programs choose these labels, and a rack's or a switch's id is one of many thousands. */
const MAX_SERIES = 200;

/** The largest, and then one series for the rest. Ties go by label, so that every replica keeps the same. */
function bounded(samples: Sample[]): Sample[] {
  const key = ([, labels]: Sample): string => JSON.stringify(labels);
  const sorted = summed(samples).sort((a, b) => b[0] - a[0] || key(a).localeCompare(key(b)));
  const other = Object.fromEntries(Object.keys(sorted[0]?.[1] ?? {}).map((label) => [label, "other"]));
  return summed(sorted.map((sample, index): Sample => (index < MAX_SERIES ? sample : [sample[0], other])));
}

function perAlert(tallies: HealthTally[], labelsOf: (summary: HealthSummary) => Record<string, string>[]): Sample[] {
  return bounded(
    tallies.flatMap(({ summary, count }) =>
      // An object counts once in a series, however many of its alerts belong there.
      summed(labelsOf(summary).map((labels) => [1, labels])).map(([, labels]): Sample => [count, labels]),
    ),
  );
}

export async function healthGauges(
  db: Queryable,
  { kind, plural }: { kind: HealthKind; plural: string },
): Promise<Gauge[]> {
  const tallies = await tallyHealth(db, kind);
  const suppressed = tallies.filter(({ summary }) => hasClassification(summary, "SuppressExternalAlerting"));
  return [
    gauge(
      `carbide_${plural}_health_status_count`,
      "By whether they are without an alert",
      countsBy(tallies, "healthy", ["true", "false"], ({ summary }) => String(summary.alerts.length === 0)),
    ),
    gauge(
      `signalbox_${plural}_per_health`,
      "By the status of their health",
      countsBy(tallies, "status", HEALTH_STATUSES, ({ status }) => status),
    ),
    gauge(`carbide_${plural}_health_overrides_count`, "Their health reports, by mode", [
      [total(tallies.map(({ summary, count }) => ({ count: count * summary.merges }))), { override_type: "merge" }],
      [total(tallies.filter(({ summary }) => summary.replacedBy !== null)), { override_type: "replace" }],
    ]),
    gauge(
      `carbide_${plural}_unhealthy_by_probe_id_count`,
      "On which this probe alerts",
      perAlert(tallies, ({ alerts }) => alerts.map(({ id, target }) => ({ probe_id: id, probe_target: target ?? "" }))),
    ),
    gauge(
      `carbide_${plural}_unhealthy_by_classification_count`,
      "With an alert of this classification",
      perAlert(tallies, ({ alerts }) =>
        alerts.flatMap((alert) => alert.classifications.map((classification) => ({ classification }))),
      ),
    ),
    gauge(
      `carbide_${plural}_alerts_suppressed_count`,
      "With an alert that has the classification SuppressExternalAlerting",
      bounded(suppressed.flatMap(({ unhealthyIds }) => unhealthyIds.map((id): Sample => [1, { [`${kind}_id`]: id }]))),
    ),
  ];
}
