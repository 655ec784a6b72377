// Counts for the metrics, each from one scan of its table.
import type { Phase, RackState, SwitchState } from "@signalbox/model";
import { type SQL, sql } from "drizzle-orm";
import type { Queryable } from "./database.ts";
import type { Outbox } from "./outbox.ts";
import { racks } from "./schema/racks.ts";
import { resources } from "./schema/resources.ts";
import { explorations, switches } from "./schema/site.ts";

export const SWITCH_TROUBLES = ["error", "manual", "overdue", "unreachable", "bmc", "bring_up_unfinished"] as const;
export const RACK_TROUBLES = ["error", "overdue"] as const;

/** Objects that are alike in all of this. */
export type Cohort<State> = {
  /** Without its cause and its request. */
  state: State;
  count: number;
  aboveSla: boolean;
  /** NICo's name for the way in which the last pass failed. */
  error: string | null;
  outOfService: "paused" | "decommissioned" | null;
  /** Why a person should look at them, if they are in service. */
  trouble: string | null;
};

const OWN_COLUMNS = sql`own.state - '{cause,request,certificate_failure}'::text[] as state,
  coalesce(own.pause is null and own.sla_ends_at < now(), false) as "aboveSla",
  case when own.outcome->>'outcome' <> 'error' or own.outcome is null or own.pause is not null then null
    when own.outcome ? 'manual' then 'manual_intervention_required'
    when own.outcome->>'kind' = 'overdue' then 'time_in_state_above_sla'
    when own.outcome->>'kind' = 'timeout' then 'timeout'
    when own.outcome->>'kind' = 'unstorable' then 'db_error'
    when own.outcome->>'kind' = 'noEdge' then 'invalid_state'
    else 'generic_error' end as error`;

async function rowsOf<Row>(db: Queryable, query: SQL): Promise<Row[]> {
  return (await db.execute(query)).rows as Row[];
}

/** A flash outlasts the SLA of ReProvisioning as a matter of course, so that wait is left to its rack's deadline. */
export function switchCensus(db: Queryable): Promise<(Cohort<SwitchState> & { phase: Phase; usable: boolean })[]> {
  return rowsOf(
    db,
    sql`select ${OWN_COLUMNS},
      case when own.state->'decommissioning_state'->>'state' = 'decommissioned' then 'decommissioned'
        when own.pause is not null or own.rack_id in (select id from ${racks} where pause is not null) then 'paused'
      end as "outOfService",
      case when own.state->>'state' = 'error' then 'error'
        when own.outcome ? 'manual' then 'manual'
        when own.sla_ends_at < now() and own.state->>'state' <> 'reprovisioning' then 'overdue'
        when own.state->>'state' <> 'ready' then null
        when own.bmc_mac in (select bmc_mac from ${explorations} where not reachable) then 'unreachable'
        when own.bmc_mac in (select bmc_mac from ${explorations} where needs_operator) then 'bmc'
        when own.bring_up_failure is not null then 'bring_up_unfinished'
      end as trouble,
      own.phase, own.state->>'state' = 'ready' and own.bring_up_failure is null as usable, count(*)::int as count
    from ${switches} as own group by 1, 2, 3, 4, 5, 6, 7`,
  );
}

/** A rack that is in Error only until its switches recover is left to them, since they may be out of service. */
export function rackCensus(db: Queryable): Promise<Cohort<RackState>[]> {
  return rowsOf(
    db,
    sql`select ${OWN_COLUMNS}, case when own.pause is not null then 'paused' end as "outOfService",
      case when own.state->>'recovery_policy' = 'maintenance_request_required' then 'error'
        when own.sla_ends_at < now() then 'overdue' end as trouble,
      count(*)::int as count
    from ${racks} as own group by 1, 2, 3, 4, 5`,
  );
}

export interface ResourceCohort {
  kind: string;
  /** The status of the condition Ready. */
  ready: string;
  inTrouble: boolean;
  count: number;
}

/** Waiting for a job's lock is no trouble, and a paused rack's switches page nobody. */
export function resourceCensus(db: Queryable): Promise<ResourceCohort[]> {
  return rowsOf(
    db,
    sql`select kind, coalesce(ready->>'status', 'Unknown') as ready,
      coalesce(ready->>'status' = 'False' and ready->>'reason' <> 'Locked', false) and bmc_mac not in (
        select bmc_mac from ${switches}
        where bmc_mac is not null and rack_id in (select id from ${racks} where pause is not null)
      ) as "inTrouble", count(*)::int as count
    from (
      select kind, bmc_mac, case when observed_generation = generation then jsonb_path_query_first(conditions, '$[*] ? (@.type == "Ready")') end as ready from ${resources}
    ) as own group by 1, 2, 3`,
  );
}

export interface ObjectStanding<State> {
  id: string;
  state: State;
  stateVersion: string;
  slaEndsAt: Date | null;
  isManual: boolean;
}

export function objectStandings<State>(db: Queryable, kind: "switch" | "rack"): Promise<ObjectStanding<State>[]> {
  const table = kind === "switch" ? switches : racks;
  const { id, stateVersion, slaEndsAt } = table;
  const state = sql<State>`${table.state}`;
  const isManual = sql<boolean>`coalesce(${table.outcome} ? 'manual', false)`;
  return db.select({ id, state, stateVersion, slaEndsAt, isManual }).from(table);
}

export async function outboxBacklog(db: Queryable, outbox: Outbox): Promise<{ pending: number; lagSeconds: number }> {
  const [backlog] = await rowsOf<{ pending: number; lagSeconds: number }>(
    db,
    sql`select count(*)::int as pending, coalesce(extract(epoch from now() - min(created_at)), 0)::float8 as "lagSeconds"
      from ${outbox} where published_at is null`,
  );
  return backlog ?? { pending: 0, lagSeconds: 0 };
}
