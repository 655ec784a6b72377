// What is known of each switch's identity, and what readings of its ports add to that (X34).
import type { Claims, Doubt, Identity, Obstacles, PortKind } from "@signalbox/model";
import { and, eq, isNull, or, type SQL, sql } from "drizzle-orm";
import { anyOf, later, NOW_MICROS } from "./bulk.ts";
import { lockClaims, readClaims } from "./claims.ts";
import type { Queryable } from "./database.ts";
import { ADDRESSES } from "./endpoints.ts";
import { requestExplorations } from "./explorations.ts";
import { readCoveringHolds } from "./holds.ts";
import { hasStuckHoldBack, heldBackLogins } from "./rotation.ts";
import { switchCertificates } from "./schema/certificates.ts";
import { identities } from "./schema/identities.ts";
import { portProbes } from "./schema/nvos-health.ts";
import { expectedSwitches, switches } from "./schema/site.ts";
import { selectByKeys } from "./select-by-keys.ts";

type Macs = readonly (string | null)[];
type Row = typeof identities.$inferSelect;

export interface IdentityRecord extends Identity, Omit<Row, "bmcFlash"> {
  /** The flash after which the BMC may show a new certificate, while one is expected. */
  flashKey: string | undefined;
}

export const IS_IN_DOUBT: SQL = sql`coalesce(${identities.addressDoubt}, ${identities.bmcDoubt}, ${identities.nvosDoubt}) is not null`;

/** The columns that `toIdentity` takes, for a query that joins the identities and the expected switches. */
export const IDENTITY = { stored: identities, heldBack: heldBackLogins(identities.bmcMac), ...ADDRESSES };

export function toIdentity(
  {
    stored: { bmcFlash, ...row },
    bmcIp,
    nvosIp,
    heldBack,
    isHoldBackStuck,
  }: { stored: Row } & Pick<Identity, "bmcIp" | "nvosIp" | "heldBack" | "isHoldBackStuck">,
  now: Date,
): IdentityRecord {
  const inForce = <Limited extends { until: string }>(one: Limited | null): Limited | null =>
    one && new Date(one.until) > now ? one : null;
  const doubts = [row.addressDoubt, row.bmcDoubt, row.nvosDoubt].filter((doubt) => doubt !== null);
  return {
    ...row,
    bmcIp,
    nvosIp,
    heldBack,
    isHoldBackStuck,
    doubts,
    override: inForce(row.override),
    flashKey: inForce(bmcFlash)?.key,
  };
}

const selectIdentities = selectByKeys((db, keys) =>
  db
    .select({ ...IDENTITY, isHoldBackStuck: hasStuckHoldBack(identities.bmcMac), now: NOW_MICROS })
    .from(identities)
    .innerJoin(expectedSwitches, eq(expectedSwitches.bmcMac, identities.bmcMac))
    .where(anyOf(identities.bmcMac, keys)),
);

/** By BMC MAC. */
export async function readIdentities(db: Queryable, bmcMacs: Macs): Promise<Map<string, IdentityRecord>> {
  const rows = await selectIdentities(
    db,
    bmcMacs.filter((mac) => mac !== null),
  );
  return new Map(rows.map((row) => [row.stored.bmcMac, toIdentity(row, later(row.now, 0))]));
}

async function withTheRest(db: Queryable, bmcMacs: Macs, claims: Claims): Promise<Obstacles> {
  const holds = await readCoveringHolds(
    db,
    bmcMacs.filter((mac) => mac !== null),
  );
  return { ...claims, ...holds, identities: await readIdentities(db, bmcMacs) };
}

/** For a dry run, or a request that is checked again when it starts. */
export async function readObstacles(db: Queryable, bmcMacs: Macs): Promise<Obstacles> {
  return withTheRest(db, bmcMacs, await readClaims(db, bmcMacs));
}

/** As `lockClaims`, for whoever then asks the gate. */
export async function lockObstacles(tx: Queryable, bmcMacs: Macs): Promise<Obstacles> {
  return withTheRest(tx, bmcMacs, await lockClaims(tx, bmcMacs));
}

/** The switch, other than the one at `bmcMac`, that has the serial number on record from either port. */
export async function findSerialOwner(
  db: Queryable,
  serial: string,
  bmcMac: string,
): Promise<{ name: string; bmcMac: string } | undefined> {
  const { rows } = await db.execute<{ name: string; bmcMac: string }>(sql`
    select name, bmc_mac as "bmcMac" from ${switches} where lower(serial_number) = lower(${serial}) and bmc_mac <> ${bmcMac}
    union all
    select name, bmc_mac from ${identities} join ${switches} using (bmc_mac) where nvos_serial = ${serial} and bmc_mac <> ${bmcMac}`);
  return rows[0];
}

/** What a port showed at an address. Without a doubt, it showed the switch's own tray. */
export interface Sighting {
  bmcMac: string;
  port: PortKind;
  address: string;
  doubt: Pick<Doubt, "code" | "seen" | "message"> | null;
  /** The BMC MAC of the switch whose pinned certificate was shown. */
  pinnedFor?: string;
}

