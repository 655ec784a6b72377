import { type SQL, sql } from "drizzle-orm";

/** The most by which `dueTogether` moves a timer. */
export const GRID_SLACK_MS = 5_000;

/**
 * The time in `ms` from now, rounded so that routine timers fall due together. They then share their statements, which
 * cost more than a probe does.
 */
export function dueTogether(ms: SQL): SQL {
  const seconds = sql`case when ${ms} >= 300000 then 10 when ${ms} >= 20000 then 2 else 0.001 end`;
  return sql`to_timestamp(round((extract(epoch from now()) + ${ms} / 1000) / ${seconds}) * ${seconds})`;
}
