import {
  type HealthKind,
  type HealthStatus,
  type HealthSummary,
  NO_SUMMARY,
  SLOW_SOURCES,
  STALE_AFTER_MS,
  statusOf,
} from "@signalbox/model";
import { type SQL, sql } from "drizzle-orm";
import type { Queryable } from "./database.ts";
import { HEALTH_OWNERS, HEALTH_TABLES } from "./health-reads.ts";

/** Objects whose health is alike. */
export interface HealthTally {
  summary: HealthSummary;
  status: HealthStatus;
  count: number;
  /** Their ids, if they have an alert. */
  unhealthyIds: string[];
}

type Row = Omit<HealthTally, "status"> & { isLeaking: boolean; silent: string[] };

/** Of every switch or rack, also those without a report. The model judges each kind once. */
export async function tallyHealth(db: Queryable, kind: HealthKind): Promise<HealthTally[]> {
  // Times in this form sort as text, which saves parsing each of them.
  const ago = (ms: number): SQL => sql`(select to_char(
    (now() - ${ms} * interval '1 millisecond') at time zone 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"'))`;
  const slow = [...SLOW_SOURCES].map(([source, ms]) => sql`when ${source} then ${ago(ms)}`);
  const staleBefore = sql`case key ${sql.join(slow, sql` `)} else ${ago(STALE_AFTER_MS)} end`;
  const { rows } = await db.execute<Pick<Row, keyof Row>>(sql`
    select coalesce(summary, ${JSON.stringify(NO_SUMMARY)}) as summary, leak_since is not null as "isLeaking",
      array(select key from jsonb_each_text(confirmed) where value < (${staleBefore}) collate "C") as silent,
      count(*)::int as count, coalesce(array_agg(id) filter (where alert_since is not null), '{}') as "unhealthyIds"
    from ${HEALTH_OWNERS[kind]} left join ${HEALTH_TABLES[kind]} using (id) group by 1, 2, 3`);
  return rows.map(({ isLeaking, silent, ...tally }) => ({
    ...tally,
    status: statusOf(tally.summary, isLeaking, silent),
  }));
}
