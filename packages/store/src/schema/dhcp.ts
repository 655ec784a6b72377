// Nothing here refers to the inventory: a lease may come before its switch is expected, and a suppression outlives both.
import { sql } from "drizzle-orm";
import { bigserial, index, primaryKey, text } from "drizzle-orm/pg-core";
import { time } from "./columns.ts";
import { site } from "./site.ts";

/** MACs that a subsystem must leave alone. Requested by the switch controller, and lifted through the API. */
export const bmcSuppressions = site.table(
  "bmc_suppressions",
  {
    mac: text().notNull(),
    subsystem: text().$type<"site_explorer" | "dhcp">().notNull(),
    source: text().notNull(),
    /** Tells a suppression from an earlier one of the same MAC. */
    id: bigserial({ mode: "number" }).unique(),
    reason: text().notNull(),
    requestedAt: time().notNull().defaultNow(),
    /** Written by the explorer; for `dhcp` by the API, when a server reports a refusal. */
    acknowledgedAt: time(),
    /** Written by the API: the DHCP servers that have loaded it, and when all that follow the list had. */
    loadedBy: text().array().notNull().default([]),
    loadedAt: time(),
  },
  (table) => [
    primaryKey({ columns: [table.mac, table.subsystem, table.source] }),
    index("bmc_suppressions_unacknowledged").on(table.subsystem).where(sql`${table.acknowledgedAt} is null`),
  ],
);

/** Each MAC's last lease, kept past its end until the address goes to another MAC. Written by the API. */
export const leases = site.table(
  "leases",
  {
    mac: text().primaryKey(),
    address: text().notNull(),
    hostname: text().notNull(),
    server: text().notNull(),
    /** Null for a lease without end. */
    expiresAt: time(),
    reportedAt: time().notNull().defaultNow(),
  },
  (table) => [index().on(table.address)],
);

/** DHCP servers that follow the suppression list. Written by the API. */
export const dhcpFollowers = site.table("dhcp_followers", {
  server: text().primaryKey(),
  liveUntil: time().notNull(),
});
