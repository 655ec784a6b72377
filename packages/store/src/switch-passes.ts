// What the switch controller reads and writes, for many passes at a time.
import {
  isRackMember,
  isUsable,
  nextVersion,
  type SwitchProgress,
  type SwitchRecord,
  type SwitchState,
  switchStateEvent,
} from "@signalbox/model";
import { whyOutOfService } from "@signalbox/paused";
import { eq, sql } from "drizzle-orm";
import { anyOf, changesFrom, later, NOW_MICROS, updateRows } from "./bulk.ts";
import { type Database, inTransaction, type Queryable } from "./database.ts";
import { appendHistory } from "./history.ts";
import { advanceOperations, type OperationProgress } from "./operations.ts";
import { enqueue, switchEvent } from "./outbox.ts";
import { wakeRacks } from "./racks.ts";
import { wakeResourcesOf } from "./resources.ts";
import { racks } from "./schema/racks.ts";
import { expectedRacks, expectedSwitches, interfaces, siteOutbox, switches } from "./schema/site.ts";
import { suppress, type WantedSuppression } from "./suppressions.ts";
import { removeSwitches, slaEnd, toSwitchRecord } from "./switches.ts";
import { type Timers, timersOf } from "./timers.ts";

export interface SwitchSnapshot {
  record: SwitchRecord;
  expected: { serialNumber: string; nvosMacs: string[]; nvosLoginPath: string | null } | null;
  bmcIp: string | null;
  rack: { profileId: string | null; isInError: boolean };
  /** Those of the declared NVOS ports that have been discovered, each with the switch that it is linked to. */
  ports: { mac: string; switchId: string | null }[];
  now: Date;
}

export function switchTimers(db: Queryable): Timers {
  return timersOf(db, switches, switches.id);
}

/** In the order of `ids`. A record that cannot be read is an Error in its place. */
export async function loadSwitchSnapshots(
  db: Queryable,
  ids: string[],
): Promise<(SwitchSnapshot | undefined | Error)[]> {
  const { serialNumber, nvosMacs, nvosLoginPath } = expectedSwitches;
  const rows = await db
    .select({
      row: switches,
      expected: { serialNumber, nvosMacs, nvosLoginPath },
      bmcIp: sql<string | null>`(select address from ${interfaces} where mac = ${switches.bmcMac})`,
      profileId: sql<
        string | null
      >`(select rack_profile_id from ${expectedRacks} as own where own.rack_id = ${switches.rackId})`,
      rackState: sql<
        string | null
      >`(select own.state->>'state' from ${racks} as own where own.id = ${switches.rackId})`,
      ports: sql<SwitchSnapshot["ports"] | null>`(
        select json_agg(json_build_object('mac', mac, 'switchId', switch_id)) from ${interfaces}
        where mac = any(${expectedSwitches.nvosMacs}))`,
      now: NOW_MICROS,
    })
    .from(switches)
    .leftJoin(expectedSwitches, eq(expectedSwitches.bmcMac, switches.bmcMac))
    .where(anyOf(switches.id, ids));
  const byId = new Map(rows.map((loaded) => [loaded.row.id, loaded]));
  return ids.map((id) => {
    const loaded = byId.get(id);
    if (!loaded) return undefined;
    try {
      return {
        record: toSwitchRecord(loaded.row),
        expected: loaded.expected,
        bmcIp: loaded.bmcIp,
        rack: { profileId: loaded.profileId, isInError: loaded.rackState === "error" },
        ports: loaded.ports ?? [],
        now: later(loaded.now, 0),
      };
    } catch (error) {
      return error as Error;
    }
  });
}

export interface SwitchWrite {
  /** The record as it was loaded. Nothing is written unless its revision still holds. */
  before: SwitchRecord;
  after: SwitchProgress | "removed";
  /** Whether this is a transition. */
  moved: boolean;
  dueInMs: number | null;
  linkPorts: string[];
  suppress: WantedSuppression[];
  operations: OperationProgress[];
  traceparent?: string | null;
}

export type SwitchCommit = { record: SwitchRecord; now: Date } | "removed" | "stale";

