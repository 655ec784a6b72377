// The one way that health reports are stored, whether they are ours or another program's.
import {
  aggregateHealth,
  DETECTOR_SOURCES,
  eventAlerts,
  foreignText,
  formatMicros,
  formatVersion,
  type HealthAlert,
  type HealthEvent,
  type HealthKind,
  type HealthReport,
  type HealthReports,
  hasSameAlerts,
  healthSignature,
  leakAlerts,
  listReports,
  type NewReport,
  NO_REPORTS,
  nextVersion,
  OWN_SOURCES,
  type Probe,
  parseVersion,
  saySame,
  summariseHealth,
  withOwnReport,
} from "@signalbox/model";
import { sql } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import { anyOf, insertRows, later, nowMicros, updateRows } from "./bulk.ts";
import type { Queryable } from "./database.ts";
import { appendHealthHistory, type HealthHistoryEntry } from "./health-history.ts";
import { HEALTH_OWNERS, HEALTH_TABLES, type HealthRow, toHealthReports } from "./health-reads.ts";
import { enqueue, type OutboxMessage, objectEvent } from "./outbox.ts";
import { wakeRacks } from "./racks.ts";
import { racks } from "./schema/racks.ts";
import { siteOutbox, switches } from "./schema/site.ts";

const NO_EVENT_YET = formatVersion(0, 0);

type Names = Pick<HealthEvent, "switch_id" | "switch_name" | "rack_id">;

/** Keeps those that exist from being removed. It comes before the lock on their health, as it does in a removal. */
async function lockOwners(tx: Queryable, kind: HealthKind, ids: readonly string[]): Promise<Map<string, Names>> {
  const owner = HEALTH_OWNERS[kind];
  const names: Record<string, PgColumn> =
    kind === "switch"
      ? { switch_id: switches.id, switch_name: switches.name, rack_id: switches.rackId }
      : { rack_id: racks.id };
  const rows = await tx
    .select({ id: owner.id, names })
    .from(owner)
    .where(anyOf(owner.id, ids))
    .orderBy(owner.id)
    .for("key share");
  return new Map(rows.map((row) => [row.id, row.names as Names]));
}

function lockRows(tx: Queryable, kind: HealthKind, ids: string[]): Promise<HealthRow[]> {
  const table = HEALTH_TABLES[kind];
  return tx.select().from(table).where(anyOf(table.id, ids)).orderBy(table.id).for("no key update");
}

function earliest(alerts: HealthAlert[]): Date | null {
  const [first] = alerts.map((alert) => alert.in_alert_since).sort();
  return first ? new Date(first) : null;
}

function healthEvent(
  names: Names,
  { version, leakSince }: Pick<HealthRow, "version" | "leakSince">,
  { alerts }: HealthReport,
): OutboxMessage {
  const timestamp = formatMicros(parseVersion(version).micros);
  const event: HealthEvent = { ...names, timestamp, version, ...eventAlerts(alerts), leaking: leakSince !== null };
  return objectEvent("health", event);
}

/** The last event of each of these objects that has had one. The caller enqueues them in this transaction. */
export async function healthEvents(tx: Queryable, kind: HealthKind, ids: readonly string[]): Promise<OutboxMessage[]> {
  const owners = await lockOwners(tx, kind, ids);
  const rows = await lockRows(tx, kind, [...owners.keys()]);
  return rows
    .filter(({ version }) => version !== NO_EVENT_YET)
    .map((row) => healthEvent(owners.get(row.id) as Names, row, aggregateHealth(kind, row.reports, new Date(0))));
}

export interface HealthChange {
  id: string;
  before: HealthReports;
  after: HealthReports;
}

function timesOf(reports: HealthReports): HealthRow["confirmed"] {
  return Object.fromEntries(listReports(reports).map(({ report }) => [report.source, report.observed_at]));
}

interface Rewrite {
  row: HealthRow;
  history: HealthHistoryEntry[];
  events: OutboxMessage[];
  /** The rack that must count its leaking trays again (H22). */
  wakes: string | null;
}

