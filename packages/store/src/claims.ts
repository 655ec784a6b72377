// The table of claims. A transaction locks racks, then switches, then operations, then claims.
import { type Claim, type Claims, claimInForce } from "@signalbox/model";
import { isNotNull, sql } from "drizzle-orm";
import { anyOf, insertRows, later, NOW_MICROS, updateRows } from "./bulk.ts";
import type { Queryable } from "./database.ts";
import { claims } from "./schema/claims.ts";
import { selectByKeys } from "./select-by-keys.ts";

type Macs = readonly (string | null)[];

const FIELDS = { row: claims, now: NOW_MICROS };
const selectByMac = selectByKeys((db, keys) => db.select(FIELDS).from(claims).where(anyOf(claims.bmcMac, keys)));

function toClaims(rows: { row: typeof claims.$inferSelect; now: number }[]): Claims {
  const held = rows.flatMap(({ row: { bmcMac, holderId, holder, isOpen, call } }): [string, Claim][] =>
    holderId && holder ? [[bmcMac, { holder: { ...holder, id: holderId }, isOpen, call }]] : [],
  );
  // Without a row there is no claim that the time could matter to.
  return { byMac: new Map(held), now: later(rows.at(-1)?.now ?? 0, 0) };
}

const distinct = (macs: Macs): string[] => [...new Set(macs)].filter((mac) => mac !== null).sort();

/** For a dry run or an explanation. */
export async function readClaims(db: Queryable, bmcMacs: Macs): Promise<Claims> {
  return toClaims(await selectByMac(db, distinct(bmcMacs)));
}

export async function readAllClaims(db: Queryable): Promise<Claims> {
  return toClaims(await db.select(FIELDS).from(claims).where(isNotNull(claims.holderId)));
}

/** Until the transaction ends, nobody else can claim these switches or send them a call. */
export async function lockClaims(tx: Queryable, bmcMacs: Macs): Promise<Claims> {
  // A conflict whose condition is false locks the row without writing it.
  await insertRows(
    tx,
    claims,
    distinct(bmcMacs).map((bmcMac) => ({ bmcMac })),
    sql`on conflict (bmc_mac) do update set is_open = false where false`,
  );
  return readClaims(tx, bmcMacs);
}

export async function readClaimsOf(db: Queryable, holderIds: readonly string[]): Promise<Claims> {
  return toClaims(await db.select(FIELDS).from(claims).where(anyOf(claims.holderId, holderIds)));
}

export async function lockClaimsOf(tx: Queryable, holderIds: readonly string[]): Promise<Claims> {
  const held = tx.select(FIELDS).from(claims).where(anyOf(claims.holderId, holderIds));
  return toClaims(await held.orderBy(claims.bmcMac).for("update"));
}

/** For rows that the caller has locked at `now`. A claim that is no longer in force frees its switch. */
export async function saveClaims(tx: Queryable, changed: Iterable<[string, Claim | null]>, now: Date): Promise<void> {
  const rows = [...changed].map(([bmcMac, given]) => {
    const claim = claimInForce(given, now);
    if (!claim) return { bmcMac, holderId: null, holder: null, isOpen: false, call: null };
    const { id, ...holder } = claim.holder;
    return { bmcMac, holderId: id, holder, isOpen: claim.isOpen, call: claim.call };
  });
  await updateRows(tx, claims, "bmcMac", rows);
}

/** For records that are being removed. A job that runs on must still keep holds off the rack that it runs in (X43). */
export async function keepRacksOfCalls(
  tx: Queryable,
  records: readonly { bmcMac: string | null; rackId: string | null }[],
): Promise<void> {
  const { byMac, now } = await lockClaims(
    tx,
    records.map(({ bmcMac }) => bmcMac),
  );
  const noted = records.flatMap(({ bmcMac, rackId }): [string, Claim][] => {
    const claim = byMac.get(bmcMac ?? "");
    if (!bmcMac || !rackId || !claim?.call) return [];
    const rackIds = [...new Set(claim.call.rackIds).add(rackId)];
    return [[bmcMac, { ...claim, call: { ...claim.call, rackIds } }]];
  });
  await saveClaims(tx, noted, now);
}

/** Ends the claims of these switches' rotations. A job that still runs keeps its switch until it ends. */
export async function endRotationClaims(tx: Queryable, bmcMacs: Macs): Promise<void> {
  if (bmcMacs.length === 0) return;
  const { byMac, now } = await lockClaims(tx, bmcMacs);
  const own = [...byMac].filter(([, { holder }]) => holder.kind === "rotation");
  await saveClaims(
    tx,
    own.map(([bmcMac, claim]) => [bmcMac, { ...claim, isOpen: false }]),
    now,
  );
}
