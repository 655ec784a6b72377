import {
  type HealthKind,
  type HealthReport,
  type HealthReports,
  type HealthSummary,
  NO_SUMMARY,
} from "@signalbox/model";
import { sql } from "drizzle-orm";
import { bigserial, index, jsonb, type PgColumn, text } from "drizzle-orm/pg-core";
import { time } from "./columns.ts";
import { racks } from "./racks.ts";
import { site, switches } from "./site.ts";

/** Written through `editHealth`, by whoever has a report. A row is made with its object's first one. */
const healthOf = (kind: HealthKind, owner: () => PgColumn) =>
  site.table(
    `${kind}_health` as string,
    {
      id: text().primaryKey().references(owner, { onDelete: "cascade" }),
      reports: jsonb().$type<HealthReports>().notNull(),
      /** When each source last gave or confirmed its report. It is apart, so that a repeat does not rewrite the reports. */
      confirmed: jsonb().$type<Record<string, string>>().notNull(),
      /** Like the columns below, it follows from the reports, and spares a query of many objects from reading them. */
      summary: jsonb().$type<HealthSummary>().notNull().default(NO_SUMMARY),
      /** Of the last event. */
      version: text().notNull(),
      /** Null unless the aggregate has an alert. */
      alertSince: time(),
      /** Null unless a source reports a leak. */
      leakSince: time(),
    },
    (table) => [
      index(`${kind}_health_unwell`)
        .on(table.id)
        .where(sql`coalesce(${table.alertSince}, ${table.leakSince}) is not null`),
    ],
  );

export const switchHealth = healthOf("switch", () => switches.id);
export const rackHealth = healthOf("rack", () => racks.id);

/** Written with each change of an aggregate (H10). It outlives the object. */
export const healthHistory = site.table(
  "health_history",
  {
    id: bigserial({ mode: "number" }).primaryKey(),
    kind: text().$type<HealthKind>().notNull(),
    objectId: text().notNull(),
    health: jsonb().$type<HealthReport>().notNull(),
    at: time().notNull(),
    removedAt: time(),
  },
  (table) => [
    index().on(table.objectId, table.kind, table.id),
    index().on(table.removedAt).where(sql`${table.removedAt} is not null`),
  ],
);
