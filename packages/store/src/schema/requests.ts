// The ids of requests that have started work, so that a repeat of one starts nothing.
import { customType, index, integer, primaryKey, text, uuid } from "drizzle-orm/pg-core";
import { time } from "./columns.ts";
import { ledger } from "./ledger.ts";

const bytes = customType<{ data: Buffer }>({ dataType: () => "bytea" });

export const requests = ledger.table(
  "requests",
  {
    requester: text().notNull(),
    id: text().notNull(),
    method: text().notNull(),
    /** A hash of the request without its secrets. */
    fingerprint: text().notNull(),
    /** The call that is answering it. One that takes over changes this, after which the other can commit no work. */
    attempt: uuid().notNull().unique(),
    leaseEndsAt: time().notNull(),
    /** The gRPC status of the answer. Null until there is one. */
    status: integer(),
    message: text().notNull().default(""),
    /** The encoded response, or for an error its refusal. */
    answer: bytes(),
    createdAt: time().notNull().defaultNow(),
  },
  (table) => [primaryKey({ columns: [table.requester, table.id] }), index().on(table.createdAt)],
);

/** What a request that has no answer yet has started. Each row is committed together with that work. */
export const requestWork = ledger.table(
  "request_work",
  {
    attempt: uuid()
      .notNull()
      .references(() => requests.attempt, { onDelete: "cascade", onUpdate: "cascade" }),
    target: text().notNull(),
    /** Of the operation, the rollout or the like. Null while nothing has been started for the target. */
    workId: text(),
  },
  (table) => [primaryKey({ columns: [table.attempt, table.target] })],
);