function stamped({ before, moved }: SwitchWrite, after: SwitchProgress, now: number): SwitchRecord {
  const entered = moved && { stateVersion: nextVersion(before.stateVersion, now), slaEndsAt: slaEnd(after.state, now) };
  const times = before.conditionTimes;
  const conditionTimes = isUsable(before) === isUsable(after) ? times : { ...times, usable: now };
  return { ...before, ...after, ...entered, conditionTimes, revision: before.revision + 1 };
}

function ownColumns(record: SwitchRecord): Partial<SwitchRecord> {
  const {
    name,
    description,
    labels,
    metadataVersion,
    serialNumber,
    bmcMac,
    rackId,
    isPrimary,
    deleted,
    pause,
    ...rest
  } = record;
  const { firmwareUpgradeStatus, nvosUpdateStatus, fabricManagerStatus, ...own } = rest;
  return own;
}

/** A lease that is still good is kept: a row whose indexed columns stay as they are is far cheaper to update. */
function timerFor({ dueInMs, moved }: SwitchWrite, held: Date | null | undefined, now: number): Date | null {
  if (dueInMs === null) return null;
  const wanted = later(now, dueInMs);
  return moved && held && held <= wanted && held > later(now, dueInMs / 4) ? held : wanted;
}

/** A rack takes no interest in the steps of bring-up or maintenance, only in how they begin and end. */
function concernsRack({ record, previous }: { record: SwitchRecord; previous: SwitchState }): boolean {
  const watched = ["ready", "error", "reprovisioning", "deleting"];
  return watched.includes(record.state.state) || watched.includes(previous.state) || !isRackMember(record);
}

/** State, history, effects and events of every write, in one transaction. */
export function commitSwitchWrites(db: Database, writes: SwitchWrite[]): Promise<SwitchCommit[]> {
  return inTransaction(db, async (tx) => {
    const ids = writes.map(({ before }) => before.id);
    // A row that another writer holds counts as changed, so that it does not hold up the rest.
    const locked = await tx
      .select({ id: switches.id, revision: switches.revision, dueAt: switches.dueAt, now: NOW_MICROS })
      .from(switches)
      .where(anyOf(switches.id, ids))
      .for("no key update", { skipLocked: true });
    const revisions = new Map(locked.map(({ id, revision }) => [id, revision]));
    const now = locked.at(-1)?.now ?? 0;

    const removed: SwitchRecord[] = [];
    const updated: { write: SwitchWrite; record: SwitchRecord; previous: SwitchState }[] = [];
    const results = writes.map((write): SwitchCommit => {
      const { before, after } = write;
      if (revisions.get(before.id) !== before.revision) return "stale";
      revisions.delete(before.id);
      if (after === "removed") {
        removed.push(before);
        return "removed";
      }
      const record = stamped(write, after, now);
      updated.push({ write, record, previous: before.state });
      return { record, now: later(now, 0) };
    });
    const moved = updated.filter(({ write }) => write.moved);

    const timers = new Map(locked.map((row) => [row.id, row.dueAt]));
    await updateRows(
      tx,
      switches,
      "id",
      updated.map(({ write, record }) => ({
        ...changesFrom(write.before, ownColumns(record)),
        id: record.id,
        dueAt: timerFor(write, timers.get(record.id), now),
      })),
    );
    await updateRows(
      tx,
      interfaces,
      "mac",
      updated.flatMap(({ write, record }) => write.linkPorts.map((mac) => ({ mac, switchId: record.id }))),
    );
    await advanceOperations(
      tx,
      updated.flatMap(({ write, record }) => write.operations.map((progress) => ({ ...progress, target: record.id }))),
    );
    await appendHistory(
      tx,
      moved.map(({ record }) => record),
    );
    await enqueue(
      tx,
      siteOutbox,
      moved.map(({ write: { traceparent }, record, previous }) => ({
        ...switchEvent(switchStateEvent(record, previous)),
        traceparent,
      })),
    );
    await suppress(
      tx,
      updated.flatMap(({ write }) => write.suppress),
    );
    await wakeRacks(
      tx,
      moved.filter(concernsRack).map(({ record }) => record.rackId),
    );
    await wakeResourcesOf(
      tx,
      updated
        .filter(({ write, record }) => !whyOutOfService(write.before) !== !whyOutOfService(record))
        .map(({ record }) => record.bmcMac),
    );
    await removeSwitches(tx, removed);
    return results;
  });
}
