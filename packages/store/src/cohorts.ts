// Counts switches and racks by the few things that the site's totals and gauges tell apart.
import { EXCUSED_FROM_SLA, parseRackState, parseSwitchState, type RackState, type SwitchState } from "@signalbox/model";
import { type Column, count, type SQL, sql } from "drizzle-orm";
import { alertsOf } from "./attention/columns.ts";
import type { Queryable } from "./database.ts";
import { IS_RETIRED } from "./rack-membership.ts";
import { IS_ROTATING } from "./rotation-turns.ts";
import { rackHealth, switchHealth } from "./schema/health.ts";
import { racks } from "./schema/racks.ts";
import { switches } from "./schema/site.ts";

/** Objects that are alike in all of this. */
export interface Cohort<State> {
  state: State;
  count: number;
  isPaused: boolean;
  isPastSla: boolean;
  /** NICo's name for the way in which the last pass failed. Null when it did not, or the object is paused. */
  error: string | null;
}

export interface SwitchCohort extends Cohort<SwitchState> {
  phase: string;
  isRackPaused: boolean;
  isUsable: boolean;
}

/** Objects that differ only in the words of their failure are counted together. */
function withoutCause(state: Column): SQL {
  return sql`case when jsonb_typeof(${state}->'cause') = 'string' then ${state} || '{"cause": ""}' else ${state} end`;
}

function columnsOf(table: typeof switches | typeof racks, health: typeof switchHealth) {
  const { state, pause, slaEndsAt, outcome } = table;
  const excuse = JSON.stringify([{ isHidden: false, classifications: [EXCUSED_FROM_SLA] }]);
  return {
    state: withoutCause(state),
    isPaused: sql<boolean>`${pause} is not null`,
    isPastSla: sql<boolean>`coalesce(${slaEndsAt} < now(), false)
      and id not in (select id from ${health} where alert_since is not null and ${alertsOf(health)} @> ${excuse})`,
    error: sql<
      string | null
    >`case when ${outcome}->>'outcome' is distinct from 'error' or ${pause} is not null then null
      when ${outcome} ? 'manual' then 'manual_intervention_required'
      when ${outcome}->>'kind' = 'overdue' then 'time_in_state_above_sla'
      when ${outcome}->>'kind' = 'timeout' then 'timeout'
      when ${outcome}->>'kind' = 'unstorable' then 'db_error'
      when ${outcome}->>'kind' = 'noEdge' then 'invalid_state'
      else 'generic_error' end`,
  };
}

/** Groups a query by these columns, which it selects first. */
function byPosition(columns: object): SQL {
  return sql.raw(Array.from(Object.keys(columns), (_, index) => index + 1).join(", "));
}

export async function countSwitches(db: Queryable): Promise<SwitchCohort[]> {
  const columns = {
    ...columnsOf(switches, switchHealth),
    phase: switches.phase,
    isRackPaused: sql<boolean>`coalesce(rack_id in (select id from ${racks} where pause is not null), false)`,
    isUsable: sql<boolean>`(state->>'state' = 'ready' or ${IS_ROTATING} and phase = 'Running') and bring_up_failure is null and password_owed is null`,
  };
  const rows = await db
    .select({ ...columns, count: count() })
    .from(switches)
    .groupBy(byPosition(columns));
  return rows.map((row) => ({ ...row, state: parseSwitchState(row.state) }));
}

export async function countRacks(db: Queryable): Promise<(Cohort<RackState> & { isRetired: boolean })[]> {
  const columns = { ...columnsOf(racks, rackHealth), isRetired: IS_RETIRED };
  const rows = await db
    .select({ ...columns, count: count() })
    .from(racks)
    .groupBy(byPosition(columns));
  return rows.map((row) => ({ ...row, state: parseRackState(row.state) }));
}
