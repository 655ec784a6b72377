// Private to the component manager's API, so that no controller's login can change it.
import { bigint, index, json, pgSchema, text } from "drizzle-orm/pg-core";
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
  },
  (table) => [index().on(table.at), index().on(table.requester, table.id)],
);
