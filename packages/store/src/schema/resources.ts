// Configuration resources, in the schema `site`. Comments name each column's writer.
import {
  type Difference,
  type Drift,
  GAP_FAULTS,
  type PassOutcome,
  type Pause,
  type ResourceConditions,
  type ResourceSpec,
  type Selector,
  type SelectorGap,
} from "@signalbox/model";
import { type SQL, sql } from "drizzle-orm";
import {
  bigint,
  bigserial,
  boolean,
  index,
  integer,
  jsonb,
  primaryKey,
  text,
  uniqueIndex,
  uuid,
} from "drizzle-orm/pg-core";
import { time } from "./columns.ts";
import { expectedSwitches, site } from "./site.ts";

/** The resource does not hold as it is now declared. Waiting for a claim is no failure. */
export const IS_FAILING: SQL = sql`(observed_generation = generation
  and conditions @> '[{"type": "Ready", "status": "False"}]' and not conditions @> '[{"reason": "Locked"}]')`;

const declared = () => ({
  kind: text().notNull(),
  name: text().notNull(),
  spec: jsonb().$type<ResourceSpec>().notNull(),
  generation: integer().notNull(),
  changedBy: text().notNull(),
  changedAt: time().notNull(),
  pause: jsonb().$type<Pause>(),
  isAnnotated: boolean().notNull(),
  applySet: text(),
});

/** Selectors, and the documents of kinds that belong to the site. Written by the API. */
export const declarations = site.table(
  "declarations",
  { id: text().primaryKey(), ...declared(), selector: jsonb().$type<Selector>() },
  (table) => [index("declarations_rack").on(sql`(${table.selector}->>'rack')`)],
);

export const resources = site.table(
  "resources",
  {
    // The API, and for a selector the config controller.
    id: uuid().primaryKey(),
    bmcMac: text()
      .notNull()
      .references(() => expectedSwitches.bmcMac, { onDelete: "cascade" }),
    ...declared(),
    declarationId: text().references(() => declarations.id),

    // The config controller.
    conditions: jsonb().$type<ResourceConditions>(),
    observedGeneration: integer().notNull().default(0),
    appliedGeneration: integer().notNull().default(0),
    details: jsonb().$type<object>(),
    drift: jsonb().$type<Drift>(),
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
    index().on(table.declarationId).where(sql`${table.declarationId} is not null`),
    index().on(table.applySet).where(sql`${table.applySet} is not null`),
    // A newcomer may not get a host name that its selector has given to another switch.
    index("resources_hostname").on(sql`(${table.spec}->>'hostname')`),
    index().on(table.dueAt).where(sql`${table.dueAt} is not null`),
  ],
);

/** Written by the config controller. The API records a deletion, and clears the rows of a selector that it applies. */
export const selectorGaps = site.table(
  "selector_gaps",
  {
    bmcMac: text()
      .notNull()
      .references(() => expectedSwitches.bmcMac, { onDelete: "cascade" }),
    declarationId: text()
      .notNull()
      .references(() => declarations.id, { onDelete: "cascade" }),
    reason: text().$type<SelectorGap["reason"]>().notNull(),
    message: text().notNull(),
    since: time().notNull(),
  },
  (table) => [primaryKey({ columns: [table.bmcMac, table.declarationId] }), index().on(table.declarationId)],
);

export const IS_GAP_FAULT = sql.raw(`reason in (${GAP_FAULTS.map((reason) => `'${reason}'`).join(", ")})`);

/**
 * Switches that the config controller is to match against the selectors again. Others only add rows, and there is no
 * foreign key, so that none of them ever waits for it.
 */
export const matchRequests = site.table(
  "match_requests",
  {
    id: bigserial({ mode: "number" }).primaryKey(),
    bmcMac: text().notNull(),
    dueAt: time().notNull().defaultNow(),
  },
  (table) => [index().on(table.bmcMac), index().on(table.dueAt)],
);

/** Written by the config controller. It outlives the resource and its switch. */
export const driftRepairs = site.table(
  "drift_repairs",
  {
    id: bigserial({ mode: "number" }).primaryKey(),
    bmcMac: text().notNull(),
    switchName: text().notNull(),
    rackId: text(),
    kind: text().notNull(),
    name: text().notNull(),
    generation: integer().notNull(),
    fields: jsonb().$type<Difference[]>().notNull(),
    foundAt: time().notNull(),
    repairedAt: time().notNull(),
  },
  (table) => [index().on(table.bmcMac, table.id), index().on(table.rackId, table.id), index().on(table.repairedAt)],
);
