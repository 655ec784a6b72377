// The inventory. Every write holds `lockInventory`, so what a writer has checked still holds when it commits.
import {
  ADDRESSES,
  addressesChanged,
  anyOf,
  closeHistories,
  type ExpectedSwitchRecord,
  editSwitches,
  ensureRacks,
  insertRows,
  judgeSharing,
  keepRacksOfCalls,
  lockAddresses,
  lockSwitches,
  publishRackDetails,
  publishSwitchDetails,
  type Queryable,
  requestAdoptionReadings,
  requestExplorations,
  requestMatching,
  requestPlacements,
  upsertRows,
} from "@signalbox/store";
import {
  expectedMacs,
  expectedRacks,
  expectedSwitches,
  explorations,
  switches,
  switchHistory,
} from "@signalbox/store/site";
import { and, eq, getTableColumns, gt, isNotNull, isNull, or, type SQL, sql } from "drizzle-orm";
import { type LabelTerm, matchesLabels } from "./switches.ts";

export type ExpectedRackRecord = typeof expectedRacks.$inferSelect;

export interface ExpectedSwitchView extends ExpectedSwitchRecord {
  switchId: string | null;
  /** The fixed address, or else the last one leased. */
  bmcAddress: string | null;
  exploration: Omit<typeof explorations.$inferSelect, "report">;
}

export async function lockInventory(tx: Queryable): Promise<void> {
  // The holder waits for the vault in between statements, which for a large import takes longer than usual.
  await tx.execute(sql`
    select set_config('idle_in_transaction_session_timeout', '120s', true),
      pg_advisory_xact_lock(hashtext('signalbox inventory'))`);
}

/** Keeps the inventory as it is until the transaction ends, without keeping out others who only ask for that. */
export async function shareInventory(tx: Queryable): Promise<void> {
  await tx.execute(sql`select pg_advisory_xact_lock_shared(hashtext('signalbox inventory'))`);
}

export interface ExpectedCriteria {
  bmcMacs?: string[];
  ids?: string[];
  /** A name or serial number in any letter case, or any declared MAC. */
  named?: { text: string; mac?: string };
  rackId?: string;
  labels?: LabelTerm[];
  onlyMissing?: boolean;
  afterMac?: string;
}

/** In order of BMC MAC. */
export function findExpectedSwitches(
  db: Queryable,
  { bmcMacs, ids, named, rackId, labels = [], onlyMissing, afterMac }: ExpectedCriteria,
  limit: number = Number.MAX_SAFE_INTEGER,
): Promise<ExpectedSwitchView[]> {
  const { report: _, ...exploration } = getTableColumns(explorations);
  const { bmcMac, name, serialNumber, nvosMacs } = expectedSwitches;
  const isNamed = (text: string, mac = ""): SQL =>
    sql`(lower(${text}) in (lower(${name}), lower(${serialNumber})) or ${mac} = ${bmcMac} or ${mac} = any(${nvosMacs}))`;
  return db
    .select({ ...getTableColumns(expectedSwitches), switchId: switches.id, bmcAddress: ADDRESSES.bmcIp, exploration })
    .from(expectedSwitches)
    .innerJoin(explorations, eq(explorations.bmcMac, bmcMac))
    .leftJoin(switches, eq(switches.bmcMac, bmcMac))
    .where(
      and(
        bmcMacs && anyOf(bmcMac, bmcMacs),
        ids && anyOf(expectedSwitches.id, ids),
        named && isNamed(named.text, named.mac),
        rackId ? eq(expectedSwitches.rackId, rackId) : undefined,
        matchesLabels(sql`${expectedSwitches.labels}`, labels),
        onlyMissing ? isNull(switches.id) : undefined,
        afterMac ? gt(bmcMac, afterMac) : undefined,
      ),
    )
    .orderBy(bmcMac)
    .limit(limit);
}

export interface InventoryNames {
  switches: Pick<ExpectedSwitchRecord, "bmcMac" | "serialNumber" | "name">[];
  rackIds: string[];
  labelKeys: string[];
}

