// What subscribers have been told of attention, and the events that tell them of a change.
import { isDeepStrictEqual } from "node:util";
import {
  type AttentionEvent,
  attentionAnswer,
  formatMicros,
  formatVersion,
  nextVersion,
  parseVersion,
  type SiteAttention,
  type Troubled,
} from "@signalbox/model";
import { and, eq, isNull, sql } from "drizzle-orm";
import { anyOf, insertRows, later, nowMicros } from "../bulk.ts";
import type { Queryable } from "../database.ts";
import { beat } from "../heartbeats.ts";
import { enqueue, type OutboxMessage, objectEvent } from "../outbox.ts";
import { publishedAttention } from "../schema/attention.ts";
import { racks } from "../schema/racks.ts";
import { siteOutbox, switches } from "../schema/site.ts";
import { isPublishedFor } from "./columns.ts";

type Row = typeof publishedAttention.$inferSelect;

const keyOf = ({ kind, id }: Pick<Row, "kind" | "id">): string => `${kind} ${id}`;

function eventOf({ kind, id, name, rackId, version, answer, previousCause }: Row): OutboxMessage {
  const event: AttentionEvent = {
    ...(kind === "switch" && { switch_id: id, switch_name: name }),
    ...(kind === "site" && { site_part: id }),
    rack_id: rackId,
    timestamp: formatMicros(parseVersion(version).micros),
    version,
    needs_attention: answer !== null,
    ...answer,
    previous_cause: previousCause ?? undefined,
  };
  return objectEvent("attention", event);
}

/** Whoever publishes holds this row of the heartbeats, so that an older answer never follows a newer one. */
export const ATTENTION_TURN = "attention";

/** The last attention event of each of these objects, with its present name and rack. Most have never had one. */
export async function attentionEvents(
  tx: Queryable,
  kind: Row["kind"],
  ids: readonly string[],
): Promise<OutboxMessage[]> {
  const read = () =>
    tx
      .select({ row: publishedAttention, present: { name: switches.name, rackId: switches.rackId } })
      .from(publishedAttention)
      .leftJoin(switches, isPublishedFor("switch", switches.id))
      .where(and(eq(publishedAttention.kind, kind), anyOf(publishedAttention.id, ids)));
  if ((await read()).length === 0) return [];
  await beat(tx, ATTENTION_TURN);
  return (await read()).map(({ row, present }) => eventOf({ ...row, ...present }));
}

/** The ids of those that need attention and have no record, because they are only expected. */
export async function findAwaited(db: Queryable, kind: Row["kind"]): Promise<string[]> {
  const { id, clearedAt } = publishedAttention;
  const table = kind === "switch" ? switches : racks;
  const rows = await db
    .select({ id })
    .from(publishedAttention)
    .leftJoin(table, eq(table.id, id))
    .where(and(eq(publishedAttention.kind, kind), isNull(clearedAt), isNull(table.id)));
  return rows.map((row) => row.id);
}

/** For objects that are removed, and get a last event of their own. */
export async function forgetAttention(tx: Queryable, kind: Row["kind"], ids: readonly string[]): Promise<void> {
  await tx.delete(publishedAttention).where(and(eq(publishedAttention.kind, kind), anyOf(publishedAttention.id, ids)));
}

type Current = Pick<Row, "kind" | "id" | "name" | "rackId" | "answer"> & { hasRecord: boolean };

async function readOpen(tx: Queryable, kinds: Row["kind"][]): Promise<Row[]> {
  const { kind, clearedAt } = publishedAttention;
  return tx
    .select()
    .from(publishedAttention)
    .where(and(isNull(clearedAt), anyOf(kind, kinds)));
}

/**
 * Publishes how `troubled`, which is all that needs attention now, differs from what was last published. The caller
 * has taken `ATTENTION_TURN` before it looked.
 */
export async function publishAttention(tx: Queryable, troubled: readonly Troubled[]): Promise<void> {
  const current = troubled.map(({ attention, isAwaited, ...object }) => ({
    ...object,
    hasRecord: !isAwaited,
    answer: attentionAnswer(attention),
  }));
  await publishChanges(tx, await readOpen(tx, ["switch", "rack"]), current);
}

