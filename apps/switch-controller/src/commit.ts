// What the switch controller writes, for many passes at a time.
import { isDeepStrictEqual } from "node:util";
import {
  isRackMember,
  isUsable,
  nextVersion,
  type RotationTargets,
  type SwitchProgress,
  type SwitchRecord,
  type SwitchState,
  switchSlaEnd,
  switchStateEvent,
} from "@signalbox/model";
import { whyOutOfService } from "@signalbox/paused";
import {
  advanceOperations,
  appendHistory,
  changesFrom,
  commitAtRevision,
  type Database,
  endAdoptions,
  enqueue,
  type LoadedRow,
  later,
  type OperationProgress,
  PLACEMENT_INTERVAL_MS,
  publishSwitchDetails,
  type Queryable,
  readRotationTargets,
  removeSwitches,
  requestEnrolment,
  requestNvosReadings,
  requestPlacements,
  requestVersions,
  siteOutbox,
  suppress,
  switchEvent,
  updateRows,
  type WantedSuppression,
  wakeRacks,
  wakeResourcesOf,
} from "@signalbox/store";
import { interfaces, switches } from "@signalbox/store/site";
import { claimRotations, type RotationWrite, storeRotations } from "./rotation-writes.ts";

export interface SwitchWrite extends RotationWrite {
  /** The record as it was loaded. Nothing is written unless its revision still holds. */
  before: SwitchRecord;
  after: SwitchProgress | "removed";
  /** Whether this is a transition. */
  moved: boolean;
  dueInMs: number | null;
  linkPorts: string[];
  suppress: WantedSuppression[];
  operations: OperationProgress[];
  /** A version of the NVOS password is no longer staged. */
  endsHoldBack?: boolean;
  bmcResult?: string;
  traceparent?: string | null;
}

export type SwitchCommit =
  { record: SwitchRecord; now: Date; targets?: RotationTargets } | "removed" | "stale" | "locked";

function stamped({ before, moved }: SwitchWrite, after: SwitchProgress, now: number): SwitchRecord {
  const entered = moved && {
    stateVersion: nextVersion(before.stateVersion, now),
    slaEndsAt: switchSlaEnd(after.state, now),
  };
  const times = before.conditionTimes;
  const conditionTimes = isUsable(before) === isUsable({ ...before, ...after }) ? times : { ...times, usable: now };
  return { ...before, ...after, ...entered, conditionTimes, revision: before.revision + 1 };
}