/** What the stored inventory calls things. */
export async function readInventoryNames(db: Queryable): Promise<InventoryNames> {
  const { bmcMac, serialNumber, name, labels } = expectedSwitches;
  const racks = await db.select({ rackId: expectedRacks.rackId }).from(expectedRacks);
  const keys = await db.execute<{ key: string }>(sql`
    select jsonb_object_keys(${labels}) as key from ${expectedSwitches}
    union select jsonb_object_keys(${expectedRacks.labels}) from ${expectedRacks}`);
  return {
    switches: await db.select({ bmcMac, serialNumber, name }).from(expectedSwitches),
    rackIds: racks.map(({ rackId }) => rackId),
    labelKeys: keys.rows.map(({ key }) => key),
  };
}

/** Those of these switches that the inventory has for adoption. */
export async function findToBeAdopted(db: Queryable, ids: string[]): Promise<Set<string>> {
  const rows = await db
    .select({ id: switches.id })
    .from(switches)
    .innerJoin(expectedSwitches, eq(expectedSwitches.bmcMac, switches.bmcMac))
    .where(and(anyOf(switches.id, ids), isNotNull(expectedSwitches.adoption)));
  return new Set(rows.map(({ id }) => id));
}

/** The BMC MAC of the expected switch that declares each of these MACs. */
export async function macOwners(db: Queryable, macs: string[]): Promise<Map<string, string>> {
  const rows = await db.select().from(expectedMacs).where(anyOf(expectedMacs.mac, macs));
  return new Map(rows.map(({ mac, bmcMac }) => [mac, bmcMac]));
}

export async function wakeSwitches(tx: Queryable, where: SQL | undefined): Promise<string[]> {
  const rows = await tx.select({ id: switches.id }).from(switches).where(where);
  const locked = await lockSwitches(
    tx,
    rows.map(({ id }) => id),
  );
  await editSwitches(
    tx,
    locked.map(({ id }) => ({ id })),
  );
  return locked.map(({ id }) => id);
}

/** The explorer takes these locks first, in this order, and holds them while it creates a switch. */
export async function lockExplorations(tx: Queryable, bmcMacs: string[]): Promise<void> {
  const { bmcMac } = explorations;
  await tx.select({ bmcMac }).from(explorations).where(anyOf(bmcMac, bmcMacs)).orderBy(bmcMac).for("update");
}

/** Adds or replaces by BMC MAC, and has each one explored afresh. */
export async function putExpectedSwitches(tx: Queryable, records: readonly ExpectedSwitchRecord[]): Promise<void> {
  if (records.length === 0) return;
  const bmcMacs = records.map(({ bmcMac }) => bmcMac);
  const claims = records.flatMap(({ bmcMac, nvosMacs }) => [bmcMac, ...nvosMacs].map((mac) => ({ mac, bmcMac })));
  const owners = new Map(claims.map(({ mac, bmcMac }) => [mac, bmcMac]));
  const held = await tx.select().from(expectedMacs).where(anyOf(expectedMacs.bmcMac, bmcMacs));
  const kept = new Set(held.filter(({ mac, bmcMac }) => owners.get(mac) === bmcMac).map(({ mac }) => mac));
  const released = held.map(({ mac }) => mac).filter((mac) => !kept.has(mac));

  await lockAddresses(tx);
  await lockExplorations(tx, bmcMacs);
  await upsertRows(tx, expectedSwitches, "bmcMac", records);
  await insertRows(
    tx,
    explorations,
    bmcMacs.map((bmcMac) => ({ bmcMac })),
    sql`on conflict do nothing`,
  );
  await requestExplorations(tx, bmcMacs);
  await requestMatching(tx, bmcMacs);
  const switchIds = await wakeSwitches(tx, anyOf(switches.bmcMac, bmcMacs));
  await requestAdoptionReadings(tx, switchIds);
  await tx.delete(expectedMacs).where(anyOf(expectedMacs.mac, released));
  await insertRows(
    tx,
    expectedMacs,
    claims.filter(({ mac }) => !kept.has(mac)),
  );
  await addressesChanged(tx, bmcMacs);
  await publishSwitchDetails(tx, switchIds);
}

