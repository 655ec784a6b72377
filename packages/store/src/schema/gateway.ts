// Private to bmc-gateway.
import { sql } from "drizzle-orm";
import { boolean, index, integer, pgSchema, text, timestamp, uniqueIndex } from "drizzle-orm/pg-core";

export const gateway = pgSchema("gateway");

/** What all replicas must know before they send a login to a BMC. */
export const bmcs = gateway.table("bmcs", {
  mac: text().primaryKey(),
  /** The SHA-256 fingerprint of its certificate. */
  pin: text(),
  /** The key of the last flash after which another certificate was given its one chance (X34). */
  spentFlash: text(),
  /** Until then, one call is finding out whether its login works, and the others wait. */
  tryingUntil: timestamp({ withTimezone: true }),
  /** Since the last login that worked. */
  refusals: integer().notNull().default(0),
  /** The logins that it refused, as HMACs under a key that is in the vault. */
  refusedLogins: text().array().notNull().default(sql`'{}'`),
  heldUntil: timestamp({ withTimezone: true }),
  /** A new password may have been sent, and no login has shown yet which one the BMC has. */
  isChanging: boolean().notNull().default(false),
  /** Tries of an uncertain login whose answers a crash has lost. The BMC may have counted each as a failure. */
  unanswered: integer().notNull().default(0),
});

/** The ledger. A rejected call leaves no row, since its key may be used again. */
export const resets = gateway.table(
  "resets",
  {
    key: text().primaryKey(),
    mac: text().notNull(),
    kind: text().$type<"RESTART_SYSTEM" | "FACTORY_RESET_BMC">().notNull(),
    outcome: text().$type<"in_flight" | "completed" | "unsupported" | "failed" | "unknown">().notNull(),
    message: text().notNull(),
    startedAt: timestamp({ withTimezone: true }).notNull().defaultNow(),
    deadline: timestamp({ withTimezone: true }).notNull(),
  },
  (table) => [
    uniqueIndex("one_reset_at_a_time").on(table.mac).where(sql`${table.outcome} = 'in_flight'`),
    index().on(table.mac, table.startedAt),
    index().on(table.startedAt),
  ],
);
