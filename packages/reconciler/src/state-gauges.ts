// Where a site's switches or racks stand. These come from the database, so every replica reports the same.
import { type StateLabels, type Troubled, versionTime } from "@signalbox/model";
import type { Cohort, Queryable } from "@signalbox/store";
import type { racks, switches } from "@signalbox/store/site";
import { type Gauge, gauge, type Sample, summed } from "@signalbox/telemetry";
import { type SQL, sql } from "drizzle-orm";

type StateTable = typeof switches | typeof racks;

export interface Population<State> {
  kind: "switch" | "rack";
  plural: string;
  table: StateTable;
  /** For a query of that table. */
  name: SQL<string>;
  rackId: SQL<string>;
  parse(stored: unknown): State;
  labels(state: State): StateLabels;
  /** States that are reported even when nothing is in them. */
  tags: readonly string[];
  attentions: readonly string[];
}

/** A count for each of the values, zero included. */
export function countsBy<Counted extends { count: number }>(
  cohorts: Counted[],
  label: string,
  values: readonly string[],
  read: (cohort: Counted) => string | undefined,
): Sample[] {
  return values.map((value) => [total(cohorts.filter((cohort) => read(cohort) === value)), { [label]: value }]);
}

export function total(cohorts: { count: number }[]): number {
  return cohorts.reduce((sum, { count }) => sum + count, 0);
}

export function stateGauges<State>(
  { plural, labels, tags, attentions }: Population<State>,
  cohorts: (Cohort<State> & { outOfService: "paused" | "decommissioned" | undefined })[],
  troubled: Troubled[],
): Gauge[] {
  const perState = (counted: Cohort<State>[], more = {}): Sample[] =>
    summed([
      ...tags.map((state): Sample => [0, { state, substate: "", ...more }]),
      ...counted.map(({ count, state }): Sample => [count, { ...labels(state), ...more }]),
    ]);
  const failing = cohorts.filter(({ error }) => error !== null);
  const byError = summed(failing.map(({ count, state, error }) => [count, { ...labels(state), error: String(error) }]));
  return [
    gauge(`carbide_${plural}_total`, `All ${plural}`, total(cohorts)),
    gauge(`carbide_${plural}_per_state`, "By state", perState(cohorts)),
    gauge(
      `carbide_${plural}_per_state_above_sla`,
      "In a state for longer than it allows, and not paused",
      perState(cohorts.filter(({ isPastSla, isPaused }) => isPastSla && !isPaused)),
    ),
    gauge(`carbide_${plural}_with_state_handling_errors_per_state`, "Whose last pass failed, and that are not paused", [
      ...perState(failing, { error: "any" }),
      ...byError,
    ]),
    gauge(
      `signalbox_${plural}_in_trouble`,
      "In need of a person",
      attentions.map((reason) => [troubled.filter(({ attention }) => attention.cause === reason).length, { reason }]),
    ),
    gauge(
      `signalbox_${plural}_out_of_service`,
      "Out of service on purpose",
      countsBy(cohorts, "reason", ["paused", "decommissioned"], ({ outOfService }) => outOfService),
    ),
  ];
}

/** Up to four series for each object, so a site has to ask for them. */
export async function objectGauges<State>(
  db: Queryable,
  { kind, table, name, rackId, parse, labels }: Population<State>,
): Promise<Gauge[]> {
  const entered: Sample[] = [];
  const allowed: Sample[] = [];
  const stuck: Sample[] = [];
  const rows = await db
    .select({
      id: table.id,
      name,
      rack: rackId,
      state: table.state,
      stateVersion: table.stateVersion,
      slaEndsAt: table.slaEndsAt,
      isManual: sql<boolean | null>`${table.outcome} ? 'manual'`,
    })
    .from(table);
  for (const { id, state, stateVersion, slaEndsAt, isManual } of rows) {
    const own = { object_type: kind, object_id: id, ...labels(parse(state)) };
    const enteredAt = versionTime(stateVersion).getTime();
    entered.push([enteredAt / 1000, own]);
    if (slaEndsAt) allowed.push([(slaEndsAt.getTime() - enteredAt) / 1000, own]);
    if (own.state === "error") stuck.push([1, { ...own, reason: "error" }]);
    else if (isManual) stuck.push([1, { ...own, reason: "manual_intervention_required" }]);
  }
  const names = rows.map(({ id, name, rack }): Sample => [1, { object_type: kind, object_id: id, name, rack }]);
  return [
    gauge("signalbox_object_info", "Always 1. It gives the other series of an object its name and its rack", names),
    gauge("carbide_object_state_entered_timestamp_seconds", "When the object entered its state", entered),
    gauge("carbide_object_state_sla_seconds", "How long it may stay there", allowed),
    gauge("carbide_object_manual_intervention_required", "1 while it waits for an operator", stuck),
  ];
}
