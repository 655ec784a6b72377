// The component manager's private record of every call that changes a switch.
import type { ObjectKind } from "@signalbox/model";
import { sql } from "drizzle-orm";
import { boolean, index, jsonb, pgSchema, primaryKey, text, uniqueIndex, uuid } from "drizzle-orm/pg-core";
import { outboxIn, time } from "./columns.ts";

export const ledger = pgSchema("ledger");

export const ledgerOutbox = outboxIn(ledger);

export type CallStatus =
  "in_flight" | "accepted" | "rejected" | "invalid" | "unsupported" | "failed" | "unknown" | "withdrawn";
export type JobStatus = "queued" | "running" | "verifying" | "completed" | "failed" | "lost";

/** One row for each switch of a call. */
export const calls = ledger.table(
  "calls",
  {
    key: text().notNull(),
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
    /** The backend's id for all the jobs of the call. */
    batchId: text(),
    /** Set while the job runs. */
    pollId: uuid(),
    /** The trace that its job's polls and end belong to. */
    traceparent: text(),
    createdAt: time().notNull().defaultNow(),
  },
  (table) => [
    primaryKey({ columns: [table.key, table.bmcMac] }),
    uniqueIndex("calls_lock").on(table.bmcMac).where(sql`${table.holdsLock}`),
    index().on(table.nodeId),
    index().on(table.createdAt),
    index("calls_running").on(table.pollId).where(sql`${table.pollId} is not null`),
  ],
);

/** Jobs that one backend call reports on, such as the children of an RMS batch. It goes when the last one ends. */
export const polls = ledger.table(
  "polls",
  {
    id: uuid().primaryKey(),
    /** What the backend is asked about. */
    backendId: text().notNull(),
    /** Of the access token that was sent, to keep it out of the reason for a failure. */
    tokenPrint: jsonb().$type<{ length: number; digest: string }>(),
    dueAt: time(),
    createdAt: time().notNull().defaultNow(),
  },
  (table) => [index().on(table.dueAt)],
);
