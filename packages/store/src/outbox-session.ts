// A relay's own connection. Its queries run where its lock is held, so a relay that loses the lock can do no more.
import { LIFECYCLE_PREFIX } from "@signalbox/model";
import { and, gt, isNotNull, isNull, lt, lte, type SQL, sql } from "drizzle-orm";
import { drizzle } from "drizzle-orm/node-postgres";
import { anyOf, fromNow } from "./bulk.ts";
import type { Database } from "./database.ts";
import { type Outbox, type OutboxMessage, outboxName } from "./outbox.ts";

export type OutboxRow = OutboxMessage & { id: number; publishedAt: Date | null };

export interface OutboxSession {
  /** The service has a new login, so this session should make way for another. */
  isOutdated(): boolean;
  tryLock(): Promise<boolean>;
  pending(limit: number): Promise<OutboxRow[]>;
  published(afterId: number, limit: number): Promise<OutboxRow[]>;
  markPublished(rows: OutboxRow[]): Promise<void>;
  /** Sets the time of publication of these published rows to now. */
  restartPublishedAt(rows: OutboxRow[]): Promise<void>;
  /** Sets it back to what it was when they were read. */
  restorePublishedAt(rows: OutboxRow[]): Promise<void>;
  prune(olderThanMs: number, throughId?: number): Promise<void>;
  close(): Promise<void>;
}

export async function openOutboxSession(db: Database, outbox: Outbox, onMessage: () => void): Promise<OutboxSession> {
  const client = await db.$client.session();
  // The next query reports a lost connection.
  client.on("error", onMessage).on("notification", onMessage);
  const session = drizzle({ client, casing: "snake_case" });
  const isPublished = isNotNull(outbox.publishedAt);
  const read = (where: SQL | undefined, limit: number): Promise<OutboxRow[]> =>
    session.select().from(outbox).where(where).orderBy(outbox.id).limit(limit);

  return {
    isOutdated: () => client.isOutdated,
    async tryLock() {
      const name = outboxName(outbox);
      const { rows } = await client.query("select pg_try_advisory_lock(hashtext($1)) as held", [name]);
      // The timeout takes the lock from a relay that has frozen.
      if (rows[0].held) await client.query(`set idle_session_timeout = '15s'; listen ${name}`);
      return rows[0].held;
    },
    pending: (limit) => read(isNull(outbox.publishedAt), limit),
    published: (afterId, limit) => read(and(isPublished, gt(outbox.id, afterId)), limit),
    async markPublished(rows) {
      // Only events are kept for a replay. A lost wake-up only delays its object until the object's timer fires.
      const ids = (events: boolean): number[] =>
        rows.filter(({ subject }) => subject.startsWith(LIFECYCLE_PREFIX) === events).map(({ id }) => id);
      await session.execute(sql`
        with woken as (delete from ${outbox} where published_at is null and ${anyOf(outbox.id, ids(false))})
        update ${outbox} set published_at = now() where published_at is null and ${anyOf(outbox.id, ids(true))}`);
    },
    async restartPublishedAt(rows) {
      const ids = rows.map(({ id }) => id);
      await session
        .update(outbox)
        .set({ publishedAt: fromNow(0) })
        .where(and(isPublished, anyOf(outbox.id, ids)));
    },
    async restorePublishedAt(rows) {
      const ids = rows.map(({ id }) => id);
      const times = rows.map(({ publishedAt }) => publishedAt);
      await session.execute(sql`
        update ${outbox} set published_at = earlier.published_at
        from unnest(${sql.param(ids)}::bigint[], ${sql.param(times)}::timestamptz[]) as earlier (id, published_at)
        where ${isPublished} and ${outbox.id} = earlier.id`);
    },
    async prune(olderThanMs, throughId = Number.MAX_SAFE_INTEGER) {
      await session.delete(outbox).where(and(lt(outbox.publishedAt, fromNow(-olderThanMs)), lte(outbox.id, throughId)));
    },
    close: () => client.end(),
  };
}
