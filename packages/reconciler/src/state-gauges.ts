// Where a site's switches or racks stand. These come from the database, so every replica reports the same.
import { type StateLabels, versionTime } from "@signalbox/model";
import type { Queryable } from "@signalbox/store";
import type { racks, switches } from "@signalbox/store/site";
import { type Gauge, gauge, type Sample, summed } from "@signalbox/telemetry";
import { type SQL, sql } from "drizzle-orm";

type StateTable = typeof switches | typeof racks;

/** Objects that are alike in all of this. */
export interface Cohort<State> {
  state: State;
  count: number;
  aboveSla: boolean;
  /** What `passError` gives. */
  error: string | null;
  outOfService: "paused" | "decommissioned" | undefined;
  attention: string | undefined;
}

/** NICo's name for the way in which an object's last pass failed. Null when it did not, or the object is paused. */
export function passError({ outcome, pause }: StateTable): SQL<string | null> {
  return sql`case when ${outcome}->>'outcome' is distinct from 'error' or ${pause} is not null then null
    when ${outcome} ? 'manual' then 'manual_intervention_required'
    when ${outcome}->>'kind' = 'overdue' then 'time_in_state_above_sla'
    when ${outcome}->>'kind' = 'timeout' then 'timeout'
    when ${outcome}->>'kind' = 'unstorable' then 'db_error'
    when ${outcome}->>'kind' = 'noEdge' then 'invalid_state'
    else 'generic_error' end`;
}

export interface Population<State> {
  kind: "switch" | "rack";
  plural: string;
  table: StateTable;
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
  cohorts: Cohort<State>[],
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
      perState(cohorts.filter(({ aboveSla }) => aboveSla)),
    ),
    gauge(`carbide_${plural}_with_state_handling_errors_per_state`, "Whose last pass failed, and that are not paused", [
      ...perState(failing, { error: "any" }),
      ...byError,
    ]),
    gauge(
      `signalbox_${plural}_in_trouble`,
      "In service, and in need of a person",
      countsBy(cohorts, "reason", attentions, ({ attention }) => attention),
    ),
    gauge(
      `signalbox_${plural}_out_of_service`,
      "Out of service on purpose",
      countsBy(cohorts, "reason", ["paused", "decommissioned"], ({ outOfService }) => outOfService),
    ),
  ];
}

/** Up to three series for each object, so a site has to ask for them. */
export async function objectGauges<State>(
  db: Queryable,
  { kind, table, parse, labels }: Population<State>,
): Promise<Gauge[]> {
  const entered: Sample[] = [];
  const allowed: Sample[] = [];
  const stuck: Sample[] = [];
  const rows = await db
    .select({
      id: table.id,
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
  return [
    gauge("carbide_object_state_entered_timestamp_seconds", "When the object entered its state", entered),
    gauge("carbide_object_state_sla_seconds", "How long it may stay there", allowed),
    gauge("carbide_object_manual_intervention_required", "1 while it waits for an operator", stuck),
  ];
}
