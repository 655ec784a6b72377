// What the rack controller writes, for many passes at a time.
import {
  nextVersion,
  type RackEffects,
  type RackProgress,
  type RackRecord,
  rackStateEvent,
  type SwitchRecord,
} from "@signalbox/model";
import {
  advanceOperations,
  appendRackHistory,
  changesFrom,
  commitAtRevision,
  type Database,
  enqueue,
  type LoadedRow,
  later,
  type NewOperation,
  type OperationProgress,
  openOperations,
  rackEvent,
  recordAppliedManifests,
  removeRacks,
  siteOutbox,
  updateRows,
  wakeUp,
  writeRackEffects,
} from "@signalbox/store";
import { operations, racks } from "@signalbox/store/site";
import { type JudgedRack, recordRackHealth } from "./health/record.ts";
import { deleteWakeUps } from "./timers.ts";

export interface RackWrite {
  /** The record as it was loaded. Nothing is written unless its revision still holds. */
  before: RackRecord;
  after: RackProgress | "removed";
  /** Present for a transition: how long the rack may stay in the new state. */
  moved?: { deadlineMs: number | null };
  dueInMs: number | null;
  wakeUpIds: number[];
  effects: RackEffects;
  /** What its health is judged by. */
  health: Pick<JudgedRack, "wanted" | "members">;
  /** The operation of a cycle that nobody asked for. */
  opens?: NewOperation;
  operation?: OperationProgress;
  traceparent?: string | null;
}

export type RackCommit =
  { record: RackRecord; changed: Map<string, SwitchRecord>; now: Date } | "removed" | "stale" | "locked";

function stamped({ before, moved }: RackWrite, after: RackProgress, now: number): RackRecord {
  const entered = moved && {
    stateVersion: nextVersion(before.stateVersion, now),
    slaEndsAt: moved.deadlineMs === null ? null : later(now, moved.deadlineMs),
  };
  return { ...before, ...after, ...entered, revision: before.revision + 1 };
}

/** Commits the racks, their switches, operations, history and events in one transaction. */
export function commitRackWrites(db: Database, writes: RackWrite[]): Promise<RackCommit[]> {
  const rowsOf = ({ before }: RackWrite): LoadedRow[] => [{ key: racks.id, id: before.id, revision: before.revision }];
  return commitAtRevision(db, writes, rowsOf, async (tx, current, { now }) => {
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
    await deleteWakeUps(
      tx,
      current.flatMap(({ wakeUpIds }) => wakeUpIds),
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
    await recordAppliedManifests(
      tx,
      entries.flatMap(([{ operation }, { id, cycle }]) =>
        cycle?.plan && operation?.state === "succeeded" ? { rackId: id, plan: cycle.plan } : [],
      ),
    );
    await appendRackHistory(
      tx,
      moved.map(([{ before }, record]) => ({
        ...record,
        note:
          before.state.state === "discovering" && ["ready", "error"].includes(record.state.state)
            ? "adopted"
            : undefined,
      })),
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
    // A transition is followed by another pass at once.
    await recordRackHealth(
      tx,
      entries.flatMap(([write, { id, state }]) => (write.moved ? [] : { id, state, ...write.health })),
      later(now, 0),
    );
    await removeRacks(
      tx,
      current.flatMap(({ before, after }) => (after === "removed" ? before : [])),
    );

    return current.map((write): RackCommit => {
      const record = updated.get(write);
      return record ? { record, changed, now: later(now, 0) } : "removed";
    });
  });
}
