// What the rack controller reads and writes, for many passes at a time.
import { isDeepStrictEqual } from "node:util";
import {
  applyRackEffects,
  isRackMember,
  nextVersion,
  type RackEffects,
  type RackProgress,
  type RackRecord,
  rackStateEvent,
  type SwitchRecord,
} from "@signalbox/model";
import { eq, sql } from "drizzle-orm";
import { anyOf, changesFrom, later, NOW_MICROS, updateRows } from "./bulk.ts";
import { type Database, inTransaction, type Queryable } from "./database.ts";
import { appendRackHistory } from "./history.ts";
import { advanceOperations, type NewOperation, type OperationProgress, openOperations } from "./operations.ts";
import { enqueue, rackEvent, wakeUp } from "./outbox.ts";
import { removeRacks, toRackRecord } from "./racks.ts";
import { racks } from "./schema/racks.ts";
import { expectedRacks, expectedSwitches, operations, siteOutbox, switches } from "./schema/site.ts";
import { editSwitches, toSwitchRecord } from "./switches.ts";
import { type Timers, timersOf } from "./timers.ts";

export interface RackSnapshot {
  record: RackRecord;
  expected: typeof expectedRacks.$inferSelect | null;
  /** In order of id, without those that are no longer the rack's. */
  members: SwitchRecord[];
  /** The expected switches of the rack that have not appeared. */
  missing: { bmcMac: string; name: string }[];
  now: Date;
}

export function rackTimers(db: Queryable): Timers {
  return timersOf(db, racks, racks.id);
}

/** In the order of `ids`. A record that cannot be read is an Error in its place. */
export async function loadRackSnapshots(db: Queryable, ids: string[]): Promise<(RackSnapshot | undefined | Error)[]> {
  const rows = await db
    .select({
      row: racks,
      expected: expectedRacks,
      missing: sql<RackSnapshot["missing"] | null>`(
        select json_agg(json_build_object('bmcMac', wanted.bmc_mac, 'name', wanted.name) order by wanted.bmc_mac)
        from ${expectedSwitches} as wanted where wanted.rack_id = ${racks.id}
          and not exists (select from ${switches} as found where found.bmc_mac = wanted.bmc_mac))`,
      now: NOW_MICROS,
    })
    .from(racks)
    .leftJoin(expectedRacks, eq(expectedRacks.rackId, racks.id))
    .where(anyOf(racks.id, ids));
  // Read after the racks, so that they show at least what a rack's last pass wrote on them.
  const switchRows = await db.select().from(switches).where(anyOf(switches.rackId, ids)).orderBy(switches.id);
  const byRack = Map.groupBy(switchRows, ({ rackId }) => rackId);
  const byId = new Map(rows.map((loaded) => [loaded.row.id, loaded]));
  return ids.map((id) => {
    const loaded = byId.get(id);
    if (!loaded) return undefined;
    try {
      const members = (byRack.get(id) ?? []).map(toSwitchRecord).filter(isRackMember);
      const { row, expected, missing, now } = loaded;
      return { record: toRackRecord(row), expected, members, missing: missing ?? [], now: later(now, 0) };
    } catch (error) {
      return error as Error;
    }
  });
}

export interface RackEffectsOn {
  rack: RackRecord;
  effects: RackEffects;
}

/** Writes on the switches of racks that the caller has locked, and wakes those that change. Returns these by id. */
export async function writeRackEffects(tx: Queryable, all: RackEffectsOn[]): Promise<Map<string, SwitchRecord>> {
  const wanted = all.filter(({ effects }) => Object.values(effects).some((effect) => effect !== undefined));
  if (wanted.length === 0) return new Map();
  // A member may have been moved to another rack before it took up the request.
  const posted = wanted.flatMap(({ rack }) => rack.cycle?.members ?? []);
  const rackIds = wanted.map(({ rack }) => rack.id);
  const inRacks = sql`array(select own.id from ${switches} as own where ${anyOf(sql`own.rack_id`, rackIds)})`;
  const rows = await tx
    .select()
    .from(switches)
    .where(sql`${switches.id} = any(${sql.param(posted)}::text[] || ${inRacks})`)
    .orderBy(switches.id)
    .for("no key update");
  const records = new Map(rows.map((row) => [row.id, toSwitchRecord(row)]));
  const byRack = Map.groupBy(rows, ({ rackId }) => rackId);

  const changed = new Map<string, SwitchRecord>();
  for (const { rack, effects } of wanted) {
    for (const id of new Set([...(byRack.get(rack.id) ?? []).map((row) => row.id), ...(rack.cycle?.members ?? [])])) {
      const before = changed.get(id) ?? records.get(id);
      const after = before && { ...before, ...applyRackEffects(before, rack.id, effects) };
      if (after && !isDeepStrictEqual(after, before)) changed.set(id, after);
    }
  }
  // The index that allows a rack one primary is checked row by row, so the old one steps down first.
  const demoted = [...changed.values()].filter(({ id, isPrimary }) => !isPrimary && records.get(id)?.isPrimary);
  await updateRows(
    tx,
    switches,
    "id",
    demoted.map(({ id }) => ({ id, isPrimary: false })),
  );
  await editSwitches(
    tx,
    [...changed.values()].map((record) => ({ id: record.id, ...applyRackEffects(record, "", {}) })),
  );
  return changed;
}

