// What the model's attention functions are given, as one JSON value for each row. Queries group and select by it.
import { parseRackState, parseSwitchState, type RackAttentionFacts, type SwitchAttentionFacts } from "@signalbox/model";
import { type Column, type SQL, sql } from "drizzle-orm";
import { racks } from "./schema/racks.ts";
import { explorations, operations, switches } from "./schema/site.ts";

type Stored<Facts> = Omit<Facts, "state"> & { state: unknown };

/** Objects that differ only in the words of their failure are counted together. */
function withoutCause(state: Column): SQL {
  return sql`case when jsonb_typeof(${state}->'cause') = 'string' then ${state} || '{"cause": ""}' else ${state} end`;
}

/** For a query of the switches' table. Subqueries spell its name out, since drizzle omits it when nothing is joined. */
export const SWITCH_FACTS: SQL<Stored<SwitchAttentionFacts>> = sql`jsonb_build_object(
  'state', ${withoutCause(switches.state)},
  'isPaused', ${switches.pause} is not null,
  'isRackPaused', coalesce((select rack.pause is not null from ${racks} as rack where rack.id = ${switches}.rack_id), false),
  'isPastSla', coalesce(${switches.slaEndsAt} < now(), false),
  'isManualWait', coalesce(${switches.outcome} ? 'manual', false),
  'isBringUpUnfinished', ${switches.bringUpFailure} is not null,
  'nvosPassword', case when ${switches.passwordOwed} is null then 'set'
    when exists (select from ${operations} as open where open.ended_at is null
      and open.target in (${switches}.id, ${switches}.bmc_mac) and open.plan->'steps' @> '[{"kind": "password"}]') then 'setting'
    else 'owed' end,
  'bmc', coalesce((
    select case when not reading.reachable then 'unreachable' when reading.needs_operator then 'faulty' end
    from ${explorations} as reading where reading.bmc_mac = ${switches}.bmc_mac), 'fine'))`;

/** For a query of the racks' table. */
export const RACK_FACTS: SQL<Stored<RackAttentionFacts>> = sql`jsonb_build_object(
  'state', ${withoutCause(racks.state)},
  'isPaused', ${racks.pause} is not null,
  'isPastSla', coalesce(${racks.slaEndsAt} < now(), false))`;

export function toSwitchFacts(stored: Stored<SwitchAttentionFacts>): SwitchAttentionFacts {
  return { ...stored, state: parseSwitchState(stored.state) };
}

export function toRackFacts(stored: Stored<RackAttentionFacts>): RackAttentionFacts {
  return { ...stored, state: parseRackState(stored.state) };
}
