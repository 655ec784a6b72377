// The targets of rotation, and each device's record.
import {
  blankRotation,
  FIRST_TARGETS,
  PASSWORD_FAMILIES,
  type PasswordFamily,
  type PasswordVersion,
  type RotationRecord,
  type RotationTargets,
} from "@signalbox/model";
import { and, type Column, eq, getTableColumns, isNull, type SQL, sql } from "drizzle-orm";
import { toSnakeCase } from "drizzle-orm/casing";
import { anyOf, insertRows, outer } from "./bulk.ts";
import type { Queryable } from "./database.ts";
import { rotationRecords, rotationTargets } from "./schema/rotation.ts";
import { explorations, switches } from "./schema/site.ts";

/** Undefined where the family has no stored target. */
export async function readTargetVersion(db: Queryable, family: PasswordFamily): Promise<number | undefined> {
  const [row] = await db.select().from(rotationTargets).where(eq(rotationTargets.family, family));
  return row?.targetVersion;
}

/** A field for any select. PostgreSQL works it out once for the statement. */
export const ROTATION_TARGETS: SQL<RotationTargets> = sql`(
  select coalesce(json_object_agg(family, json_build_object('version', target_version, 'perSwitch', per_switch)), '{}')
  from ${rotationTargets})`.mapWith((stored: Partial<RotationTargets>) => ({ ...FIRST_TARGETS, ...stored }));

export async function readRotationTargets(db: Queryable): Promise<RotationTargets> {
  const [row] = await db.select({ targets: ROTATION_TARGETS }).from(sql`(select) as one`);
  return row?.targets ?? FIRST_TARGETS;
}

export type SwitchRotations = Record<PasswordFamily, RotationRecord>;

const COLUMNS = Object.entries(getTableColumns(rotationRecords));

function fromJson(row: Record<string, unknown>): RotationRecord {
  const entries = COLUMNS.map(([key, { dataType }]) => {
    const value = row[toSnakeCase(key)];
    return [key, dataType === "date" && value !== null ? new Date(value as string) : value];
  });
  return Object.fromEntries(entries) as RotationRecord;
}

/** A field for any select: the stored records of the device with this BMC MAC. `bothRotations` fills in the rest. */
export function rotationsOf(bmcMac: Column | SQL): SQL<RotationRecord[]> {
  return sql`(select coalesce(json_agg(stored), '[]') from ${rotationRecords} as stored
    where stored.bmc_mac = ${outer(bmcMac)})`.mapWith((rows: Record<string, unknown>[]) => rows.map(fromJson));
}

/** A field for any select: the device's record whose last attempt failed. One that is uncertain comes first. */
export function failedRotationOf(bmcMac: Column | SQL): SQL<RotationRecord | null> {
  return sql`(select to_json(stored) from ${rotationRecords} as stored where stored.bmc_mac = ${outer(bmcMac)}
    and failures > 0 order by staged_version is null, family limit 1)`.mapWith(fromJson);
}

export function bothRotations(bmcMac: string, stored: readonly RotationRecord[]): SwitchRotations {
  const of = (family: PasswordFamily): RotationRecord =>
    stored.find((record) => record.family === family) ?? blankRotation(bmcMac, family);
  return { bmc: of("bmc"), nvos: of("nvos") };
}

/** By BMC MAC, with an entry for each. */
export async function readRotations(db: Queryable, bmcMacs: readonly string[]): Promise<Map<string, SwitchRotations>> {
  const stored = await db.select().from(rotationRecords).where(anyOf(rotationRecords.bmcMac, bmcMacs));
  const byMac = Map.groupBy(stored, ({ bmcMac }) => bmcMac);
  return new Map(bmcMacs.map((bmcMac) => [bmcMac, bothRotations(bmcMac, byMac.get(bmcMac) ?? [])]));
}

/**
 * A field for any select: the one hold-back, which every user of a device's logins obeys. A probe that reads a BMC also
 * makes its stored login the one that works, so one that follows a failed attempt ends the hold-back.
 */
export function heldBackLogins(bmcMac: Column | SQL): SQL<PasswordFamily[]> {
  const isProbed = sql`exists (select from ${explorations} as probed join ${switches} as resting using (bmc_mac)
    where probed.bmc_mac = stored.bmc_mac and resting.state->>'state' <> 'rotatingbmc'
      and probed.observed_at > coalesce(stored.last_attempt_at, '-infinity'))`;
  return sql`array(select family from ${rotationRecords} as stored
    where stored.bmc_mac = ${outer(bmcMac)} and stored.staged_version is not null and (family = 'nvos' or not ${isProbed}))`;
}

/** With the default backoff, NVOS has then been tried for a quarter of an hour. */
const STUCK_AFTER_FAILURES = 5;

/** A field for any select. */
export function hasStuckHoldBack(bmcMac: Column | SQL): SQL<boolean> {
  return sql`exists (select from ${rotationRecords} as stored where stored.bmc_mac = ${outer(bmcMac)}
    and staged_version is not null and (failures >= ${STUCK_AFTER_FAILURES} or last_error_code = 'nvosLoginRefused'))`;
}

const OVERWRITE = sql.raw(COLUMNS.map(([key]) => `${toSnakeCase(key)} = excluded.${toSnakeCase(key)}`).join(", "));

/** For switches that the caller has locked, and whose revisions it raises. */
export async function saveRotations(tx: Queryable, records: readonly RotationRecord[]): Promise<void> {
  await insertRows(tx, rotationRecords, records, sql`on conflict (bmc_mac, family) do update set ${OVERWRITE}`);
}

/**
 * For devices that have the target as their first password. `setAt` is null for one that was found with it. A record that
 * exists is left alone (W04).
 */
export async function recordFirstPasswords(
  tx: Queryable,
  family: PasswordFamily,
  firsts: readonly { bmcMac: string; version: PasswordVersion; setAt: Date | null }[],
): Promise<void> {
  const records = firsts.map(({ bmcMac, version: { version, perSwitch }, setAt }) => ({
    ...blankRotation(bmcMac, family),
    currentVersion: version,
    currentPerSwitch: perSwitch,
    passwordSetAt: setAt,
  }));
  await insertRows(tx, rotationRecords, records, sql`on conflict do nothing`);
}

/** For devices whose logins are gone from the vault (W04). */
export async function deleteRotations(
  tx: Queryable,
  bmcMacs: readonly string[],
  families: readonly PasswordFamily[] = PASSWORD_FAMILIES,
): Promise<void> {
  if (bmcMacs.length === 0) return;
  await tx
    .delete(rotationRecords)
    .where(and(anyOf(rotationRecords.bmcMac, bmcMacs), anyOf(rotationRecords.family, families)));
}

/**
 * For switches that are removed while their logins stay. A record that names a password in the vault stays as long as the
 * expected switch: nothing else says which version the tray may have (guarantee I), or which secrets are its alone.
 */
export async function forgetRotations(tx: Queryable, bmcMacs: readonly string[]): Promise<void> {
  const { bmcMac, stagedVersion, currentPerSwitch } = rotationRecords;
  await tx
    .delete(rotationRecords)
    .where(and(anyOf(bmcMac, bmcMacs), isNull(stagedVersion), eq(currentPerSwitch, false)));
}
