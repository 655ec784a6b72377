// Suppressions, and their handshakes with the explorer and with DHCP servers.
// Rows are locked in the order explorations, switches, suppressions, as the explorer and the controller lock them.
import { wakeSubject } from "@signalbox/model";
import { and, eq, getTableColumns, isNull, type SQL, sql } from "drizzle-orm";
import { anyOf, fromNow, insertRows } from "./bulk.ts";
import { type Database, inTransaction, type Queryable } from "./database.ts";
import { requestExplorations } from "./explorations.ts";
import { enqueue, wakeUp } from "./outbox.ts";
import { bmcSuppressions, dhcpFollowers, leases } from "./schema/dhcp.ts";
import { expectedMacs, expectedSwitches, probes, siteOutbox, switches } from "./schema/site.ts";
import { lockSwitches } from "./switch-rows.ts";
import { editSwitches } from "./switches.ts";

export type SuppressionRecord = typeof bmcSuppressions.$inferSelect;
export type WantedSuppression = Pick<SuppressionRecord, "mac" | "subsystem" | "reason"> &
  Partial<Pick<SuppressionRecord, "requestedAt" | "acknowledgedAt">>;

export interface Suppression {
  requestedAt: Date;
  acknowledgedAt: Date | null;
  /** When every DHCP server that follows the list had loaded it. Always null for the explorer's. */
  loadedAt: Date | null;
}

export interface SuppressionFacts {
  siteExplorer?: Suppression;
  dhcp?: Suppression;
  /** The MAC's fixed address, and another if it holds a lease of that. */
  addresses: { address: string; isStatic: boolean }[];
  /** Whether any DHCP server follows the list. Without one, `loadedAt` never comes. */
  hasFollower: boolean;
}

const SOURCE = "decommissioning";
/** The id of the explorer's wake-up for a change of the suppressions. DHCP followers overhear it. */
export const SUPPRESSIONS_WAKE_ID = "suppressions";
export const SUPPRESSIONS_SUBJECT = wakeSubject("exploration", SUPPRESSIONS_WAKE_ID);

const { id, mac, subsystem, source, acknowledgedAt, loadedAt, loadedBy } = bmcSuppressions;
const LIVE_FOLLOWERS = sql`array(select server from ${dhcpFollowers} where live_until > now())`;

function announceChange(tx: Queryable): Promise<void> {
  return enqueue(tx, siteOutbox, [wakeUp("exploration", SUPPRESSIONS_WAKE_ID)]);
}

/** A repeat changes only the reason. */
export async function suppress(tx: Queryable, wanted: readonly WantedSuppression[]): Promise<void> {
  if (wanted.length === 0) return;
  const rows = new Map(wanted.map((one) => [`${one.mac} ${one.subsystem}`, { ...one, source: SOURCE }]));
  await insertRows(
    tx,
    bmcSuppressions,
    [...rows.values()],
    sql`on conflict (mac, subsystem, source) do update set reason = excluded.reason`,
  );
  await announceChange(tx);
}

/** Has an entry for every MAC. */
export async function readSuppressionFacts(
  db: Queryable,
  macs: readonly string[],
): Promise<Map<string, SuppressionFacts>> {
  if (macs.length === 0) return new Map();
  const { bmcMac, bmcIp, nvosMacs, nvosIp } = expectedSwitches;
  const { rows } = await db.execute<{
    mac: string;
    fixed: string | null;
    leased: string | null;
    followed: boolean;
  }>(sql`
    select asked.mac, ${leases.address} as leased, cardinality(${LIVE_FOLLOWERS}) > 0 as followed,
      case asked.mac when ${bmcMac} then ${bmcIp} when ${nvosMacs}[1] then ${nvosIp} end as fixed
    from unnest(${sql.param(macs)}::text[]) as asked (mac)
    left join ${leases} on ${leases.mac} = asked.mac and coalesce(${leases.expiresAt} > now(), true)
    left join ${expectedMacs} on ${expectedMacs.mac} = asked.mac
    left join ${expectedSwitches} on ${bmcMac} = ${expectedMacs.bmcMac}`);
  const facts = new Map<string, SuppressionFacts>();
  for (const { mac, fixed, leased, followed } of rows) {
    const addresses = [...new Set([fixed, leased])].flatMap((address) =>
      address ? [{ address, isStatic: address === fixed }] : [],
    );
    facts.set(mac, { addresses, hasFollower: followed });
  }
  const recorded = await db
    .select()
    .from(bmcSuppressions)
    .where(and(anyOf(mac, macs), eq(source, SOURCE)));
  for (const { mac, subsystem, requestedAt, acknowledgedAt, loadedAt } of recorded) {
    const entry = facts.get(mac);
    if (entry) entry[subsystem === "dhcp" ? "dhcp" : "siteExplorer"] = { requestedAt, acknowledgedAt, loadedAt };
  }
  return facts;
}

export interface SuppressionView extends SuppressionRecord {
  /** Of the expected switch that declares the MAC. */
  bmcMac: string | null;
  switchName: string | null;
  switchId: string | null;
}

function viewsWhere(db: Queryable, where: SQL | undefined, limit: number): Promise<SuppressionView[]> {
  const { bmcMac, name } = expectedSwitches;
  return db
    .select({ ...getTableColumns(bmcSuppressions), bmcMac, switchName: name, switchId: switches.id })
    .from(bmcSuppressions)
    .leftJoin(expectedMacs, eq(expectedMacs.mac, mac))
    .leftJoin(expectedSwitches, eq(bmcMac, expectedMacs.bmcMac))
    .leftJoin(switches, eq(switches.bmcMac, bmcMac))
    .where(where)
    .orderBy(id)
    .limit(limit);
}

