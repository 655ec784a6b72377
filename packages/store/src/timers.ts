import { sql } from "drizzle-orm";
import type { PgColumn, PgTable } from "drizzle-orm/pg-core";
import { fromNow } from "./bulk.ts";
import type { Queryable } from "./database.ts";

export interface Claim {
  ids: string[];
  /** Until the earliest timer that was not claimed; null when there is none. */
  nextInMs: number | null;
}

export type ClaimDue = (limit: number, leaseMs: number) => Promise<Claim>;

/** A claim only moves the timer on by the lease, so whatever a dead replica had claimed comes due again by itself. */
export function timersOf(db: Queryable, table: PgTable & { dueAt: PgColumn }, id: PgColumn): ClaimDue {
  return async (limit, leaseMs) => {
    const { rows } = await db.execute<{ ids: string[]; next: number | null }>(sql`
      with claimed as (
        update ${table} set due_at = date_trunc('milliseconds', ${fromNow(leaseMs)})
        where ${id} = any(array(
          select ${id} from ${table} where due_at <= now() order by due_at limit ${limit} for no key update skip locked))
        returning ${id}::text as id)
      select array(select id from claimed) as ids,
        (select extract(epoch from min(due_at) - now())::float8 * 1000 from ${table} where due_at > now()) as next`);
    return { ids: rows[0]?.ids ?? [], nextInMs: rows[0]?.next ?? null };
  };
}
