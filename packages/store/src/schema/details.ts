// What switches and racks are called and where they are, in the schema `site`.
import type { Metadata, RackDetails, SwitchDetails } from "@signalbox/model";
import { sql } from "drizzle-orm";
import { bigint, bigserial, index, integer, jsonb, text } from "drizzle-orm/pg-core";
import { time } from "./columns.ts";
import { racks } from "./racks.ts";
import { site, switches } from "./site.ts";

/** The newest event on each switch's `details` subject. Written by whoever holds the switch's lock. */
export const switchDetails = site.table("switch_details", {
  id: text()
    .primaryKey()
    .references(() => switches.id, { onDelete: "cascade" }),
  published: jsonb().$type<SwitchDetails>().notNull(),
  version: text().notNull(),
});

/** The same of racks, and their own metadata. It is apart from the rack's row, so that an import need not lock that. */
export const rackDetails = site.table("rack_details", {
  id: text()
    .primaryKey()
    .references(() => racks.id, { onDelete: "cascade" }),
  published: jsonb().$type<RackDetails>(),
  version: text().notNull(),
  /** Null until the first edit, and the expected rack's metadata holds. `declared` is what was last taken from that. */
  edited: jsonb().$type<{ own: Metadata; declared: Metadata }>(),
  metadataVersion: text().notNull(),
});

/** When each switch's slot and tray are next read. Written by the component manager; others only make it due. */
export const placements = site.table(
  "placements",
  {
    id: text()
      .primaryKey()
      .references(() => switches.id, { onDelete: "cascade" }),
    revision: bigint({ mode: "number" }).notNull().default(1),
    failures: integer().notNull().default(0),
    dueAt: time(),
  },
  (table) => [index().on(table.dueAt)],
);

/** What removed switches were known by, so that their history, operations and audit entries can still be found. */
export const removedSwitches = site.table(
  "removed_switches",
  {
    sequence: bigserial({ mode: "number" }).primaryKey(),
    id: text().notNull(),
    bmcMac: text(),
    /** Its id, names, serial numbers and MACs, in lower case. */
    names: text().array().notNull(),
    removedAt: time().notNull().default(sql`clock_timestamp()`),
  },
  (table) => [index().using("gin", table.names), index().on(table.removedAt)],
);
