// The table of claims. A transaction locks racks, then switches, then operations, then claims.
import { type Claim, type Claims, claimInForce } from "@signalbox/model";
import { isNotNull, type SQL, sql } from "drizzle-orm";
import { anyOf, insertRows, later, NOW_MICROS, updateRows } from "./bulk.ts";
import type { Queryable } from "./database.ts";
import { claims } from "./schema/claims.ts";

type Macs = readonly (string | null)[];

async function select(db: Queryable, which: SQL, locks = false): Promise<Claims> {
  const query = db.select({ row: claims, now: NOW_MICROS }).from(claims).where(which);
  const rows = await (locks ? query.orderBy(claims.bmcMac).for("update") : query);
  const held = rows.flatMap(({ row: { bmcMac, holderId, holder, isOpen, call } }): [string, Claim][] =>
    holderId && holder ? [[bmcMac, { holder: { ...holder, id: holderId }, isOpen, call }]] : [],
  );
  // Without a row there is no claim that the time could matter to.
  return { byMac: new Map(held), now: later(rows.at(-1)?.now ?? 0, 0) };
}

const distinct = (macs: Macs): string[] => [...new Set(macs)].filter((mac) => mac !== null).sort();

/** For a dry run or an explanation. */
export function readClaims(db: Queryable, bmcMacs: Macs): Promise<Claims> {
  return select(db, anyOf(claims.bmcMac, distinct(bmcMacs)));
}

export function readAllClaims(db: Queryable): Promise<Claims> {
  return select(db, isNotNull(claims.holderId));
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

export function readClaimsOf(db: Queryable, holderIds: readonly string[]): Promise<Claims> {
  return select(db, anyOf(claims.holderId, holderIds));
}

export function lockClaimsOf(tx: Queryable, holderIds: readonly string[]): Promise<Claims> {
  return select(tx, anyOf(claims.holderId, holderIds), true);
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
