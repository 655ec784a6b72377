import type { ObservedVersions } from "@signalbox/model";
import { index, integer, jsonb, text } from "drizzle-orm/pg-core";
import { time } from "./columns.ts";
import { site, switches } from "./site.ts";

/** The versions that each switch has been seen to run (X40). Written by the component manager; others only ask for a reading. */
export const switchVersions = site.table(
  "switch_versions",
  {
    id: text()
      .primaryKey()
      .references(() => switches.id, { onDelete: "cascade" }),
    observed: jsonb().$type<ObservedVersions>().notNull().default({}),
    /** What the newest event says, and that event's version. */
    published: jsonb().$type<Record<string, string>>().notNull().default({}),
    eventVersion: text(),
    /** When a reading was last asked for. It is owed for as long as no reading has begun since. */
    wantedAt: time().notNull().defaultNow(),
    /** When the last reading began, and why it fell short if it did. */
    askedAt: time(),
    problem: text(),
    /** Readings in a row that are worth trying again soon. */
    failures: integer().notNull().default(0),
    /** How many flashes have been sent, and the last one's key. A reading that one has overtaken is dropped. */
    flashes: integer().notNull().default(0),
    flashKey: text(),
    dueAt: time(),
  },
  (table) => [index().on(table.dueAt)],
);
