// Fills a lifecycle stream that has lost its events, or that is ahead of a restored database.
import {
  formatVersion,
  parseRackState,
  parseSwitchState,
  parseVersion,
  rackStateEvent,
  switchStateEvent,
} from "@signalbox/model";
import {
  conditionsEvents,
  type Database,
  enqueue,
  findAwaited,
  forgetSiteAttention,
  inTransaction,
  lockRacks,
  lockSwitches,
  type OutboxMessage,
  publishRackDetails,
  publishSwitchDetails,
  type Queryable,
  rackEvent,
  republishHolds,
  republishTopics,
  siteOutbox,
  switchEvent,
} from "@signalbox/store";
import { lifecycleStream, rackHistory, racks, switches, switchHistory } from "@signalbox/store/site";
import { gt, sql } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";

const PAGE = 250;

/** Subscribers drop a version that is not later than the last they saw, which may be from after the backup. */
function asPublished<Stored extends { stateVersion: string }>(record: Stored, restoredMicros: number): Stored {
  const { counter, micros } = parseVersion(record.stateVersion);
  return { ...record, stateVersion: formatVersion(counter, Math.max(micros, restoredMicros)) };
}

async function previousStates<State>(
  tx: Queryable,
  owner: PgColumn,
  records: { id: string; stateVersion: string }[],
  parse: (stored: unknown) => State,
): Promise<Map<string, State>> {
  // What comes before a first version is the history of an earlier life.
  const ids = records.filter(({ stateVersion }) => parseVersion(stateVersion).counter > 1).map(({ id }) => id);
  const { rows } = await tx.execute<{ asked: string; state: unknown }>(sql`
    select asked, state from unnest(${sql.param(ids)}::text[]) as asked,
      lateral (select state from ${owner.table} where ${owner} = asked order by id desc offset 1 limit 1) as previous`);
  return new Map(rows.map(({ asked, state }) => [asked, parse(state)]));
}

async function switchEvents(tx: Queryable, ids: string[], restoredMicros: number): Promise<OutboxMessage[]> {
  const records = await lockSwitches(tx, ids);
  const previous = await previousStates(tx, switchHistory.switchId, records, parseSwitchState);
  const states = records.map((record) =>
    switchEvent(switchStateEvent(asPublished(record, restoredMicros), previous.get(record.id) ?? null)),
  );
  return [...states, ...(await conditionsEvents(tx, ids))];
}

async function rackEvents(tx: Queryable, ids: string[], restoredMicros: number): Promise<OutboxMessage[]> {
  const records = await lockRacks(tx, ids);
  const previous = await previousStates(tx, rackHistory.rackId, records, parseRackState);
  return records.map((record) =>
    rackEvent(rackStateEvent(asPublished(record, restoredMicros), previous.get(record.id) ?? null)),
  );
}

const KINDS = [
  { kind: "switch", table: switches, eventsOf: switchEvents, publishDetails: publishSwitchDetails },
  { kind: "rack", table: racks, eventsOf: rackEvents, publishDetails: publishRackDetails },
] as const;

/**
 * Unless the stream that was created at this time is the one that has been fed so far, puts every subject's newest event
 * in the outbox, a page for each step. A refill that is left unfinished begins again with the next relay.
 */
export async function* refillStream(db: Database, createdAt: string): AsyncGenerator<void> {
  // A site's first stream lacks nothing: all its events are still in the outbox.
  await db.insert(lifecycleStream).values({ createdAt }).onConflictDoNothing();
  const [fed] = await db.select().from(lifecycleStream);
  if (!fed || fed.createdAt === createdAt) return;

  for (const { kind, table, eventsOf, publishDetails } of KINDS) {
    for (let after = ""; ; ) {
      const page = await db
        .select({ id: table.id })
        .from(table)
        .where(gt(table.id, after))
        .orderBy(table.id)
        .limit(PAGE);
      const ids = page.map(({ id }) => id);
      if (ids.length === 0) break;
      await inTransaction(db, async (tx) => {
        await enqueue(tx, siteOutbox, await eventsOf(tx, ids, fed.restoredMicros));
        await publishDetails(tx, ids, "again");
        await republishTopics(tx, kind, ids);
      });
      after = ids.at(-1) as string;
      yield;
    }
    await inTransaction(db, async (tx) => republishTopics(tx, kind, await findAwaited(tx, kind)));
  }
  await forgetSiteAttention(db);
  await republishHolds(db);
  await db.update(lifecycleStream).set({ createdAt });
}
