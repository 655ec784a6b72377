// The schema that the controllers, the explorer and the API share. Comments name each column's writer.
import type {
  AdoptedSwitch,
  Adoption,
  Attempts,
  BringUpStep,
  ConditionTimes,
  FabricManagerStatus,
  Failure,
  Finding,
  HistoryNote,
  MaintenanceRequest,
  Metadata,
  OperationKind,
  OperationSlot,
  OperationState,
  PassOutcome,
  Pause,
  Phase,
  ProblemCode,
  ReprovisionRequest,
  Resolution,
  ResumeRequest,
  SkippedStep,
  SwitchState,
  TrayIdentity,
  UpdateStatus,
} from "@signalbox/model";
import { type SQL, sql } from "drizzle-orm";
import {
  bigint,
  bigserial,
  boolean,
  index,
  integer,
  jsonb,
  pgSchema,
  text,
  uniqueIndex,
  uuid,
} from "drizzle-orm/pg-core";
import { metadata, outboxIn, time } from "./columns.ts";

export const site = pgSchema("site");

export const siteOutbox = outboxIn(site);

/** One row, about the stream that the outbox has fed. Written by the relay, and by a restore. */
export const lifecycleStream = site.table("lifecycle_stream", {
  id: boolean().primaryKey().default(true),
  /** As NATS gives it. It tells a stream from an earlier one of the same name. Null after a restore. */
  createdAt: text(),
  restoredMicros: bigint({ mode: "number" }).notNull().default(0),
});

/** Written by the API. */
export const expectedRacks = site.table("expected_racks", {
  rackId: text().primaryKey(),
  rackProfileId: text().notNull(),
  ...metadata(),
  adoption: jsonb().$type<Adoption>(),
});

/** Written by the API. Logins are in the vault, at the two paths. */
export const expectedSwitches = site.table(
  "expected_switches",
  {
    bmcMac: text().primaryKey(),
    id: uuid().notNull(),
    serialNumber: text().notNull(),
    ...metadata(),
    rackId: text(),
    bmcIp: text(),
    nvosIp: text(),
    /** The primary port comes first. */
    nvosMacs: text().array().notNull(),
    bmcRetainCredentials: boolean(),
    bmcLoginPath: text().notNull(),
    nvosLoginPath: text(),
    /** The removal of a decommissioned switch clears it. */
    adoption: jsonb().$type<Adoption>(),
  },
  (table) => [index().on(table.id), index().on(table.rackId), index().on(table.bmcIp), index().on(table.nvosIp)],
);

/** Every declared MAC, BMC or NVOS, so that none has two owners. Written by the API. */
export const expectedMacs = site.table(
  "expected_macs",
  {
    mac: text().primaryKey(),
    bmcMac: text()
      .notNull()
      .references(() => expectedSwitches.bmcMac, { onDelete: "cascade" }),
  },
  (table) => [index().on(table.bmcMac)],
);

/** True of the few explorations that may bear on attention. */
export const IS_AMISS: SQL = sql`(problem_since is not null or needs_operator or not reachable or power_state = 'off')`;

/** What is known of each expected switch's BMC. Written by the explorer; the API only makes it due. */
export const explorations = site.table(
  "explorations",
  {
    bmcMac: text()
      .primaryKey()
      .references(() => expectedSwitches.bmcMac, { onDelete: "cascade" }),
    revision: bigint({ mode: "number" }).notNull().default(1),
    dueAt: time(),
    /** Until then the BMC is read often, because its power has just been switched. */
    watchUntil: time(),
    /** Set when its switch is removed: the time that an operator has to remove the expected record too. */
    notBefore: time(),
    failures: integer().notNull().default(0),
    problem: text(),
    /** Null with no problem, and for one that an earlier version recorded, until the BMC is next probed. */
    problemCode: text().$type<ProblemCode>(),
    problemSince: time(),
    needsOperator: boolean().notNull().default(false),
    /** Whether the BMC answered at all when it was last asked, even if only to refuse. */
    reachable: boolean(),
    powerState: text(),
    health: text(),
    observedAt: time(),
    /** A site_explorer.EndpointExplorationReport as JSON. */
    report: jsonb(),
    /** Null when the firmware has changed, and it is read at once. */
    inventoryDueAt: time(),
    /** The first probe from then on also reads the sensors. */
    sensorsDueAt: time(),
    /** The leak detectors that each probe reads. Null until they have been found. */
    detectors: jsonb().$type<{ link: string; label: string }[]>(),
  },
  (table) => [index().on(table.dueAt), index("explorations_amiss").on(table.bmcMac).where(IS_AMISS)],
);

/** Looks at a BMC that may be under way, in any replica of the explorer or in the gateway. Written by the explorer. */
export const probes = site.table(
  "probes",
  {
    id: uuid().primaryKey(),
    bmcMac: text().notNull(),
    /** The gateway has given up by then, whatever became of the replica that asked. */
    endsBy: time().notNull(),
  },
  (table) => [index().on(table.bmcMac)],
);

