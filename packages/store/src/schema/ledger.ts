// The component manager's private record of every call that changes a switch.
import type { ObjectKind, Outcome, ProblemCode } from "@signalbox/model";
import { sql } from "drizzle-orm";
import { index, jsonb, pgSchema, primaryKey, text, uuid } from "drizzle-orm/pg-core";
import { outboxIn, time } from "./columns.ts";

export const ledger = pgSchema("ledger");

export const ledgerOutbox = outboxIn(ledger);

/** One row for each switch of a call. */
export const calls = ledger.table(
  "calls",
  {
    key: text().notNull(),
    /** Unlike the id, a switch has this before it is discovered. */
    bmcMac: text().notNull(),
    nodeId: text().notNull(),
    action: text().notNull(),
    /** Who is woken when the call or its job ends. */
    waiterKind: text().$type<ObjectKind>().notNull(),
    waiterId: text().notNull(),
    status: text().$type<Outcome>().notNull(),
    message: text().notNull().default(""),
    failureCode: text().$type<ProblemCode>(),
    /** An intent that has no result by then has an unknown outcome. */
    deadline: time().notNull(),
    /** For a flash or a reset: should its outcome be unknown, it may go on until then (X32). */
    settlesAt: time(),
    jobId: text(),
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
