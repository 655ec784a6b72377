// The component manager's private record of every call that changes a switch.
import type { ObjectKind } from "@signalbox/model";
import { sql } from "drizzle-orm";
import { boolean, index, pgSchema, text, uniqueIndex } from "drizzle-orm/pg-core";
import { outboxIn, time } from "./columns.ts";

export const ledger = pgSchema("ledger");

export const ledgerOutbox = outboxIn(ledger);

export type CallStatus = "in_flight" | "accepted" | "rejected" | "unsupported" | "failed" | "unknown";
export type JobStatus = "running" | "completed" | "failed" | "lost";

export const calls = ledger.table(
  "calls",
  {
    key: text().primaryKey(),
    /** What is locked. Unlike the id, a switch has it before it is discovered. */
    bmcMac: text().notNull(),
    nodeId: text().notNull(),
    action: text().notNull(),
    /** Who is woken when the call or its job ends. */
    waiterKind: text().$type<ObjectKind>().notNull(),
    waiterId: text().notNull(),
    status: text().$type<CallStatus>().notNull(),
    message: text().notNull().default(""),
    /** An intent that has no result by then has an unknown outcome. */
    deadline: time().notNull(),
    holdsLock: boolean().notNull(),
    jobId: text(),
    jobStatus: text().$type<JobStatus>(),
    pollId: text(),
    createdAt: time().notNull().defaultNow(),
  },
  (table) => [
    uniqueIndex("calls_lock").on(table.bmcMac).where(sql`${table.holdsLock}`),
    index().on(table.nodeId, table.jobId),
    index("calls_running").on(table.pollId).where(sql`${table.jobStatus} = 'running'`),
  ],
);

/** Jobs that one backend call reports on, such as the children of an RMS batch. It goes when the last one ends. */
export const polls = ledger.table(
  "polls",
  { id: text().primaryKey(), dueAt: time(), createdAt: time().notNull().defaultNow() },
  (table) => [index().on(table.dueAt)],
);