/** Returns the records that a switch still uses. Unless there are none, nothing is removed. */
export async function deleteExpectedSwitches(tx: Queryable, bmcMacs: string[]): Promise<ExpectedSwitchView[]> {
  if (bmcMacs.length === 0) return [];
  await lockAddresses(tx);
  await lockExplorations(tx, bmcMacs);
  const records = await findExpectedSwitches(tx, { bmcMacs });
  const inUse = records.filter(({ switchId }) => switchId !== null);
  if (inUse.length > 0) return inUse;
  // NICo's history of a switch that never appeared would otherwise stay for ever.
  await closeHistories(
    tx,
    switchHistory.switchId,
    records.flatMap(({ adoption }) => adoption?.nicoSwitch?.switchId ?? []),
  );
  await keepRacksOfCalls(tx, records);
  await tx.delete(expectedSwitches).where(anyOf(expectedSwitches.bmcMac, bmcMacs));
  await judgeSharing(tx, bmcMacs);
  return [];
}

/** Those of the vault paths that an expected switch refers to. */
export async function referencedLoginPaths(db: Queryable, paths: string[]): Promise<Set<string | null>> {
  const { bmcLoginPath, nvosLoginPath } = expectedSwitches;
  const rows = await db
    .select({ bmcLoginPath, nvosLoginPath })
    .from(expectedSwitches)
    .where(or(anyOf(bmcLoginPath, paths), anyOf(nvosLoginPath, paths)));
  return new Set(rows.flatMap((row) => [row.bmcLoginPath, row.nvosLoginPath]));
}

export function findExpectedRacks(db: Queryable, rackIds?: string[]): Promise<ExpectedRackRecord[]> {
  return db
    .select()
    .from(expectedRacks)
    .where(rackIds && anyOf(expectedRacks.rackId, rackIds))
    .orderBy(expectedRacks.rackId);
}

/** Also wakes the racks' switches, whose calls may have been waiting for the rack's profile, and whose checks go by it. */
export async function putExpectedRacks(tx: Queryable, records: readonly ExpectedRackRecord[]): Promise<void> {
  if (records.length === 0) return;
  const rackIds = records.map(({ rackId }) => rackId);
  const profiles = new Map((await findExpectedRacks(tx, rackIds)).map((rack) => [rack.rackId, rack.rackProfileId]));
  const reprofiled = records.flatMap(({ rackId, rackProfileId }) =>
    profiles.get(rackId) === rackProfileId ? [] : rackId,
  );
  await upsertRows(tx, expectedRacks, "rackId", records);
  const isRetrying = and(anyOf(switches.rackId, rackIds), gt(switches.retries, 0));
  const woken = await wakeSwitches(tx, or(isRetrying, anyOf(switches.rackId, reprofiled)));
  // RMS cannot be asked for a slot without the profile either.
  await requestPlacements(tx, woken);
  await publishRackDetails(tx, rackIds);
}

/** Wakes these racks. One that was deleted while it still had switches gets its record back. */
export async function restoreRacks(tx: Queryable, rackIds: string[]): Promise<void> {
  if (rackIds.length === 0) return;
  const inUse = await tx
    .select({ id: switches.rackId })
    .from(switches)
    .where(anyOf(switches.rackId, rackIds))
    .groupBy(switches.rackId);
  await ensureRacks(
    tx,
    inUse.map(({ id }) => id),
  );
}

export async function deleteExpectedRacks(tx: Queryable, rackIds: string[]): Promise<void> {
  await tx.delete(expectedRacks).where(anyOf(expectedRacks.rackId, rackIds));
  await wakeSwitches(tx, anyOf(switches.rackId, rackIds));
  await publishRackDetails(tx, rackIds);
}
