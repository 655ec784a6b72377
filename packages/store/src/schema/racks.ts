// Racks and rollouts, in the schema `site`. Comments name each column's writer.
import type {
  AdoptedRack,
  AppliedManifest,
  Cycle,
  CyclePlan,
  HistoryNote,
  PassOutcome,
  Pause,
  ProblemCode,
  RackBefore,
  RackReason,
  RackState,
  RolloutPause,
  RolloutStop,
  RolloutStrategy,
  RolloutWait,
  UpdatePart,
} from "@signalbox/model";
import { sql } from "drizzle-orm";
import { bigint, bigserial, boolean, index, integer, jsonb, primaryKey, text, uuid } from "drizzle-orm/pg-core";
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

/** The manifests of each rack's last cycles that succeeded. Written by the rack controller. */
export const rackManifests = site.table(
  "rack_manifests",
  {
    rackId: text()
      .notNull()
      .references(() => racks.id, { onDelete: "cascade" }),
    part: text().$type<UpdatePart>().notNull(),
    applied: jsonb().$type<AppliedManifest>().notNull(),
  },
  (table) => [primaryKey({ columns: [table.rackId, table.part] })],
);

/** Opened, paused, resumed and cancelled by the API; run by the rack controller, under the row's lock. */
export const rollouts = site.table(
  "rollouts",
  {
    id: uuid().primaryKey(),
    sequence: bigserial({ mode: "number" }).unique(),
    requester: text().notNull(),
    maxConcurrent: integer().notNull(),
    maxFailures: integer().notNull(),
    waves: jsonb().$type<RolloutStrategy["waves"]>().notNull().default([]),
    window: jsonb().$type<RolloutStrategy["window"]>(),
    soakMs: bigint({ mode: "number" }),
    /** Whether a rack that already runs its manifest is left in service. */
    skipsCurrent: boolean().notNull().default(false),
    rollbackOf: uuid(),
    cancelledBy: text(),
    pause: jsonb().$type<RolloutPause>(),
    stop: jsonb().$type<RolloutStop>(),
    waitingFor: jsonb().$type<RolloutWait>(),
    /** The wave that is under way. Its soak begins when its racks have ended, and its check after that. */
    wave: integer().notNull().default(1),
    soakEndsAt: time(),
    checkBeganAt: time(),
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
    /** 0 for a rack that seems to need no update, until a reading has settled that. */
    wave: integer().notNull().default(1),
    reason: text().$type<RackReason>(),
    /** When its versions were last asked for, to see whether it needs the update. */
    askedAt: time(),
    before: jsonb().$type<RackBefore>(),
    /** It had failed when a person resumed the rollout, so it does not stop that again. */
    isAccepted: boolean().notNull().default(false),
  },
  (table) => [
    primaryKey({ columns: [table.rolloutId, table.position] }),
    index().on(table.rolloutId, table.state, table.position),
  ],
);
