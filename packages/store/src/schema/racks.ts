// Racks and rollouts, in the schema `site`. Comments name each column's writer.
import type {
  AdoptedRack,
  Cycle,
  CyclePlan,
  HistoryNote,
  PassOutcome,
  Pause,
  ProblemCode,
  RackState,
} from "@signalbox/model";
import { sql } from "drizzle-orm";
import { bigint, bigserial, index, integer, jsonb, primaryKey, text, uuid } from "drizzle-orm/pg-core";
import { time } from "./columns.ts";
import { site } from "./site.ts";

/** A rack's profile and metadata are those of its expected rack. */
export const racks = site.table(
  "racks",
  {
    // Whoever first puts a switch in it.
    id: text().primaryKey(),
    createdAt: time().notNull(),

    // The API, and for a rollout the rack controller. The controller clears a request when it has ended.
    deleted: time(),
    pause: jsonb().$type<Pause>(),
    maintenanceRequested: jsonb().$type<Cycle>(),
    terminationRequested: text(),

    // The rack controller.
    state: jsonb().$type<RackState>().notNull(),
    stateVersion: text().notNull(),
    outcome: jsonb().$type<PassOutcome>(),
    slaEndsAt: time(),
    retries: integer().notNull(),
    callKey: text(),
    failureCode: text().$type<ProblemCode>(),
    cycle: jsonb().$type<Cycle>(),
    fabricMembers: jsonb().$type<string[]>(),
    adoption: jsonb().$type<AdoptedRack>(),

    // Every writer.
    revision: bigint({ mode: "number" }).notNull(),
    dueAt: time(),
  },
  (table) => [index().on(table.dueAt)],
);

/**
 * The timer of a wake-up, in case its message is lost. Added by whoever changes what a rack reads, and deleted by the
 * pass that has seen the change. The rack's own timer would not do: its row may be locked, and a pass that was loaded
 * before the change would overwrite it.
 */
export const rackWakeUps = site.table(
  "rack_wake_ups",
  {
    id: bigserial({ mode: "number" }).primaryKey(),
    rackId: text().notNull(),
    dueAt: time().notNull().default(sql`now() + interval '5 seconds'`),
  },
  (table) => [index().on(table.rackId), index().on(table.dueAt)],
);

/** Written with each transition. It outlives the rack. */
export const rackHistory = site.table(
  "rack_history",
  {
    id: bigserial({ mode: "number" }).primaryKey(),
    rackId: text().notNull(),
    state: jsonb().$type<RackState>().notNull(),
    version: text().notNull(),
    note: text().$type<HistoryNote>(),
    removedAt: time(),
  },
  (table) => [
    index().on(table.rackId, table.id),
    index().on(table.removedAt).where(sql`${table.removedAt} is not null`),
  ],
);

/** Opened and cancelled by the API; run by the rack controller, under the row's lock. */
export const rollouts = site.table(
  "rollouts",
  {
    id: uuid().primaryKey(),
    sequence: bigserial({ mode: "number" }).unique(),
    requester: text().notNull(),
    maxConcurrent: integer().notNull(),
    maxFailures: integer().notNull(),
    cancelledBy: text(),
    state: text().$type<"running" | "succeeded" | "failed" | "cancelled">().notNull(),
    message: text().notNull().default(""),
    requestedAt: time().notNull().defaultNow(),
    endedAt: time(),
    dueAt: time(),
  },
  (table) => [index().on(table.dueAt).where(sql`${table.dueAt} is not null`), index().on(table.endedAt)],
);

export const rolloutRacks = site.table(
  "rollout_racks",
  {
    rolloutId: uuid()
      .notNull()
      .references(() => rollouts.id, { onDelete: "cascade" }),
    position: integer().notNull(),
    rackId: text().notNull(),
    plan: jsonb().$type<CyclePlan>().notNull(),
    state: text().$type<"waiting" | "running" | "succeeded" | "failed" | "skipped">().notNull(),
    operationId: uuid(),
    message: text().notNull().default(""),
  },
  (table) => [
    primaryKey({ columns: [table.rolloutId, table.position] }),
    index().on(table.rolloutId, table.state, table.position),
  ],
);