export interface RackWrite {
  /** The record as it was loaded. Nothing is written unless its revision still holds. */
  before: RackRecord;
  after: RackProgress | "removed";
  /** Present for a transition: how long the rack may stay in the new state. */
  moved?: { deadlineMs: number | null };
  dueInMs: number | null;
  effects: RackEffects;
  /** The operation of a cycle that nobody asked for. */
  opens?: NewOperation;
  operation?: OperationProgress;
  traceparent?: string | null;
}

export type RackCommit = { record: RackRecord; changed: Map<string, SwitchRecord>; now: Date } | "removed" | "stale";

function stamped({ before, moved }: RackWrite, after: RackProgress, now: number): RackRecord {
  const entered = moved && {
    stateVersion: nextVersion(before.stateVersion, now),
    slaEndsAt: moved.deadlineMs === null ? null : later(now, moved.deadlineMs),
  };
  return { ...before, ...after, ...entered, revision: before.revision + 1 };
}

/** The racks, their switches, their operations, history and events, in one transaction. */
export function commitRackWrites(db: Database, writes: RackWrite[]): Promise<RackCommit[]> {
  return inTransaction(db, async (tx) => {
    const ids = writes.map(({ before }) => before.id);
    const locked = await tx
      .select({ id: racks.id, revision: racks.revision, now: NOW_MICROS })
      .from(racks)
      .where(anyOf(racks.id, ids))
      .for("no key update", { skipLocked: true });
    const revisions = new Map(locked.map(({ id, revision }) => [id, revision]));
    const now = locked.at(-1)?.now ?? 0;

    const current = writes.filter(
      ({ before }) => revisions.get(before.id) === before.revision && revisions.delete(before.id),
    );
    const updated = new Map<RackWrite, RackRecord>();
    for (const write of current) if (write.after !== "removed") updated.set(write, stamped(write, write.after, now));
    const entries = [...updated];
    const moved = entries.filter(([write]) => write.moved);

    await updateRows(
      tx,
      racks,
      "id",
      entries.map(([{ before, dueInMs }, record]) => ({
        ...changesFrom(before, record),
        id: record.id,
        dueAt: dueInMs === null ? null : later(now, dueInMs),
      })),
    );
    const changed = await writeRackEffects(
      tx,
      current.map(({ before, effects }) => ({ rack: before, effects })),
    );
    await openOperations(
      tx,
      current.flatMap(({ opens }) => opens ?? []),
    );
    await updateRows(
      tx,
      operations,
      "id",
      entries.flatMap(([{ before }, { cycle }]) =>
        cycle && cycle !== before.cycle ? { id: cycle.id, plan: cycle } : [],
      ),
    );
    await advanceOperations(
      tx,
      current.flatMap(({ before, operation }) => (operation ? { ...operation, target: before.id } : [])),
    );
    await appendRackHistory(
      tx,
      moved.map(([, record]) => record),
    );
    await enqueue(tx, siteOutbox, [
      ...moved.map(([{ before, traceparent }, record]) => ({
        ...rackEvent(rackStateEvent(record, before.state)),
        traceparent,
      })),
      ...entries.flatMap(([{ operation }, { cycle }]) =>
        cycle?.rolloutId && operation && operation.state !== "running" ? wakeUp("rollout", cycle.rolloutId) : [],
      ),
    ]);
    const removed = new Set(current.filter(({ after }) => after === "removed"));
    await removeRacks(
      tx,
      [...removed].map(({ before }) => before),
    );

    return writes.map((write) => {
      const record = updated.get(write);
      if (record) return { record, changed, now: later(now, 0) };
      return removed.has(write) ? "removed" : "stale";
    });
  });
}
