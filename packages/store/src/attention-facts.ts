// What the model's attention functions are given, as columns that a query can select and group by.
import { parseRackState, parseSwitchState, type RackAttentionFacts, type SwitchAttentionFacts } from "@signalbox/model";
import { type Column, type SQL, sql } from "drizzle-orm";
import { IS_IN_DOUBT } from "./identities.ts";
import { SETS_PASSWORD } from "./password-setters.ts";
import { identities } from "./schema/identities.ts";
import { racks } from "./schema/racks.ts";
import { explorations, operations, switches } from "./schema/site.ts";

type Stored<Facts> = Omit<Facts, "state"> & { state: unknown };
type Columns<Facts> = { [Name in keyof Stored<Facts>]: SQL<Stored<Facts>[Name]> };

/** Objects that differ only in the words of their failure are counted together. */
function withoutCause(state: Column): SQL {
  return sql`case when jsonb_typeof(${state}->'cause') = 'string' then ${state} || '{"cause": ""}' else ${state} end`;
}

/** For a query of the switches' table. One that reads them all is several times faster if it scans each other table once. */
export function switchFacts(rows: "all" | "few"): Columns<SwitchAttentionFacts> {
  // The table's name is spelt out, because drizzle omits it from a column when nothing is joined.
  const has = (own: string, key: Column, where: SQL): SQL<boolean> =>
    rows === "all"
      ? sql`coalesce(${switches}.${sql.raw(own)} in (select ${key} from ${key.table} where ${where}), false)`
      : sql`exists (select from ${key.table} where ${key} = ${switches}.${sql.raw(own)} and ${where})`;
  return {
    state: withoutCause(switches.state),
    isPaused: sql`${switches.pause} is not null`,
    mayRepeat: sql`coalesce(${switches.pause} ? 'after', false)`,
    isRackPaused: has("rack_id", racks.id, sql`${racks.pause} is not null`),
    isPastSla: sql`coalesce(${switches.slaEndsAt} < now(), false)`,
    isManualWait: sql`coalesce(${switches.outcome} ? 'manual', false)`,
    isBringUpUnfinished: sql`${switches.bringUpFailure} is not null`,
    isInDoubt: has("bmc_mac", identities.bmcMac, IS_IN_DOUBT),
    nvosPassword: sql`case when ${switches.passwordOwed} is null then 'set'
      when ${has("id", operations.target, SETS_PASSWORD)} or ${has("bmc_mac", operations.target, SETS_PASSWORD)} then 'setting'
      else 'owed' end`,
    bmc: sql`case when ${has("bmc_mac", explorations.bmcMac, sql`not ${explorations.reachable}`)} then 'unreachable'
      when ${has("bmc_mac", explorations.bmcMac, sql`${explorations.needsOperator}`)} then 'faulty' else 'fine' end`,
  };
}

/** For a query of the racks' table. */
export const RACK_FACTS: Columns<RackAttentionFacts> = {
  state: withoutCause(racks.state),
  isPaused: sql`${racks.pause} is not null`,
  mayRepeat: sql`coalesce(${racks.pause} ? 'after', false)`,
  isPastSla: sql`coalesce(${racks.slaEndsAt} < now(), false)`,
};

/** Groups a query by the facts, which it selects first, and by this many columns after them. */
export function byFacts(facts: object, more = 0): SQL {
  return sql.raw(Array.from({ length: Object.keys(facts).length + more }, (_, index) => index + 1).join(", "));
}

export function toSwitchFacts(stored: Stored<SwitchAttentionFacts>): SwitchAttentionFacts {
  return { ...stored, state: parseSwitchState(stored.state) };
}

export function toRackFacts(stored: Stored<RackAttentionFacts>): RackAttentionFacts {
  return { ...stored, state: parseRackState(stored.state) };
}
