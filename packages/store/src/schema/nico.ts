// What is taken over from NICo and has no other home, in the schema `site`. Written by the API.
import type { PasswordFamily } from "@signalbox/model";
import { integer, jsonb, primaryKey, text } from "drizzle-orm/pg-core";
import { time } from "./columns.ts";
import { expectedSwitches, site } from "./site.ts";

/** It outlives the expected switch or rack, so that another import does not bring back what an operator has removed. */
export const nicoImports = site.table(
  "nico_imports",
  {
    kind: text().$type<"switch" | "rack">().notNull(),
    /** A BMC MAC, or a rack id. */
    key: text().notNull(),
    importedAt: time().notNull().defaultNow(),
  },
  (table) => [primaryKey({ columns: [table.kind, table.key] })],
);

/** The version of each site-wide password that devices are to have. Without a row, BMCs have version 0 and NVOS none. */
export const rotationTargets = site.table("rotation_targets", {
  family: text().$type<PasswordFamily>().primaryKey(),
  targetVersion: integer().notNull(),
  startedAt: time().notNull(),
  /** Who asked, and why. */
  request: jsonb(),
});

export const rotationRecords = site.table(
  "rotation_records",
  {
    bmcMac: text()
      .notNull()
      .references(() => expectedSwitches.bmcMac, { onDelete: "cascade" }),
    family: text().$type<PasswordFamily>().notNull(),
    /** Null until a version is confirmed. */
    currentVersion: integer(),
    attempts: integer().notNull(),
    lastAttemptAt: time(),
    lastError: text(),
    quarantinedUntil: time(),
  },
  (table) => [primaryKey({ columns: [table.bmcMac, table.family] })],
);
