// The one way that health reports are stored, whether they are ours or another program's.
import {
  aggregateHealth,
  formatMicros,
  formatVersion,
  type HealthAlert,
  type HealthEvent,
  type HealthKind,
  type HealthReport,
  type HealthReports,
  healthSignature,
  keepingLeaks,
  leakAlerts,
  type NewReport,
  NO_REPORTS,
  nextVersion,
  OWN_SOURCES,
  parseVersion,
  trayLeakVerdict,
  withReport,
} from "@signalbox/model";
import { eq, sql } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import { anyOf, insertRows, later, nowMicros, updateRows } from "./bulk.ts";
import type { Queryable } from "./database.ts";
import { HISTORY_LIMIT } from "./history.ts";
import { enqueue, objectEvent } from "./outbox.ts";
import { healthHistory, rackHealth, switchHealth } from "./schema/health.ts";
import { racks } from "./schema/racks.ts";
import { siteOutbox, switches } from "./schema/site.ts";

export const HEALTH_TABLES = { switch: switchHealth, rack: rackHealth } as const;
const OWNERS = { switch: switches, rack: racks } as const;

type HealthRow = typeof switchHealth.$inferSelect;

/** The reports, each with the time at which its source last confirmed it. */
export function toHealthReports(row: Pick<HealthRow, "reports" | "confirmed"> | null | undefined): HealthReports {
  if (!row) return NO_REPORTS;
  const { reports, confirmed } = row;
  const renewed = (report: HealthReport): HealthReport =>
    Object.hasOwn(confirmed, report.source) ? { ...report, observed_at: confirmed[report.source] as string } : report;
  const merges = Object.fromEntries(Object.entries(reports.merges).map(([source, one]) => [source, renewed(one)]));
  return { ...reports, merges };
}

/** Objects that have never had a report are left out. */
export async function readHealth(
  db: Queryable,
  kind: HealthKind,
  ids: readonly string[],
): Promise<Map<string, HealthReports>> {
  if (ids.length === 0) return new Map();
  const table = HEALTH_TABLES[kind];
  const rows = await db.select().from(table).where(anyOf(table.id, ids));
  return new Map(rows.map((row) => [row.id, toHealthReports(row)]));
}

interface Locked {
  row: HealthRow;
  names: Pick<HealthEvent, "switch_id" | "switch_name" | "rack_id">;
}

async function lockHealth(tx: Queryable, kind: HealthKind, ids: readonly string[]): Promise<Locked[]> {
  const [table, owner] = [HEALTH_TABLES[kind], OWNERS[kind]];
  // The lock on the owner comes first, as it does in a removal.
  await tx.execute(sql`
    insert into ${table} (id, reports, confirmed, version)
    select id, ${JSON.stringify(NO_REPORTS)}, '{}', ${formatVersion(0, 0)} from ${owner}
    where ${anyOf(owner.id, ids)} order by id for key share
    on conflict do nothing`);
  const names: Record<string, PgColumn> =
    kind === "switch"
      ? { switch_id: switches.id, switch_name: switches.name, rack_id: switches.rackId }
      : { rack_id: racks.id };
  const rows = await tx.select().from(table).where(anyOf(table.id, ids)).orderBy(table.id).for("no key update");
  const owners = await tx.select({ id: owner.id, names }).from(owner).where(anyOf(owner.id, ids));
  const namesById = new Map(owners.map((one) => [one.id, one.names as Locked["names"]]));
  return rows.map((row) => ({ row, names: namesById.get(row.id) as Locked["names"] }));
}

function earliest(alerts: HealthAlert[]): Date | null {
  const [first] = alerts.map((alert) => alert.in_alert_since).sort();
  return first ? new Date(first) : null;
}

async function appendHealthHistory(
  tx: Queryable,
  kind: HealthKind,
  entries: { objectId: string; health: HealthReport; at: Date }[],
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

export interface HealthChange {
  id: string;
  before: HealthReports;
  after: HealthReports;
}

/**
 * Changes the reports of these objects, and records and publishes what follows from it. It must run in a transaction.
 * An object that does not exist is left out of the result.
 */
export async function editHealth(
  tx: Queryable,
  kind: HealthKind,
  ids: readonly string[],
  edit: (reports: HealthReports, id: string, now: Date) => HealthReports,
): Promise<HealthChange[]> {
  if (ids.length === 0) return [];
  const locked = await lockHealth(tx, kind, ids);
  const micros = await nowMicros(tx);
  const now = later(micros, 0);
  const changes = locked.map(({ row, names }) => {
    const before = toHealthReports(row);
    const after = edit(before, row.id, now);
    const [was, health] = [aggregateHealth(kind, before, now), aggregateHealth(kind, after, now)];
    const leakSince = earliest(leakAlerts(after));
    const alertsOf = (report: HealthReport): string => healthSignature({ ...report, successes: [] });
    const isNews = alertsOf(was) !== alertsOf(health) || !leakSince !== !row.leakSince;
    const version = isNews ? nextVersion(row.version, micros) : row.version;
    const timestamp = formatMicros(parseVersion(version).micros);
    const event: HealthEvent = { ...names, timestamp, version, alerts: health.alerts, leaking: leakSince !== null };
    return {
      id: row.id,
      before,
      after,
      // A leak is one leak for as long as any source reports it.
      row: {
        id: row.id,
        reports: after,
        confirmed: {},
        version,
        alertSince: earliest(health.alerts),
        leakSince: leakSince && (row.leakSince ?? leakSince),
      },
      history: healthSignature(was) === healthSignature(health) ? [] : [{ objectId: row.id, health, at: now }],
      events: isNews ? [objectEvent("health", event)] : [],
    };
  });
  await updateRows(
    tx,
    HEALTH_TABLES[kind],
    "id",
    changes.map(({ row }) => row),
  );
  await appendHealthHistory(
    tx,
    kind,
    changes.flatMap(({ history }) => history),
  );
  await enqueue(
    tx,
    siteOutbox,
    changes.flatMap(({ events }) => events),
  );
  return changes.map(({ id, before, after }) => ({ id, before, after }));
}

const DETECTORS: string[] = [OWN_SOURCES.bmcLeaks, OWN_SOURCES.nvueLeaks];

function withOwnReport(reports: HealthReports, report: NewReport, now: Date): HealthReports {
  if (!DETECTORS.includes(report.source)) return withReport(reports, report, "merge", now);
  const read = withReport(reports, keepingLeaks(reports, report), "merge", now);
  const verdict = trayLeakVerdict(read);
  return verdict ? withReport(read, verdict, "merge", now) : read;
}

/** Stores what our own probes found, by switch id. A report of leak detectors also renews the tray's verdict. */
export function recordProbes(tx: Queryable, found: ReadonlyMap<string, NewReport[]>): Promise<HealthChange[]> {
  return editHealth(tx, "switch", [...found.keys()], (reports, id, now) =>
    (found.get(id) ?? []).reduce((sum, report) => withOwnReport(sum, report, now), reports),
  );
}

/** Notes that these sources have looked again and found nothing new. It costs one statement, and waits for no lock. */
export async function confirmProbes(db: Queryable, ids: readonly string[], sources: readonly string[]): Promise<void> {
  if (ids.length === 0) return;
  await db.execute(sql`
    update ${switchHealth} set confirmed = confirmed || (
      select jsonb_object_agg(source, to_char(now() at time zone 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"'))
      from unnest(${sql.param(sources)}::text[]) as source)
    where id = any(array(
      select id from ${switchHealth} where ${anyOf(switchHealth.id, ids)} for no key update skip locked))`);
}
