// Holds and drain requests, in the schema `site`. They name racks that may have no record, or may lose it.
import type { Waiter } from "@signalbox/model";
import { sql } from "drizzle-orm";
import { index, jsonb, primaryKey, text } from "drizzle-orm/pg-core";
import { time } from "./columns.ts";
import { site } from "./site.ts";

/** Written by the API. A row past its end counts for nothing, and the component manager removes it. */
export const holds = site.table(
  "holds",
  {
    rackId: text().notNull(),
    holder: text().notNull(),
    reason: text().notNull(),
    takenBy: text().notNull(),
    takenAt: time().notNull(),
    endsAt: time(),
  },
  (table) => [primaryKey({ columns: [table.rackId, table.holder] })],
);

/** Written by whatever waits. A row that has lapsed is treated as a hold past its end is. */
export const drainRequests = site.table(
  "drain_requests",
  {
    rackId: text().notNull(),
    waiterKind: text().$type<Waiter["kind"]>().notNull(),
    waiterId: text().notNull(),
    requester: text().notNull(),
    since: time().notNull(),
    lapsesAt: time().notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.rackId, table.waiterKind, table.waiterId] }),
    index().on(table.waiterKind, table.waiterId),
  ],
);

/** The newest event on each rack's `holds` subject. Whoever writes the two tables above locks this row first. */
export const holdSubjects = site.table(
  "hold_subjects",
  {
    rackId: text().primaryKey(),
    published: jsonb(),
    version: text().notNull(),
    /** When the first of the rack's holds ends, or of its drain requests lapses. */
    dueAt: time(),
  },
  (table) => [index().on(table.dueAt).where(sql`${table.dueAt} is not null`)],
);