function rewrite(kind: HealthKind, old: HealthRow, names: Names, reports: HealthReports, micros: number): Rewrite {
  const now = later(micros, 0);
  const [was, health] = [aggregateHealth(kind, old.reports, now), aggregateHealth(kind, reports, now)];
  const summary = summariseHealth(kind, reports, now);
  const leakSince = earliest(leakAlerts(reports));
  const hasLeakFlipped = !leakSince !== !old.leakSince;
  const isNews = hasLeakFlipped || !hasSameAlerts(was, health);
  const row: HealthRow = {
    id: old.id,
    reports,
    confirmed: timesOf(reports),
    summary,
    version: isNews ? nextVersion(old.version, micros) : old.version,
    alertSince: earliest(health.alerts),
    // A leak is one leak for as long as any source reports it.
    leakSince: leakSince && (old.leakSince ?? leakSince),
  };
  return {
    row,
    history: healthSignature(was) === healthSignature(health) ? [] : [{ objectId: old.id, health, at: now }],
    events: isNews ? [healthEvent(names, row, health)] : [],
    wakes: kind === "switch" && hasLeakFlipped ? names.rack_id : null,
  };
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
  const table = HEALTH_TABLES[kind];
  const owners = await lockOwners(tx, kind, ids);
  const blanks = [...owners.keys()].map((id) => ({ id, reports: NO_REPORTS, confirmed: {}, version: NO_EVENT_YET }));
  await insertRows(tx, table, blanks, sql`on conflict do nothing`);
  const rows = await lockRows(tx, kind, [...owners.keys()]);
  // That may have waited for a move or a rename, whose event must not be followed by one with the old names.
  const names = await lockOwners(tx, kind, ids);
  const micros = await nowMicros(tx);

  const changes: HealthChange[] = [];
  const repeats: Pick<HealthRow, "id" | "confirmed">[] = [];
  const rewrites: Rewrite[] = [];
  for (const row of rows) {
    const before = toHealthReports(row);
    const after = edit(before, row.id, later(micros, 0));
    changes.push({ id: row.id, before, after });
    if (after === before) continue;
    if (saySame(before, after)) repeats.push({ id: row.id, confirmed: timesOf(after) });
    else rewrites.push(rewrite(kind, row, names.get(row.id) as Names, after, micros));
  }

  await updateRows(tx, table, "id", repeats);
  await updateRows(
    tx,
    table,
    "id",
    rewrites.map(({ row }) => row),
  );
  await appendHealthHistory(
    tx,
    kind,
    rewrites.flatMap(({ history }) => history),
  );
  await enqueue(
    tx,
    siteOutbox,
    rewrites.flatMap(({ events }) => events),
  );
  await wakeRacks(
    tx,
    rewrites.map(({ wakes }) => wakes),
  );
  return changes;
}

/** A device names its own sensors, and a name that PostgreSQL refuses must not cost a batch its leaks. */
function storable(report: NewReport): NewReport {
  const named = <Named extends Probe>(probe: Named): Named =>
    probe.target === undefined ? probe : { ...probe, target: foreignText(probe.target) };
  return {
    ...report,
    successes: report.successes.map(named),
    alerts: report.alerts.map((alert) => ({ ...named(alert), message: foreignText(alert.message) })),
  };
}

/** Stores what our own probes found, by switch id. A report of leak detectors also renews the tray's verdict. */
export function recordProbes(tx: Queryable, found: ReadonlyMap<string, NewReport[]>): Promise<HealthChange[]> {
  return editHealth(tx, "switch", [...found.keys()], (reports, id, now) =>
    (found.get(id) ?? []).reduce((sum, report) => withOwnReport(sum, storable(report), now), reports),
  );
}

/**
 * Notes that these sources have looked again and found nothing new. It costs one statement, and waits for no lock.
 * A source that has no report is passed over.
 */
export async function confirmProbes(
  db: Queryable,
  ids: readonly string[],
  sources: readonly string[],
  kind: HealthKind = "switch",
): Promise<void> {
  if (ids.length === 0 || sources.length === 0) return;
  const table = HEALTH_TABLES[kind];
  const readsDetectors = sources.some((source) => DETECTOR_SOURCES.includes(source));
  await db.execute(sql`
    update ${table} set confirmed = confirmed || coalesce((
      select jsonb_object_agg(source, to_char(clock_timestamp() at time zone 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"'))
      from jsonb_object_keys(confirmed) as source
      where source = any(${sql.param(sources)})
        or ${readsDetectors} and source = ${OWN_SOURCES.trayLeak} and (summary->'hasLeakVerdict')::boolean), '{}')
    where id = any(array(select id from ${table} where ${anyOf(table.id, ids)} for no key update skip locked))`);
}
