// The rotation of passwords, in the schema `site`.
import type { PasswordFamily, ProblemCode } from "@signalbox/model";
import { sql } from "drizzle-orm";
import { bigserial, boolean, index, integer, jsonb, primaryKey, text } from "drizzle-orm/pg-core";
import { time } from "./columns.ts";
import { expectedSwitches, site, switches } from "./site.ts";

/** The version that devices are to have. Without a row, BMCs have version 0 and NVOS none. Written by the API. */
export const rotationTargets = site.table("rotation_targets", {
  family: text().$type<PasswordFamily>().primaryKey(),
  targetVersion: integer().notNull(),
  perSwitch: boolean().notNull().default(false),
  startedAt: time().notNull(),
  /** `reason` and `initiator`, as in NICo. It has `own` when Signalbox published the version. */
  request: jsonb(),
});

/**
 * Written by the switch controller. Any other writer locks the switch and raises its revision, so the controller's
 * commit holds only while these are as it loaded them.
 */
export const rotationRecords = site.table(
  "rotation_records",
  {
    bmcMac: text()
      .notNull()
      .references(() => expectedSwitches.bmcMac, { onDelete: "cascade" }),
    family: text().$type<PasswordFamily>().notNull(),
    currentVersion: integer(),
    currentPerSwitch: boolean().notNull().default(false),
    passwordSetAt: time(),
    setByHand: boolean().notNull().default(false),
    stagedVersion: integer(),
    stagedPerSwitch: boolean().notNull().default(false),
    jobId: text(),
    attempts: integer().notNull(),
    failures: integer().notNull().default(0),
    lastAttemptAt: time(),
    lastError: text(),
    lastErrorCode: text().$type<ProblemCode>(),
    quarantinedUntil: time(),
    forced: boolean().notNull().default(false),
  },
  (table) => [
    primaryKey({ columns: [table.bmcMac, table.family] }),
    index("rotation_records_unsettled").on(table.bmcMac).where(sql`staged_version is not null or failures > 0`),
  ],
);

/** The switches that wait for a turn to rotate, and those that have one. Written by the switch controller and the API. */
export const rotationTurns = site.table(
  "rotation_turns",
  {
    switchId: text()
      .primaryKey()
      .references(() => switches.id, { onDelete: "cascade" }),
    position: bigserial({ mode: "number" }).notNull(),
    /** It was forced, or its password is uncertain. */
    isUrgent: boolean().notNull().default(false),
    /** Null while it waits. */
    grantedAt: time(),
  },
  (table) => [
    index("rotation_turns_waiting").on(sql`(not is_urgent)`, table.position).where(sql`granted_at is null`),
    index("rotation_turns_granted").on(table.grantedAt).where(sql`granted_at is not null`),
  ],
);