function ownColumns(record: SwitchRecord): Partial<SwitchRecord> {
  const {
    name,
    description,
    labels,
    metadataVersion,
    declaredMetadata,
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
function timerFor({ dueInMs, moved }: SwitchWrite, held: Date | null, now: number): Date | null {
  if (dueInMs === null) return null;
  const wanted = later(now, dueInMs);
  return moved && held && held <= wanted && held > later(now, dueInMs / 4) ? held : wanted;
}

/** A rack's decisions depend on how bring-up or maintenance begins and ends, so the steps in between do not wake it. */
function concernsRack({ record, previous }: { record: SwitchRecord; previous: SwitchState }): boolean {
  const watched = ["ready", "error", "reprovisioning", "deleting"];
  return watched.includes(record.state.state) || watched.includes(previous.state) || !isRackMember(record);
}

function hasNews({ write, record }: { write: SwitchWrite; record: SwitchRecord }): boolean {
  return !write.moved && record.adoption?.newsAt !== write.before.adoption?.newsAt;
}

function changesDetails(before: SwitchRecord, after: SwitchRecord): boolean {
  return (["slotNumber", "trayIndex", "findings"] as const).some((key) => !isDeepStrictEqual(before[key], after[key]));
}

/** Bring-up does not wait long for slot and tray. The component manager does, for the switches that are left without. */
async function followUpPlacements(tx: Queryable, records: SwitchRecord[]): Promise<void> {
  const idsOf = (isKnown: boolean): string[] =>
    records.flatMap(({ id, slotNumber }) => ((slotNumber !== null) === isKnown ? id : []));
  await requestPlacements(tx, idsOf(false));
  await requestPlacements(tx, idsOf(true), PLACEMENT_INTERVAL_MS);
}

/** Commits the state, history, effects and events of every write in one transaction. */
export function commitSwitchWrites(db: Database, writes: SwitchWrite[]): Promise<SwitchCommit[]> {
  const rowsOf = ({ before }: SwitchWrite): LoadedRow[] => [
    { key: switches.id, id: before.id, revision: before.revision },
  ];
  return commitAtRevision(db, writes, rowsOf, async (tx, current, { now, timerOf }) => {
    const stale = await claimRotations(tx, current);
    // Publishing a target queues no switch that is rotating or in bring-up, so one that comes to Ready looks again.
    const comesToRest = current.some(
      ({ after, moved }) => moved && after !== "removed" && after.state.state === "ready",
    );
    const fresh = comesToRest && { targets: await readRotationTargets(tx) };
    const removed: SwitchRecord[] = [];
    const updated: { write: SwitchWrite; record: SwitchRecord; previous: SwitchState }[] = [];
    const results = current.map((write): SwitchCommit => {
      const { before, after } = write;
      if (stale.has(write)) return "stale";
      if (after === "removed") {
        removed.push(before);
        return "removed";
      }
      const record = stamped(write, after, now);
      updated.push({ write, record, previous: before.state });
      return { record, now: later(now, 0), ...fresh };
    });
    const moved = updated.filter(({ write }) => write.moved);

    await updateRows(
      tx,
      switches,
      "id",
      updated.map(({ write, record }) => ({
        ...changesFrom(write.before, ownColumns(record)),
        id: record.id,
        dueAt: timerFor(write, timerOf(switches.id, record.id), now),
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
      moved.map(({ record, previous }) => ({
        ...record,
        note: record.adoption && previous.state === "bomvalidating" ? "adopted" : undefined,
      })),
    );
    await endAdoptions(
      tx,
      moved.map(({ write }) => write.before),
    );
    await enqueue(
      tx,
      siteOutbox,
      moved.map(({ write: { traceparent }, record, previous }) => ({
        ...switchEvent(switchStateEvent(record, previous)),
        traceparent,
      })),
    );
    await publishSwitchDetails(
      tx,
      updated.flatMap(({ write, record }) => (changesDetails(write.before, record) ? record.id : [])),
    );
    await followUpPlacements(
      tx,
      moved.flatMap(({ record, previous }) => (previous.state === "fetchinfo" ? record : [])),
    );
    await suppress(
      tx,
      updated.flatMap(({ write }) => write.suppress),
    );
    await wakeRacks(
      tx,
      [...moved.filter(concernsRack), ...updated.filter(hasNews)].map(({ record }) => record.rackId),
    );
    await wakeResourcesOf(
      tx,
      updated
        .filter(({ write, record }) => !whyOutOfService(write.before) !== !whyOutOfService(record))
        .map(({ record }) => record.bmcMac),
    );
    await requestEnrolment(
      tx,
      moved
        .filter(({ record, previous }) => record.state.state === "ready" && previous.state !== "maintenance")
        .map(({ record }) => record.bmcMac),
    );
    await requestVersions(
      tx,
      moved.flatMap(({ record }) => (["ready", "error"].includes(record.state.state) ? record.id : [])),
      "ifLacking",
    );
    await storeRotations(
      tx,
      updated.map(({ write }) => write),
    );
    // A reading that crossed the change may have been refused, and would not be tried again for long.
    await requestNvosReadings(
      tx,
      updated.flatMap(({ write, record }) => (write.endsHoldBack && record.bmcMac) || []),
    );
    await removeSwitches(tx, removed);
    return results;
  });
}
