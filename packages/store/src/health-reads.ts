import type { HealthFacts, HealthKind, HealthReport, HealthReports } from "@signalbox/model";
import { NO_REPORTS } from "@signalbox/model";
import { and, type SQL, sql } from "drizzle-orm";
import { anyOf } from "./bulk.ts";
import type { Queryable } from "./database.ts";
import { rackHealth, switchHealth } from "./schema/health.ts";
import { racks } from "./schema/racks.ts";
import { switches } from "./schema/site.ts";

export const HEALTH_TABLES = { switch: switchHealth, rack: rackHealth } as const;
export const HEALTH_OWNERS = { switch: switches, rack: racks } as const;

export type HealthRow = typeof switchHealth.$inferSelect;

/** The reports, each with the time at which its source last confirmed it. */
export function toHealthReports(row: Pick<HealthRow, "reports" | "confirmed"> | null | undefined): HealthReports {
  if (!row) return NO_REPORTS;
  const { reports, confirmed } = row;
  const renewed = (report: HealthReport): HealthReport =>
    Object.hasOwn(confirmed, report.source) ? { ...report, observed_at: confirmed[report.source] as string } : report;
  const merges = Object.fromEntries(Object.entries(reports.merges).map(([source, one]) => [source, renewed(one)]));
  return { merges, replace: reports.replace && renewed(reports.replace) };
}

/** Objects that have never had a report are left out. */
export async function readHealth(
  db: Queryable,
  kind: HealthKind,
  ids: readonly string[],
): Promise<Map<string, HealthReports>> {
  if (ids.length === 0) return new Map();
  const { id, reports, confirmed } = HEALTH_TABLES[kind];
  const rows = await db.select({ id, reports, confirmed }).from(HEALTH_TABLES[kind]).where(anyOf(id, ids));
  return new Map(rows.map((row) => [row.id, toHealthReports(row)]));
}

/** Like `readHealth`, for a caller that needs only the short form. */
export async function readHealthFacts(
  db: Queryable,
  kind: HealthKind,
  ids: readonly string[],
): Promise<Map<string, HealthFacts>> {
  if (ids.length === 0) return new Map();
  const { id, summary, confirmed, alertSince, leakSince } = HEALTH_TABLES[kind];
  const rows = await db
    .select({ id, facts: { summary, confirmed, alertSince, leakSince } })
    .from(HEALTH_TABLES[kind])
    .where(anyOf(id, ids));
  return new Map(rows.map((row) => [row.id, row.facts]));
}

/** Those of these switches that have an alert or a leak. */
export async function findUnhealthy(db: Queryable, ids: readonly string[]): Promise<Set<string>> {
  if (ids.length === 0) return new Set();
  const { id, alertSince, leakSince } = switchHealth;
  const rows = await db
    .select({ id })
    .from(switchHealth)
    .where(and(anyOf(id, ids), sql`coalesce(${alertSince}, ${leakSince}) is not null`));
  return new Set(rows.map((row) => row.id));
}

/** A query for the ids of the switches with an alert in the merge report of one of these sources, hidden or not (H09). */
export function alertingIn(sources: readonly string[]): SQL {
  // The first test spares the database from reading the reports of switches that are well.
  return sql`select own.id from ${switchHealth} as own
    where case when own.alert_since is not null or own.summary->>'replacedBy' is not null then exists (
      select from unnest(${sql.param(sources)}::text[]) as source where own.reports->'merges'->source->'alerts' <> '[]') end`;
}
