// Writes to rack records from outside their controller. A rack's row is locked before those of its switches.
import {
  type Cycle,
  cycleMembers,
  newRackRecord,
  nextVersion,
  type Obstacles,
  type OperationKind,
  openClaims,
  type Pause,
  parseRackState,
  type RackRecord,
  rackRemovedEvent,
  rackStateEvent,
  type SwitchRecord,
} from "@signalbox/model";
import { sql } from "drizzle-orm";
import { forgetAttention } from "./attention/published.ts";
import { anyOf, EDITED, insertRows, later, nowMicros, updateRows } from "./bulk.ts";
import { saveClaims } from "./claims.ts";
import type { Queryable } from "./database.ts";
import { closeHealthHistories } from "./health-history.ts";
import { appendRackHistory, closeHistories } from "./history.ts";
import { lockObstacles } from "./identities.ts";
import { endTopics } from "./last-events.ts";
import { advanceOperations, openOperations } from "./operations.ts";
import { enqueue, rackEvent, wakeUp } from "./outbox.ts";
import { publishRackDetails } from "./rack-details.ts";
import { rackHistory, racks, rackWakeUps } from "./schema/racks.ts";
import { siteOutbox, switches } from "./schema/site.ts";
import { selectByKeys } from "./select-by-keys.ts";

export function toRackRecord({ dueAt: _, ...row }: typeof racks.$inferSelect): RackRecord {
  return { ...row, state: parseRackState(row.state) };
}

const selectLocking = selectByKeys((tx, keys) =>
  tx.select().from(racks).where(anyOf(racks.id, keys)).orderBy(racks.id).for("no key update"),
);

/** Unknown ids are left out. */
export async function lockRacks(tx: Queryable, ids: readonly string[]): Promise<RackRecord[]> {
  if (ids.length === 0) return [];
  const rows = await selectLocking(tx, ids);
  return rows.map(toRackRecord);
}

/** The pauses of those of these racks that have one. */
export async function readRackPauses(db: Queryable, ids: readonly string[]): Promise<Map<string, Pause>> {
  if (ids.length === 0) return new Map();
  const rows = await db.select({ id: racks.id, pause: racks.pause }).from(racks).where(anyOf(racks.id, ids));
  return new Map(rows.flatMap(({ id, pause }) => (pause ? [[id, pause]] : [])));
}

function sendWakeUps(tx: Queryable, ids: string[]): Promise<void> {
  return enqueue(
    tx,
    siteOutbox,
    ids.map((id) => wakeUp("rack", id)),
  );
}

/** For a change to what a rack reads. Its row is not touched, so that switches never wait for their rack's lock. */
export async function wakeRacks(tx: Queryable, named: Iterable<string | null>): Promise<void> {
  const ids = [...new Set(named)].filter((id) => id !== null);
  await insertRows(
    tx,
    rackWakeUps,
    ids.map((rackId) => ({ rackId })),
  );
  await sendWakeUps(tx, ids);
}

export type RackEdit = Pick<RackRecord, "id"> & Partial<RackRecord>;

/** Every edit must set the same columns. */
export async function editRacks(tx: Queryable, edits: readonly RackEdit[]): Promise<void> {
  if (edits.length === 0) return;
  const ids = edits.map(({ id }) => id);
  await updateRows(tx, racks, "id", edits, EDITED);
  await sendWakeUps(tx, ids);
}

/** Creates the records that are missing, and wakes all of these racks. */
export async function ensureRacks(tx: Queryable, named: Iterable<string | null>): Promise<void> {
  const ids = [...new Set(named)].filter((id) => id !== null).sort();
  if (ids.length === 0) return;
  const now = await nowMicros(tx);
  const records = ids.map((id) => ({ ...newRackRecord(id, now), dueAt: later(now, 0) }));
  // Leaving out those that exist keeps this from waiting for a rack that is being written.
  const known = await tx.select({ id: racks.id }).from(racks).where(anyOf(racks.id, ids));
  const knownIds = new Set(known.map(({ id }) => id));
  const missing = records.filter(({ id }) => !knownIds.has(id));
  const inserted = await insertRows<typeof racks, { id: string }>(
    tx,
    racks,
    missing,
    sql`on conflict do nothing returning id`,
  );
  const insertedIds = new Set(inserted.map(({ id }) => id));
  const created = missing.filter(({ id }) => insertedIds.has(id));
  await appendRackHistory(tx, created);
  await enqueue(
    tx,
    siteOutbox,
    created.map((record) => rackEvent(rackStateEvent(record, null))),
  );
  await publishRackDetails(tx, [...insertedIds]);
  await wakeRacks(tx, ids);
}

/** Locks what a request for a cycle is judged by: the racks, their switches and those switches' claims. */
export async function lockCycleMembers(tx: Queryable, rackIds: readonly string[]): Promise<Obstacles> {
  await lockRacks(tx, rackIds);
  const members = await tx
    .select({ bmcMac: switches.bmcMac })
    .from(switches)
    .where(anyOf(switches.rackId, rackIds))
    .orderBy(switches.id)
    .for("no key update");
  return lockObstacles(
    tx,
    members.map(({ bmcMac }) => bmcMac),
  );
}

export interface CycleRequest {
  rackId: string;
  cycle: Cycle;
  requester: string;
  /** The rack's. The cycle claims those that it has work for. */
  members: SwitchRecord[];
  /** For its result. */
  note?: string;
  overridesHolds?: boolean;
}

/** Records requests on racks that the caller has locked with `lockCycleMembers`, and found free. */
export async function requestCycles(tx: Queryable, requests: readonly CycleRequest[], now: Date): Promise<void> {
  const kind: OperationKind = "rack-maintenance";
  await openOperations(
    tx,
    requests.map(({ rackId, cycle, requester, note, overridesHolds = false }) => ({
      id: cycle.id,
      target: rackId,
      slot: "rack",
      kind,
      requester,
      overridesHolds,
      state: "pending",
      plan: cycle,
      notes: note ? [note] : [],
    })),
  );
  await editRacks(
    tx,
    requests.map(({ rackId, cycle }) => ({ id: rackId, maintenanceRequested: cycle })),
  );
  const claimed = requests.flatMap(({ rackId, cycle, requester, members }) =>
    openClaims({ id: cycle.id, kind, requester, owner: { kind: "rack", id: rackId } }, cycleMembers(cycle, members)),
  );
  await saveClaims(tx, claimed, now);
}

/** Removes records that the caller has locked, and whose switches it has released. Their history stays. */
export async function removeRacks(tx: Queryable, records: readonly RackRecord[]): Promise<void> {
  if (records.length === 0) return;
  const ids = records.map(({ id }) => id);
  const now = await nowMicros(tx);
  await publishRackDetails(tx, ids, "removed");
  await tx.delete(racks).where(anyOf(racks.id, ids));
  await forgetAttention(tx, "rack", ids);
  await endTopics(
    tx,
    ids.map((id) => ({ rack_id: id })),
  );
  await closeHistories(tx, rackHistory.rackId, ids);
  await closeHealthHistories(tx, "rack", ids);
  const message = "the rack was removed; jobs that had been submitted may still be running";
  await advanceOperations(
    tx,
    ids.map((target) => ({ target, slot: "rack", state: "failed", code: "removed", message })),
  );
  await enqueue(
    tx,
    siteOutbox,
    records.map((record) => rackEvent(rackRemovedEvent(record, nextVersion(record.stateVersion, now)))),
  );
}