/** Whether storing the sighting would change anything. Nearly all confirm what is known. */
export function isNews({ port, address, doubt }: Sighting, known: Pick<Row, "bmcDoubt" | "nvosDoubt">): boolean {
  const before = known[`${port}Doubt`];
  return doubt
    ? before?.address !== address || before.code !== doubt.code || before.seen !== doubt.seen
    : before !== null;
}

/** A tray that answers at another switch's address is hardly at its own. So it is in doubt too, until it has been read. */
async function doubtOwner(db: Queryable, { bmcMac, port, address, doubt, pinnedFor }: Sighting): Promise<void> {
  const bySerial =
    doubt?.code === "wrongDevice" && doubt.seen ? await findSerialOwner(db, doubt.seen, bmcMac) : undefined;
  const owner = pinnedFor ?? bySerial?.bmcMac;
  if (!owner) return;
  const column = sql.raw(`${port}_doubt`);
  const message = `its ${port.toUpperCase()} has answered at ${address}, which is the address of the switch ${bmcMac}`;
  const inferred = JSON.stringify({ code: "wrongDevice", port, seen: bmcMac, message });
  const own = ADDRESSES[`${port}Ip`];
  await requestExplorations(db, [owner], "network");
  await db.execute(sql`
    update ${identities} as own set due_at = now(), ${column} = ${inferred}::jsonb || jsonb_build_object('address', ${own}, 'since', now())
    from ${expectedSwitches}
    where own.bmc_mac = ${owner} and ${expectedSwitches.bmcMac} = own.bmc_mac and ${column} is null and ${own} <> ${address}`);
}

/** A sighting at an address that the port has lost since says nothing, and is dropped. */
export async function recordSightings(db: Queryable, sightings: readonly Sighting[]): Promise<void> {
  for (const port of ["bmc", "nvos"] as const) {
    const own = sightings.filter((sighting) => sighting.port === port);
    if (own.length === 0) continue;
    const given = own.map(({ bmcMac, address, doubt }) => ({
      mac: bmcMac,
      at: address,
      found: doubt && { ...doubt, port, address },
    }));
    const column = sql.raw(`${port}_doubt`);
    const macs = given.map(({ mac }) => mac);
    // Whatever happened at one port has probably happened at the other too, so NVOS is asked at once.
    const { rows } = await db.execute<{ mac: string }>(sql`
      update ${identities} as own set due_at = now(),
        ${column} = found || jsonb_build_object('since', coalesce(own.${column}->'since', to_jsonb(now())))
      from json_to_recordset(${JSON.stringify(given)}) as given(mac text, at text, found jsonb)
      join ${expectedSwitches} on ${expectedSwitches.bmcMac} = given.mac
      where own.bmc_mac = given.mac and ${anyOf(sql`own.bmc_mac`, macs)} and given.at = ${ADDRESSES[`${port}Ip`]}
      returning given.mac`);
    const stored = new Set(rows.map(({ mac }) => mac));
    for (const sighting of own) if (stored.has(sighting.bmcMac)) await doubtOwner(db, sighting);
  }
}

/** For switches that have just become Ready: NVOS is asked for its serial number, if that is not on record yet. */
export async function requestEnrolment(tx: Queryable, bmcMacs: Macs): Promise<void> {
  const macs = bmcMacs.filter((mac) => mac !== null);
  if (macs.length === 0) return;
  await tx
    .update(identities)
    .set({ dueAt: sql`now()` })
    .where(and(anyOf(identities.bmcMac, macs), or(isNull(identities.nvosSerial), isNull(identities.dueAt))));
}

/** Has the NVOS of these switches read now: its ports, its serial number, its leak sensors and the state of its parts. */
export async function requestNvosReadings(tx: Queryable, bmcMacs: readonly string[]): Promise<void> {
  if (bmcMacs.length === 0) return;
  await tx
    .update(identities)
    .set({ dueAt: sql`now()`, statusDueAt: sql`now()`, failures: 0 })
    .where(anyOf(identities.bmcMac, bmcMacs));
  await tx.execute(sql`
    update ${portProbes} set due_at = now() where id = any(array(
      select id from ${portProbes} join ${switches} using (id) where ${anyOf(switches.bmcMac, bmcMacs)}
      for no key update of port_probes skip locked))`);
}

/** For switches whose record is removed. The next tray at these addresses is judged afresh. */
export async function forgetIdentities(tx: Queryable, bmcMacs: readonly string[]): Promise<void> {
  await tx.delete(switchCertificates).where(anyOf(switchCertificates.bmcMac, bmcMacs));
  await tx
    .update(identities)
    .set({
      nvosSerial: null,
      nvosDoubt: null,
      nvosProblem: null,
      failures: 0,
      isLoginRefused: false,
      statusDueAt: null,
      override: null,
      bmcFlash: null,
    })
    .where(anyOf(identities.bmcMac, bmcMacs));
}
