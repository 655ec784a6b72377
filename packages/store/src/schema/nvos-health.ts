// What the component manager keeps of its own probes of NVOS, and of its answers to leaks. Nobody else writes these.
import type { NvosCounts, NvosDetails } from "@signalbox/model";
import { index, integer, jsonb, type PgColumn, text } from "drizzle-orm/pg-core";
import { time } from "./columns.ts";
import { site, switches } from "./site.ts";

const switchId = (): PgColumn => switches.id;

export interface PortRecord {
  /** `address:port`. */
  target: string;
  /** When it last took a connection. Absent if it never has. */
  openAt?: string;
  /** The failures in a row, and the time of the first. */
  failing?: { count: number; since: string };
}

/** The TCP probes of each switch that has been Ready (H26). */
export const portProbes = site.table(
  "port_probes",
  {
    id: text().primaryKey().references(switchId, { onDelete: "cascade" }),
    /** By the id of the probe. */
    ports: jsonb().$type<Partial<Record<string, PortRecord>>>().notNull().default({}),
    /** When the switch was last seen to be off, or at work that restarts it. */
    downAt: time(),
    dueAt: time(),
  },
  (table) => [index().on(table.dueAt)],
);

/** H25. */
export const nvosStatuses = site.table("nvos_statuses", {
  id: text().primaryKey().references(switchId, { onDelete: "cascade" }),
  counts: jsonb().$type<NvosCounts>().notNull(),
  details: jsonb().$type<NvosDetails>().notNull(),
  readAt: time().notNull(),
});

/** The one power-off that a leak is owed (X39). A row lasts as long as its leak. */
export const leakPowerOffs = site.table("leak_power_offs", {
  id: text().primaryKey().references(switchId, { onDelete: "cascade" }),
  leakSince: time().notNull(),
  revision: integer().notNull().default(1),
  /** `unsure`: it was sent, and only the tray's power can show what came of it. */
  state: text().$type<"owed" | "sending" | "unsure" | "done">().notNull().default("owed"),
  /** When the last attempt began, or ended once it has. */
  triedAt: time(),
  failures: integer().notNull().default(0),
  /** Why the last attempt did not succeed. */
  problem: text(),
  dueAt: time(),
});
