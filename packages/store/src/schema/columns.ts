import { sql } from "drizzle-orm";
import { bigserial, jsonb, type PgSchema, text, timestamp, uniqueIndex } from "drizzle-orm/pg-core";

// The return types are drizzle's builders, which can only be inferred.

export const time = () => timestamp({ withTimezone: true });

export const metadata = () => ({
  name: text().notNull(),
  description: text().notNull(),
  labels: jsonb().$type<Record<string, string>>().notNull(),
});

/** Messages that were committed with a change, and that a relay takes to JetStream. */
export const outboxIn = (schema: PgSchema) =>
  schema.table(
    "outbox",
    {
      id: bigserial({ mode: "number" }).notNull(),
      subject: text().notNull(),
      messageId: text().notNull(),
      payload: text().notNull(),
      traceparent: text(),
      createdAt: time().notNull().defaultNow(),
      publishedAt: time(),
    },
    // With an index over all rows, the planner would look for the few pending ones among the many published.
    (table) => [
      uniqueIndex("outbox_pending").on(table.id).where(sql`${table.publishedAt} is null`),
      uniqueIndex("outbox_published").on(table.id).where(sql`${table.publishedAt} is not null`),
    ],
  );