/** The same for the site's own problems. One that has no time of its own dates from when it was first published. */
export async function publishSiteAttention(tx: Queryable, problems: readonly SiteAttention[]): Promise<void> {
  if (problems.length + (await readOpen(tx, ["site"])).length === 0) return;
  await beat(tx, ATTENTION_TURN);
  const open = await readOpen(tx, ["site"]);
  const now = later(await nowMicros(tx), 0).toISOString();
  const current = problems.map(({ cause, code, detail, since }): Current => {
    const from = since?.toISOString() ?? open.find(({ id }) => id === detail)?.answer?.since ?? now;
    const answer = { cause, code, detail, since: from, suppressed: false, missing_switches: [] };
    return { kind: "site", id: detail, name: detail, rackId: null, hasRecord: false, answer };
  });
  await publishChanges(tx, open, current);
}

function rowsOf(tx: Queryable, objects: { id: string }[]) {
  const ids = objects.map(({ id }) => id);
  return tx
    .select()
    .from(publishedAttention)
    .where(and(anyOf(publishedAttention.kind, ["switch", "rack", "site"]), anyOf(publishedAttention.id, ids)));
}

/**
 * Leaves out those that have been removed since the look, or are being removed, and keeps the others until the commit.
 * So no event follows an object's last one.
 */
async function stillPresent(tx: Queryable, news: Current[], cleared: Row[]): Promise<[Current[], Row[]]> {
  const present = new Set<string>();
  for (const [kind, table] of [
    ["switch", switches],
    ["rack", racks],
  ] as const) {
    const ids = news.flatMap((one) => (one.kind === kind && one.hasRecord ? one.id : []));
    if (ids.length === 0) continue;
    const found = await tx
      .select({ id: table.id })
      .from(table)
      .where(anyOf(table.id, ids))
      .for("key share", { skipLocked: true });
    for (const { id } of found) present.add(keyOf({ kind, id }));
  }
  const kept = new Set((await rowsOf(tx, cleared).for("update", { skipLocked: true })).map(keyOf));
  return [
    news.filter((one) => !one.hasRecord || present.has(keyOf(one))),
    cleared.filter((row) => kept.has(keyOf(row))),
  ];
}

async function publishChanges(tx: Queryable, open: Row[], current: Current[]): Promise<void> {
  const told = new Map(open.map((row) => [keyOf(row), row]));
  const differing = current.filter((one) => {
    const last = told.get(keyOf(one));
    return last?.name !== one.name || last.rackId !== one.rackId || !isDeepStrictEqual(last.answer, one.answer);
  });
  const remaining = new Set(current.map(keyOf));
  const well = open.filter((row) => !remaining.has(keyOf(row)));
  if (differing.length + well.length === 0) return;

  const [news, cleared] = await stillPresent(tx, differing, well);
  const changes = [...news.map(({ hasRecord: _, ...one }) => one), ...cleared.map((row) => ({ ...row, answer: null }))];
  const earlier = await rowsOf(
    tx,
    news.filter((one) => !told.has(keyOf(one))),
  );
  for (const row of earlier) told.set(keyOf(row), row);
  const micros = await nowMicros(tx);
  const rows = changes.map((change): Row => {
    const last = told.get(keyOf(change));
    return {
      ...change,
      version: last ? nextVersion(last.version, micros) : formatVersion(1, micros),
      previousCause: last?.answer?.cause ?? null,
      clearedAt: change.answer ? null : later(micros, 0),
    };
  });
  await insertRows(
    tx,
    publishedAttention,
    rows,
    sql`on conflict (kind, id) do update set (name, rack_id, version, answer, previous_cause, cleared_at) =
      (excluded.name, excluded.rack_id, excluded.version, excluded.answer, excluded.previous_cause, excluded.cleared_at)`,
  );
  await enqueue(tx, siteOutbox, rows.map(eventOf));
}

/** For a stream that has been lost. The next look publishes each problem that still stands. */
export async function forgetSiteAttention(db: Queryable): Promise<void> {
  await db.delete(publishedAttention).where(eq(publishedAttention.kind, "site"));
}
