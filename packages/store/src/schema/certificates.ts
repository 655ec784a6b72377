// Certificates as they have been seen in use. Nothing is decided from these: they are for `certificate list`.
import type { LoadedCertificate, PortKind } from "@signalbox/model";
import { index, jsonb, primaryKey, text } from "drizzle-orm/pg-core";
import { time } from "./columns.ts";
import { expectedSwitches, site } from "./site.ts";

// The return type is drizzle's builders, which can only be inferred.
const facts = () => ({
  fingerprint: text().notNull(),
  subject: text().notNull(),
  issuer: text().notNull(),
  notBefore: time().notNull(),
  notAfter: time().notNull(),
  observedAt: time().notNull(),
});

/** What each port served at its last handshake. The explorer writes the BMC's, and the component manager NVOS's. */
export const switchCertificates = site.table(
  "switch_certificates",
  {
    bmcMac: text()
      .notNull()
      .references(() => expectedSwitches.bmcMac, { onDelete: "cascade" }),
    port: text().$type<PortKind>().notNull(),
    ...facts(),
  },
  (table) => [
    primaryKey({ columns: [table.bmcMac, table.port] }),
    index().on(table.notAfter, table.bmcMac, table.port),
  ],
);

/** The certificates that clients have shown to the API. The component manager writes them. */
export const clientCertificates = site.table(
  "client_certificates",
  {
    name: text().notNull(),
    keyId: text().notNull(),
    /** Every name that a rule may know it by. */
    names: jsonb().$type<string[]>().notNull(),
    /** As PEM, to tell later whether its CA is still trusted. */
    chain: jsonb().$type<string[]>().notNull(),
    ...facts(),
  },
  (table) => [primaryKey({ columns: [table.fingerprint] })],
);

/** Every service writes its own row, and the API those of the console and the DHCP adapters. */
export const loadedCertificates = site.table(
  "loaded_certificates",
  {
    service: text().notNull(),
    replica: text().notNull(),
    /** Its times are stored as text. */
    certificates: jsonb().$type<LoadedCertificate[]>().notNull(),
    reportedAt: time().notNull(),
  },
  (table) => [primaryKey({ columns: [table.service, table.replica] })],
);
