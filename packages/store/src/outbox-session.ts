// A relay's own connection. Its queries run where its lock is held, so a relay that loses the lock can do no more.
import { LIFECYCLE_PREFIX } from "@signalbox/model";
import { and, gt, isNotNull, isNull, lt, type SQL, sql } from "drizzle-orm";
import { drizzle } from "drizzle-orm/node-postgres";
import type pg from "pg";
import { anyOf, fromNow } from "./bulk.ts";
import type { Database } from "./database.ts";
import { type Outbox, type OutboxMessage, outboxName } from "./outbox.ts";
import { PreparingClient } from "./preparing-client.ts";

export type OutboxRow = OutboxMessage & { id: number };

export interface OutboxSession {
  tryLock(): Promise<boolean>;
  pending(limit: number): Promise<OutboxRow[]>;
  published(afterId: number, limit: number): Promise<OutboxRow[]>;
  markPublished(rows: OutboxRow[]): Promise<void>;
  forgetPublished(olderThanMs: number): Promise<void>;
  close(): Promise<void>;
}

export async function openOutboxSession(db: Database, outbox: Outbox, onMessage: () => void): Promise<OutboxSession> {
  const client: pg.Client = new PreparingClient(db.$client.options);
  // The next query reports a lost connection.
  client.on("error", onMessage).on("notification", onMessage);
  await client.connect();
  const session = drizzle({ client, casing: "snake_case" });
  const read = (where: SQL | undefined, limit: number): Promise<OutboxRow[]> =>
    session.select().from(outbox).where(where).orderBy(outbox.id).limit(limit);

  return {
    async tryLock() {
      const name = outboxName(outbox);
      const { rows } = await client.query("select pg_try_advisory_lock(hashtext($1)) as held", [name]);
      // The timeout takes the lock from a relay that has frozen.
      if (rows[0].held) await client.query(`set idle_session_timeout = '15s'; listen ${name}`);
      return rows[0].held;
    },
    pending: (limit) => read(isNull(outbox.publishedAt), limit),
    published: (afterId, limit) => read(and(isNotNull(outbox.publishedAt), gt(outbox.id, afterId)), limit),
    async markPublished(rows) {
      // Only events are kept for sending again. A timer stands in for a lost wake-up.
      const ids = (events: boolean): number[] =>
        rows.filter(({ subject }) => subject.startsWith(LIFECYCLE_PREFIX) === events).map(({ id }) => id);
      await session.execute(sql`
        with woken as (delete from ${outbox} where published_at is null and ${anyOf(outbox.id, ids(false))})
        update ${outbox} set published_at = now() where published_at is null and ${anyOf(outbox.id, ids(true))}`);
    },
    async forgetPublished(olderThanMs) {
      await session.delete(outbox).where(lt(outbox.publishedAt, fromNow(-olderThanMs)));
    },
    close: () => client.end(),
  };
}
