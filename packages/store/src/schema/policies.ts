// FirmwarePolicies, in the schema `site`. Their documents are declarations. Comments name each column's writer.
import type { PolicyRack, PolicyReadiness, PolicyRollout, PolicyStop } from "@signalbox/model";
import { sql } from "drizzle-orm";
import { bigint, boolean, index, integer, jsonb, primaryKey, text, uuid } from "drizzle-orm/pg-core";
import { time } from "./columns.ts";
import { declarations } from "./resources.ts";
import { site } from "./site.ts";

export const policies = site.table("policies", {
  // The API.
  id: text()
    .primaryKey()
    .references(() => declarations.id, { onDelete: "cascade" }),
  name: text().notNull().unique(),
  manifestName: text().notNull(),
  /** The generation that the API last saw, by which it knows a change from a repetition. */
  declaredGeneration: integer().notNull(),

  // The rack controller. The API clears the first three when a person lets the policy go on, and a recovery sets a stop.
  stop: jsonb().$type<PolicyStop>(),
  rollout: jsonb().$type<PolicyRollout>(),
  /** Null until there has been a pass since the last request. */
  readiness: jsonb().$type<PolicyReadiness>(),
  /** The manifest that its racks were compared with, and when. */
  checkedDigest: text(),
  checkedAt: time(),
  /** Rollbacks up to this sequence number of rollouts have been taken note of. */
  seenRollback: bigint({ mode: "number" }).notNull(),

  // Every writer.
  revision: bigint({ mode: "number" }).notNull().default(1),
  dueAt: time().defaultNow(),
});

/** Written by whoever holds the lock of the policy. A policy may name a rack that does not exist. */
export const policyRacks = site.table(
  "policy_racks",
  {
    policyId: text()
      .notNull()
      .references(() => policies.id, { onDelete: "cascade" }),
    rackId: text().notNull(),
    match: text().$type<PolicyRack["match"]>().notNull(),
    standing: text().$type<PolicyRack["standing"]>().notNull(),
    detail: text().notNull(),
    problem: text().$type<NonNullable<PolicyRack["problem"]>>(),
    operationId: uuid(),
    updates: integer().notNull(),
    isUnproven: boolean().notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.policyId, table.rackId] }),
    index().on(table.rackId).where(sql`${table.problem} is not null`),
  ],
);