export const switches = site.table(
  "switches",
  {
    // The explorer. The API also edits the metadata.
    id: text().primaryKey(),
    ...metadata(),
    metadataVersion: text().notNull(),
    declaredMetadata: jsonb().$type<Metadata>(),
    serialNumber: text().notNull(),
    bmcMac: text()
      .unique()
      .references(() => expectedSwitches.bmcMac),
    rackId: text(),

    // The rack controller. The switch controller also clears the request, when it leaves ReProvisioning.
    isPrimary: boolean().notNull().default(false),
    reprovisioningRequested: jsonb().$type<ReprovisionRequest>(),
    firmwareUpgradeStatus: jsonb().$type<UpdateStatus>(),
    nvosUpdateStatus: jsonb().$type<UpdateStatus>(),
    fabricManagerStatus: jsonb().$type<FabricManagerStatus>(),

    // The API. The controller clears a request when it has ended.
    deleted: time(),
    pause: jsonb().$type<Pause>(),
    maintenanceRequested: jsonb().$type<MaintenanceRequest>(),
    resumeRequested: jsonb().$type<ResumeRequest>(),
    decommissionRequested: boolean().notNull().default(false),
    resolution: jsonb().$type<Resolution>(),

    // The component manager.
    passwordOwed: text(),

    // The switch controller. The component manager also keeps slot and tray current, and a move forgets them.
    state: jsonb().$type<SwitchState>().notNull(),
    stateVersion: text().notNull(),
    outcome: jsonb().$type<PassOutcome>(),
    phase: text().$type<Phase>().notNull(),
    slaEndsAt: time(),
    retries: integer().notNull(),
    callKey: text(),
    attempts: jsonb().$type<Attempts>().notNull(),
    failure: jsonb().$type<Failure>(),
    bringUpFailure: jsonb().$type<Failure<BringUpStep>>(),
    skippedSteps: jsonb().$type<SkippedStep[]>().notNull(),
    slotNumber: integer(),
    trayIndex: integer(),
    findings: jsonb().$type<Finding[]>().notNull().default([]),
    adoption: jsonb().$type<AdoptedSwitch>(),
    tray: jsonb().$type<TrayIdentity>(),
    reprovisioning: jsonb().$type<ReprovisionRequest>(),

    // Every writer.
    conditionTimes: jsonb().$type<ConditionTimes>().notNull(),
    revision: bigint({ mode: "number" }).notNull(),
    dueAt: time(),
  },
  (table) => [
    index().on(table.dueAt).where(sql`${table.dueAt} is not null`),
    index().on(table.rackId),
    uniqueIndex("switches_one_primary").on(table.rackId).where(sql`${table.isPrimary}`),
    index("switches_name").on(sql`lower(${table.name})`),
    index("switches_serial_number").on(sql`lower(${table.serialNumber})`),
    index("switches_id_prefix").on(table.id.op("text_pattern_ops")),
  ],
);

/** Written with each transition. It outlives the switch. */
export const switchHistory = site.table(
  "switch_history",
  {
    id: bigserial({ mode: "number" }).primaryKey(),
    switchId: text().notNull(),
    state: jsonb().$type<SwitchState>().notNull(),
    version: text().notNull(),
    phase: text().$type<Phase>().notNull(),
    note: text().$type<HistoryNote>(),
    removedAt: time(),
  },
  (table) => [
    index().on(table.switchId, table.id),
    index().on(table.removedAt).where(sql`${table.removedAt} is not null`),
  ],
);

/** Ports whose address is known. The explorer records them; the controller links NVOS ports during bring-up. */
export const interfaces = site.table(
  "interfaces",
  {
    mac: text()
      .primaryKey()
      .references(() => expectedMacs.mac, { onDelete: "cascade" }),
    id: uuid().notNull().defaultRandom(),
    kind: text().$type<"bmc" | "nvos">().notNull(),
    address: text().notNull(),
    switchId: text().references(() => switches.id, { onDelete: "set null" }),
  },
  (table) => [index().on(table.switchId)],
);

/** Opened and cancelled by the API; ended by a controller or, when direct, by the component manager. */
export const operations = site.table(
  "operations",
  {
    id: uuid().primaryKey(),
    sequence: bigserial({ mode: "number" }).unique(),
    /** A rack or switch id; for a switch that has not been discovered, its BMC MAC. */
    target: text().notNull(),
    slot: text().$type<OperationSlot>().notNull(),
    kind: text().$type<OperationKind>().notNull(),
    requester: text().notNull(),
    state: text().$type<OperationState>().notNull(),
    message: text().notNull().default(""),
    /** Why it failed. The first release stored none. */
    code: text().$type<ProblemCode>(),
    /** What could not be verified before one of its calls was sent (X34). Written by the component manager. */
    notes: text().array().notNull().default(sql`'{}'`),
    /** An admin has let its calls through holds (X43). */
    overridesHolds: boolean().notNull().default(false),
    requestedAt: time().notNull().defaultNow(),
    endedAt: time(),
    /** The request's trace, which all work on the target continues while this is open. */
    traceparent: text(),
    /** A rack's cycle. For a direct operation, what the component manager needs to see it through, and its timer. */
    plan: jsonb(),
    dueAt: time(),
    /** The operation that ended and left this work to be finished. */
    parentId: uuid(),
  },
  (table) => [
    index().on(table.target, table.sequence),
    index().on(table.dueAt).where(sql`${table.dueAt} is not null`),
    index().on(table.endedAt).where(sql`${table.endedAt} is not null`),
    index().on(table.parentId).where(sql`${table.parentId} is not null`),
    index("operations_members")
      .using("gin", sql`coalesce(nullif(${table.plan}->'members', 'null'), ${table.plan}->'scope')`)
      .where(sql`${table.slot} = 'rack'`),
    index("operations_open").on(table.sequence).where(sql`${table.endedAt} is null`),
    uniqueIndex("operations_one_per_slot")
      .on(table.target, table.slot)
      .where(sql`${table.endedAt} is null and ${table.slot} <> 'direct'`),
  ],
);

/** Firmware manifests, stored once however many switches they are for. Written by whoever is first to use one. */
export const manifests = site.table("manifests", {
  /** The SHA-256 of the body. */
  digest: text().primaryKey(),
  body: text().notNull(),
  usedAt: time().notNull().defaultNow(),
});
