import { type SQL, sql } from "drizzle-orm";
import type { PgColumn, PgTable } from "drizzle-orm/pg-core";
import { anyOf, fromNow } from "./bulk.ts";
import type { Queryable } from "./database.ts";

export interface DueObjects {
  ids: string[];
  /** Until the earliest timer that was not claimed; null when there is none. */
  nextInMs: number | null;
}

/** A lease is only the timer moved on, so whatever a dead replica had claimed comes due again by itself. */
export interface Timers {
  claim(limit: number, leaseMs: number): Promise<DueObjects>;
  /** Leaves alone an object that has no timer, a later one, or a row that is being written. */
  renew(ids: string[], leaseMs: number): Promise<void>;
}

/**
 * `id` names the object. `key` names the row, in a table where an object may have several. `own` picks
 * the rows, in a table that several loops share.
 */
export function timersOf(
  db: Queryable,
  table: PgTable & { dueAt: PgColumn },
  id: PgColumn,
  key: PgColumn = id,
  own: SQL = sql`true`,
): Timers {
  const lease = (leaseMs: number, which: SQL): SQL => sql`
    update ${table} set due_at = date_trunc('milliseconds', ${fromNow(leaseMs)})
    where ${key} = any(array(select ${key} from ${table} where ${own} and ${which} for no key update skip locked))`;
  return {
    async claim(limit, leaseMs) {
      const { rows } = await db.execute<{ ids: string[]; next: number | null }>(sql`
        with claimed as (${lease(leaseMs, sql`due_at <= now() order by due_at limit ${limit}`)} returning ${id}::text as id)
        select array(select id from claimed) as ids,
          (select extract(epoch from min(due_at) - now())::float8 * 1000 from ${table} where ${own} and due_at > now()) as next`);
      return { ids: rows[0]?.ids ?? [], nextInMs: rows[0]?.next ?? null };
    },
    async renew(ids, leaseMs) {
      await db.execute(lease(leaseMs, sql`${anyOf(id, ids)} and due_at < ${fromNow(leaseMs)}`));
    },
  };
}
