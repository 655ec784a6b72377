// Private to the component manager's API, so that no controller's login can change it.
import { sql } from "drizzle-orm";
import { bigint, boolean, index, json, pgSchema, primaryKey, text, uuid } from "drizzle-orm/pg-core";
import { time } from "./columns.ts";

export const audit = pgSchema("audit");

export const auditEntries = audit.table(
  "entries",
  {
    id: bigint({ mode: "bigint" }).primaryKey().generatedAlwaysAsIdentity(),
    at: time().notNull().defaultNow(),
    requester: text().notNull(),
    via: text().notNull(),
    role: text().notNull(),
    method: text().notNull(),
    request: json().notNull().default({}),
    /** A gRPC status. Empty while the call runs, and for good if the process died in it. */
    result: text().notNull().default(""),
    message: text().notNull().default(""),
    response: json().notNull().default({}),
    /** False for an entry of version 0.1.0, until its targets have been read from its text. */
    isIndexed: boolean().notNull().default(false),
  },
  (table) => [
    index().on(table.at),
    index().on(table.requester, table.id),
    index("entries_unindexed").on(table.id).where(sql`not ${table.isIndexed}`),
  ],
);

/** The switches and racks that each entry concerns, however its request spelt them. */
export const auditTargets = audit.table(
  "targets",
  {
    entryId: bigint({ mode: "bigint" })
      .notNull()
      .references(() => auditEntries.id, { onDelete: "cascade" }),
    /** `switch:` and a BMC MAC, which a switch has before it appears and keeps when it is renamed, or `rack:` and an id. */
    target: text().notNull(),
    /** Those that the call opened or joined on it. */
    operationIds: uuid().array().notNull(),
  },
  (table) => [primaryKey({ columns: [table.target, table.entryId] }), index().on(table.entryId)],
);

/** The console's sessions that were ended before their time. */
export const endedSessions = audit.table(
  "ended_sessions",
  {
    name: text().notNull(),
    /** Empty for all of the person's sessions that began before `endedAt`. */
    sessionId: text().notNull(),
    endedAt: time().notNull().defaultNow(),
    /** By then every session that the row ends has run out. */
    expiresAt: time().notNull(),
  },
  (table) => [primaryKey({ columns: [table.name, table.sessionId] })],
);
