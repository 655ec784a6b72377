// What is taken over from NICo and has no other home, in the schema `site`. Written by the API.
import { primaryKey, text } from "drizzle-orm/pg-core";
import { time } from "./columns.ts";
import { site } from "./site.ts";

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
