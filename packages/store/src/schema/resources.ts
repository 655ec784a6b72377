// Configuration resources, in the schema `site`. Comments name each column's writer.
import type { PassOutcome, Pause, ResourceConditions, ResourceSpec } from "@signalbox/model";
import { type SQL, sql } from "drizzle-orm";
import { bigint, boolean, index, integer, jsonb, text, uniqueIndex, uuid } from "drizzle-orm/pg-core";
import { time } from "./columns.ts";
import { expectedSwitches, site } from "./site.ts";

/** The resource does not hold as it is now declared. Waiting for a claim is no failure. */
export const IS_FAILING: SQL = sql`(observed_generation = generation
  and conditions @> '[{"type": "Ready", "status": "False"}]' and not conditions @> '[{"reason": "Locked"}]')`;

export const resources = site.table(
  "resources",
  {
    // The API.
    id: uuid().primaryKey(),
    bmcMac: text()
      .notNull()
      .references(() => expectedSwitches.bmcMac, { onDelete: "cascade" }),
    kind: text().notNull(),
    name: text().notNull(),
    spec: jsonb().$type<ResourceSpec>().notNull(),
    generation: integer().notNull(),
    changedBy: text().notNull(),
    changedAt: time().notNull(),
    pause: jsonb().$type<Pause>(),
    isAnnotated: boolean().notNull(),

    // The config controller.
    conditions: jsonb().$type<ResourceConditions>(),
    observedGeneration: integer().notNull().default(0),
    appliedGeneration: integer().notNull().default(0),
    details: jsonb().$type<object>(),
    checkedAt: time(),
    outcome: jsonb().$type<PassOutcome>(),
    retries: integer().notNull().default(0),

    // Every writer, and whoever changes what holds the resource back.
    revision: bigint({ mode: "number" }).notNull().default(1),
    dueAt: time().defaultNow(),
  },
  (table) => [
    uniqueIndex("resources_identity").on(table.bmcMac, table.kind, table.name),
    index("resources_failing").on(table.bmcMac).where(IS_FAILING),
    index().on(table.dueAt).where(sql`${table.dueAt} is not null`),
  ],
);
