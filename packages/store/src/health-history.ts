// The aggregates that a switch or a rack has had (H10).
import type { HealthKind, HealthReport } from "@signalbox/model";
import { and, desc, eq, gte, isNull, lte, type SQL, sql } from "drizzle-orm";
import { anyOf, insertRows } from "./bulk.ts";
import type { Queryable } from "./database.ts";
import { HISTORY_LIMIT } from "./history.ts";
import { healthHistory } from "./schema/health.ts";

export interface HealthHistoryEntry {
  objectId: string;
  health: HealthReport;
  at: Date;
}

export async function appendHealthHistory(
  tx: Queryable,
  kind: HealthKind,
  entries: HealthHistoryEntry[],
): Promise<void> {
  if (entries.length === 0) return;
  await insertRows(
    tx,
    healthHistory,
    entries.map((entry) => ({ ...entry, kind })),
  );
  await tx.execute(sql`
    delete from ${healthHistory} where id = any(array(
      select old.id from unnest(${sql.param(entries.map(({ objectId }) => objectId))}::text[]) as asked,
        lateral (select id from ${healthHistory} where object_id = asked and ${eq(healthHistory.kind, kind)}
          order by id desc offset ${HISTORY_LIMIT}) as old))`);
}

/** Starts the time for which the history of removed objects is kept. */
export async function closeHealthHistories(tx: Queryable, kind: HealthKind, ids: string[]): Promise<void> {
  await tx
    .update(healthHistory)
    .set({ removedAt: sql`now()` })
    .where(and(anyOf(healthHistory.objectId, ids), eq(healthHistory.kind, kind), isNull(healthHistory.removedAt)));
}

/** Both times are inclusive (H11). */
interface Period {
  start?: Date;
  end?: Date;
}

function within(kind: HealthKind, ids: string[], { start, end }: Period): SQL | undefined {
  const { objectId, at } = healthHistory;
  return and(anyOf(objectId, ids), eq(healthHistory.kind, kind), start && gte(at, start), end && lte(at, end));
}

/** Newest first. */
export function readHealthHistories(
  db: Queryable,
  kind: HealthKind,
  ids: string[],
  period: Period = {},
): Promise<HealthHistoryEntry[]> {
  const { id, objectId, health, at } = healthHistory;
  return db
    .select({ objectId, health, at })
    .from(healthHistory)
    .where(within(kind, ids, period))
    .orderBy(desc(id));
}

/** How many bytes `readHealthHistories` would read. */
export async function measureHealthHistories(
  db: Queryable,
  kind: HealthKind,
  ids: string[],
  period: Period,
): Promise<number> {
  const bytes = sql`coalesce(sum(octet_length(${healthHistory.health}::text)), 0)`.mapWith(Number);
  const [row] = await db
    .select({ bytes })
    .from(healthHistory)
    .where(within(kind, ids, period));
  return row?.bytes ?? 0;
}
