import type { Doubt, IdentityOverride } from "@signalbox/model";
import { sql } from "drizzle-orm";
import { boolean, index, integer, jsonb, text } from "drizzle-orm/pg-core";
import { time } from "./columns.ts";
import { expectedSwitches, site } from "./site.ts";

/** What is known of whether each expected switch's addresses lead to it (X34). A row is made with its expected switch. */
export const identities = site.table(
  "identities",
  {
    bmcMac: text()
      .primaryKey()
      .references(() => expectedSwitches.bmcMac, { onDelete: "cascade" }),

    // Whoever changes an address, or reads the port.
    addressDoubt: jsonb().$type<Doubt>(),
    bmcDoubt: jsonb().$type<Doubt>(),
    nvosDoubt: jsonb().$type<Doubt>(),
    /** As NVOS first gave it. It is not known to equal the BMC's on every tray, so each is compared with its own record. */
    nvosSerial: text(),

    // The component manager.
    /** Why NVOS could not be read when it was last asked. */
    nvosProblem: text(),
    failures: integer().notNull().default(0),
    /** Whether the last reading in the background had its login refused. The next one is then not brought forward. */
    isLoginRefused: boolean().notNull().default(false),
    /** From then on, a reading takes in all that NVOS says of its health. Null until it has been read once. */
    statusDueAt: time(),
    /** The last flash that may have given the BMC a new certificate, and until when that is expected. */
    bmcFlash: jsonb().$type<{ key: string; until: string }>(),

    // The API.
    override: jsonb().$type<IdentityOverride>(),

    // Every writer.
    dueAt: time(),
  },
  (table) => [
    index().on(table.dueAt).where(sql`${table.dueAt} is not null`),
    index("identities_nvos_serial").on(table.nvosSerial).where(sql`${table.nvosSerial} is not null`),
    index("identities_in_doubt")
      .on(table.bmcMac)
      .where(sql`coalesce(${table.addressDoubt}, ${table.bmcDoubt}, ${table.nvosDoubt}) is not null`),
  ],
);
