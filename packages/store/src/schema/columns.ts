import { sql } from "drizzle-orm";
import { bigserial, index, jsonb, type PgSchema, text, timestamp } from "drizzle-orm/pg-core";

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
      id: bigserial({ mode: "number" }).primaryKey(),
      subject: text().notNull(),
      messageId: text().notNull(),
      payload: text().notNull(),
      publishedAt: time(),
    },
    (table) => [index("outbox_pending").on(table.id).where(sql`${table.publishedAt} is null`)],
  );
