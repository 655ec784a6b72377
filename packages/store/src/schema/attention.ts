// What attention needs beyond the objects' own records (X37).
import type { AttentionAnswer, ProblemCode } from "@signalbox/model";
import { sql } from "drizzle-orm";
import { index, jsonb, primaryKey, text } from "drizzle-orm/pg-core";
import { time } from "./columns.ts";
import { racks } from "./racks.ts";
import { expectedSwitches, site } from "./site.ts";

/** The last attention event of each object that has had one. Written by the component manager. It outlives the object. */
export const publishedAttention = site.table(
  "published_attention",
  {
    kind: text().$type<"switch" | "rack" | "site">().notNull(),
    /** For a switch that has not been discovered, its BMC MAC. For the site, the part that fails. */
    id: text().notNull(),
    name: text().notNull(),
    rackId: text(),
    version: text().notNull(),
    /** Null once the object needs no attention any more. */
    answer: jsonb().$type<AttentionAnswer>(),
    previousCause: text().$type<AttentionAnswer["cause"]>(),
    clearedAt: time(),
  },
  (table) => [primaryKey({ columns: [table.kind, table.id] }), index().on(table.clearedAt)],
);

/** What our calls have lately done to each tray. Written by the component manager; the explorer clears `power`. */
export const recentCalls = site.table("recent_calls", {
  bmcMac: text()
    .primaryKey()
    .references(() => expectedSwitches.bmcMac, { onDelete: "cascade" }),
  power: text().$type<"on" | "off">(),
  powerAt: time(),
  flashEndedAt: time(),
  refusedSince: time(),
  refusedAt: time(),
  refusalCode: text().$type<ProblemCode>(),
  backendAddress: text(),
});

/** The switches that have been removed from a rack, or moved out of it, so that it can name what it lacks (X26). */
export const rackDepartures = site.table(
  "rack_departures",
  {
    rackId: text()
      .notNull()
      .references(() => racks.id, { onDelete: "cascade" }),
    switchId: text().notNull(),
    name: text().notNull(),
    bmcMac: text(),
    at: time().notNull().default(sql`now()`),
  },
  (table) => [primaryKey({ columns: [table.rackId, table.switchId] })],
);

/** When each controller last gave a sign of life, and when attention was last published. Each writes its own row. */
export const heartbeats = site.table("heartbeats", {
  name: text().primaryKey(),
  at: time().notNull(),
});
