import { currentTraceparent, isTracing } from "@signalbox/telemetry";
import { and, isNull, ne } from "drizzle-orm";
import { anyOf } from "./bulk.ts";
import type { Queryable } from "./database.ts";
import { operations } from "./schema/site.ts";

/** For rows that bring no trace of their own. */
export function inCurrentTrace<Row extends { traceparent?: string | null }>(rows: readonly Row[]): readonly Row[] {
  if (!isTracing()) return rows;
  const current = currentTraceparent();
  return rows.map((row) => ({ ...row, traceparent: row.traceparent === undefined ? current : row.traceparent }));
}

/** For each switch or rack, the trace of the newest request that its controller has yet to finish. */
export async function requestTraceparents(db: Queryable, targets: string[]): Promise<(string | undefined)[]> {
  const rows = await db
    .select({ target: operations.target, traceparent: operations.traceparent })
    .from(operations)
    .where(and(anyOf(operations.target, targets), isNull(operations.endedAt), ne(operations.slot, "direct")))
    .orderBy(operations.sequence);
  const newest = new Map(rows.map(({ target, traceparent }) => [target, traceparent]));
  return targets.map((target) => newest.get(target) ?? undefined);
}