/** Oldest first. */
export function findSuppressions(
  db: Queryable,
  { macs, afterId }: { macs?: readonly string[]; afterId?: number },
  limit: number = Number.MAX_SAFE_INTEGER,
): Promise<SuppressionView[]> {
  return viewsWhere(db, and(macs && anyOf(mac, macs), afterId ? sql`${id} > ${afterId}` : undefined), limit);
}

/** Returns how many suppressions these MACs had. */
export async function liftSuppressions(tx: Queryable, macs: readonly string[]): Promise<number> {
  const { rowCount } = await tx.delete(bmcSuppressions).where(anyOf(mac, macs));
  if (rowCount) await announceChange(tx);
  return rowCount ?? 0;
}

/** Removes the suppressions of a BMC MAC and of the NVOS ports declared with it, and returns how many there were. */
export async function deleteSuppressionsOf(tx: Queryable, bmcMac: string): Promise<number> {
  const declared = await tx.select({ mac: expectedMacs.mac }).from(expectedMacs).where(eq(expectedMacs.bmcMac, bmcMac));
  await requestExplorations(tx, [bmcMac], "network");
  return liftSuppressions(tx, [bmcMac, ...declared.map((row) => row.mac)]);
}

const STAMPS_PER_TRANSACTION = 1_000;

/** Stamps the suppressions that match and have no such stamp yet, and wakes their switches. Returns how many. */
async function stamp(db: Database, column: "acknowledgedAt" | "loadedAt", where: SQL | undefined): Promise<number> {
  const unstamped = isNull(bmcSuppressions[column]);
  for (let total = 0; ; ) {
    const due = await viewsWhere(db, and(unstamped, where), STAMPS_PER_TRANSACTION);
    if (due.length === 0) return total;
    total += await inTransaction(db, async (tx) => {
      // So that the explorer records why it has stopped looking.
      const left = due.flatMap((one) => (one.subsystem === "site_explorer" && one.bmcMac) || []);
      await requestExplorations(tx, left, "network");
      const owners = await lockSwitches(
        tx,
        due.flatMap(({ switchId }) => switchId ?? []),
      );
      await editSwitches(
        tx,
        owners.map((owner) => ({ id: owner.id })),
      );
      const ids = due.map((one) => one.id);
      const { rowCount } = await tx
        .update(bmcSuppressions)
        .set({ [column]: sql`now()` })
        .where(and(anyOf(id, ids), unstamped));
      return rowCount ?? 0;
    });
    if (due.length < STAMPS_PER_TRANSACTION) return total;
  }
}

/** For the explorer. Returns whether any suppression still waits for a probe to end. */
export async function acknowledgeUnprobed(db: Database): Promise<boolean> {
  const isExplorers = eq(subsystem, "site_explorer");
  const isProbed = sql`exists (select from ${probes} where ${probes.bmcMac} = ${mac} and ${probes.endsBy} > now())`;
  await stamp(db, "acknowledgedAt", and(isExplorers, sql`not ${isProbed}`));
  return (await viewsWhere(db, and(isExplorers, isNull(acknowledgedAt)), 1)).length > 0;
}

/** A DHCP server has refused these MACs. Returns how many suppressions that acknowledged for the first time. */
export function acknowledgeRefusals(db: Database, macs: readonly string[]): Promise<number> {
  return stamp(db, "acknowledgedAt", and(eq(subsystem, "dhcp"), anyOf(mac, macs)));
}

/** What a DHCP server must refuse. */
export function readDhcpSuppressions(
  db: Queryable,
  server: string,
): Promise<{ id: number; mac: string; isConfirmed: boolean }[]> {
  return db
    .select({ id, mac, isConfirmed: sql<boolean>`${loadedAt} is not null or ${server} = any(${loadedBy})` })
    .from(bmcSuppressions)
    .where(eq(subsystem, "dhcp"))
    .orderBy(id);
}

/** Changes whenever a DHCP suppression comes or goes, and costs far less than the list. */
export async function dhcpSuppressionsDigest(db: Queryable): Promise<string> {
  const [row] = await db
    .select({ digest: sql<string>`concat(count(*), ' ', sum(hashint8extended(${id}, 0)))` })
    .from(bmcSuppressions)
    .where(eq(subsystem, "dhcp"));
  return row?.digest ?? "";
}

async function stampLoaded(db: Database): Promise<void> {
  await stamp(db, "loadedAt", sql`${loadedBy} <> '{}' and ${loadedBy} @> ${LIVE_FOLLOWERS}`);
}

export async function confirmLoaded(db: Database, server: string, ids: readonly number[]): Promise<void> {
  await inTransaction(db, (tx) =>
    tx
      .update(bmcSuppressions)
      .set({ loadedBy: sql`array_append(${loadedBy}, ${server})` })
      .where(and(anyOf(id, ids), eq(subsystem, "dhcp"), sql`${server} <> all(${loadedBy})`)),
  );
  await stampLoaded(db);
}

/** Counts the server as a follower for this long, and stops waiting for those whose time has run out. */
export async function renewFollower(db: Database, server: string, forMs: number): Promise<void> {
  const liveUntil = fromNow(forMs);
  await db
    .insert(dhcpFollowers)
    .values({ server, liveUntil })
    .onConflictDoUpdate({ target: dhcpFollowers.server, set: { liveUntil } });
  const { rowCount } = await db.delete(dhcpFollowers).where(sql`${dhcpFollowers.liveUntil} <= now()`);
  if (rowCount) await stampLoaded(db);
}

export async function liveFollowers(db: Queryable): Promise<string[]> {
  const { rows } = await db.execute<{ servers: string[] }>(sql`select ${LIVE_FOLLOWERS} as servers`);
  return rows[0]?.servers.toSorted() ?? [];
}
