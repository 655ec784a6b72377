// Observed versions: asking for a reading, marking them as outdated, and their events (X40).
import {
  currentVersions,
  formatVersion,
  nextVersion,
  stamp,
  type VersionMap,
  type VersionsEvent,
} from "@signalbox/model";
import { eq, type SQL, sql } from "drizzle-orm";
import { anyOf, NOW_MICROS, updateRows } from "./bulk.ts";
import type { Queryable } from "./database.ts";
import { type OutboxMessage, objectEvent } from "./outbox.ts";
import { switches } from "./schema/site.ts";
import { switchVersions } from "./schema/versions.ts";
import { selectByKeys } from "./select-by-keys.ts";

export type VersionsRecord = typeof switchVersions.$inferSelect;

/** In milliseconds, so that it reads back as it was stored. */
const NOW: SQL = sql`date_trunc('milliseconds', clock_timestamp())`;

const selectVersions = selectByKeys((db, keys) =>
  db.select().from(switchVersions).where(anyOf(switchVersions.id, keys)),
);

/** By switch id. A switch of which no reading has been asked for is left out. */
export async function readVersions(db: Queryable, ids: readonly string[]): Promise<Map<string, VersionsRecord>> {
  if (ids.length === 0) return new Map();
  return new Map((await selectVersions(db, ids)).map((row) => [row.id, row]));
}

export async function readCurrentVersions(db: Queryable, ids: readonly string[]): Promise<Map<string, VersionMap>> {
  return new Map([...(await readVersions(db, ids))].map(([id, { observed }]) => [id, currentVersions(observed)]));
}

/** Has these switches read now. With `ifLacking`, only those whose last reading is missing or fell short. */
export async function requestVersions(tx: Queryable, ids: readonly string[], which?: "ifLacking"): Promise<void> {
  if (ids.length === 0) return;
  const isLacking = sql`own.asked_at is null or own.asked_at <= own.wanted_at or own.problem is not null`;
  await tx.execute(sql`
    insert into ${switchVersions} as own (id, wanted_at, due_at)
    select id, ${NOW}, now() from ${switches} where ${anyOf(switches.id, ids)} order by id for key share
    on conflict (id) do update set wanted_at = excluded.wanted_at, due_at = excluded.due_at, failures = 0
    where ${which ? isLacking : sql`true`}`);
}

/** For flashes that are about to be sent. However one ends, its switch is read again. */
export async function outdateVersions(
  tx: Queryable,
  flashes: readonly { id: string; flashKey: string }[],
): Promise<void> {
  await updateRows(
    tx,
    switchVersions,
    "id",
    flashes,
    sql`flashes = own.flashes + 1, failures = 0, problem = null, wanted_at = ${NOW}, due_at = now()`,
    sql`observed = (
      select coalesce(jsonb_object_agg(key, value || '{"isOutdated": true}'), '{}') from jsonb_each(own.observed))`,
  );
}

export interface LockedVersions {
  row: VersionsRecord;
  names: Pick<VersionsEvent, "switch_id" | "switch_name" | "rack_id">;
  nowMicros: number;
}

export async function lockVersions(tx: Queryable, ids: readonly string[]): Promise<LockedVersions[]> {
  const { id } = switchVersions;
  // A join cannot lock one of its tables by a name that has a schema.
  await tx.select({ id }).from(switchVersions).where(anyOf(id, ids)).orderBy(id).for("no key update");
  return tx
    .select({
      row: switchVersions,
      names: { switch_id: switches.id, switch_name: switches.name, rack_id: switches.rackId },
      nowMicros: NOW_MICROS,
    })
    .from(switchVersions)
    .innerJoin(switches, eq(switches.id, id))
    .where(anyOf(id, ids));
}

/** The next event of a switch whose row is locked. The caller stores its version. */
export function nextVersionsEvent(
  { row, names, nowMicros }: LockedVersions,
  versions: VersionsEvent["versions"],
): { eventVersion: string; message: OutboxMessage } {
  const eventVersion = nextVersion(row.eventVersion ?? formatVersion(0, 0), nowMicros);
  const event: VersionsEvent = { ...names, ...stamp(eventVersion), versions, previous_versions: row.published };
  return { eventVersion, message: objectEvent("versions", event) };
}

/** The newest events of these switches once more, for the caller to enqueue in this transaction. */
export async function versionsEvents(tx: Queryable, ids: readonly string[]): Promise<OutboxMessage[]> {
  const events = (await lockVersions(tx, ids))
    .filter(({ row }) => row.eventVersion !== null)
    .map((one) => ({ id: one.row.id, ...nextVersionsEvent(one, one.row.published) }));
  await updateRows(tx, switchVersions, "id", events);
  return events.map(({ message }) => message);
}
