// Keeps what is known of identities true to the addresses (X33). Whoever changes a fixed address or a lease takes
// `lockAddresses` first, and calls `addressesChanged` before the commit.
import type { Doubt, PortKind } from "@signalbox/model";
import { and, isNotNull, or, type SQL, sql } from "drizzle-orm";
import { anyOf, later, nowMicros, updateRows } from "./bulk.ts";
import type { Queryable } from "./database.ts";
import { ADDRESSES } from "./endpoints.ts";
import { requestExplorations } from "./explorations.ts";
import { IS_IN_DOUBT } from "./identities.ts";
import { leases } from "./schema/dhcp.ts";
import { identities } from "./schema/identities.ts";
import { expectedMacs, expectedSwitches } from "./schema/site.ts";

export async function lockAddresses(tx: Queryable): Promise<void> {
  await tx.execute(sql`select pg_advisory_xact_lock(hashtext('signalbox leases'))`);
}

export type PortAddress = {
  bmcMac: string;
  /** How a message names the switch. */
  title: string;
  port: PortKind;
  address: string;
  isFixed: boolean;
};

/**
 * Every port that has an address. A fixed address wins over a lease. Calls go to a primary port's last lease even after
 * its end, but a further NVOS port counts only while its lease runs.
 */
const PORTS: SQL = sql`(
  select bmc_mac, name, 'bmc' as port, bmc_ip as address, true as is_fixed from ${expectedSwitches} where bmc_ip is not null
  union all
  select bmc_mac, name, 'nvos', nvos_ip, true from ${expectedSwitches} where nvos_ip is not null
  union all
  select bmc_mac, name, case when mac = bmc_mac then 'bmc' else 'nvos' end, address, false
  from ${leases} join ${expectedMacs} using (mac) join ${expectedSwitches} using (bmc_mac)
  where case when mac = bmc_mac then bmc_ip is null when mac = nvos_macs[1] then nvos_ip is null
    else coalesce(expires_at > now(), true) end)`;

export async function findPorts(db: Queryable, by: "address" | "bmc_mac", keys: string[]): Promise<PortAddress[]> {
  const { rows } = await db.execute<PortAddress>(sql`
    select bmc_mac as "bmcMac", coalesce(nullif(name, ''), bmc_mac) as title, port, address, is_fixed as "isFixed"
    from ${PORTS} as ports where ${anyOf(sql.raw(by), keys)} order by bmc_mac, port`);
  return rows;
}

const PORT_NAMES: Record<PortKind, string> = { bmc: "BMC", nvos: "NVOS" };

/** `ports` are all that have these addresses. */
function sharingDoubts(ports: PortAddress[]): Map<string, Omit<Doubt, "since">> {
  const doubts = new Map<string, Omit<Doubt, "since">>();
  for (const alike of Map.groupBy(ports, ({ address }) => address).values()) {
    for (const { bmcMac, port, address } of alike) {
      const other = alike.find((one) => one.bmcMac !== bmcMac);
      // A switch has room for one such doubt, and the BMC's stops more.
      if (!other || doubts.get(bmcMac)?.port === "bmc") continue;
      const how = other.isFixed ? "the fixed address of" : "leased to";
      const message = `its ${PORT_NAMES[port]} address ${address} is also ${how} the ${PORT_NAMES[other.port]} of ${other.title}`;
      doubts.set(bmcMac, { code: "addressShared", port, address, seen: other.bmcMac, message });
    }
  }
  return doubts;
}

/** The ports of these switches, and all others that have one of their addresses. */
async function withSharers(tx: Queryable, bmcMacs: string[]): Promise<PortAddress[]> {
  const addresses = (await findPorts(tx, "bmc_mac", bmcMacs)).map(({ address }) => address);
  return findPorts(tx, "address", addresses);
}

/** Judges these switches, which may have been removed, and those that share an address with one, or have until now. */
export async function judgeSharing(tx: Queryable, bmcMacs: string[]): Promise<void> {
  const { bmcMac, addressDoubt } = identities;
  const doubted = (where: SQL | undefined): Promise<{ bmcMac: string; addressDoubt: Doubt | null }[]> =>
    tx
      .select({ bmcMac, addressDoubt })
      .from(identities)
      .where(and(IS_IN_DOUBT, isNotNull(addressDoubt), where));
  const until = await doubted(or(anyOf(bmcMac, bmcMacs), anyOf(sql`${addressDoubt}->>'seen'`, bmcMacs)));
  const concerned = [
    ...new Set([...sharingDoubts(await withSharers(tx, bmcMacs)).keys(), ...until.map((row) => row.bmcMac)]),
  ];
  if (concerned.length === 0) return;

  const before = new Map((await doubted(anyOf(bmcMac, concerned))).map((row) => [row.bmcMac, row.addressDoubt]));
  const after = sharingDoubts(await withSharers(tx, concerned));
  const changed = concerned.filter((mac) => before.get(mac)?.message !== after.get(mac)?.message);
  if (changed.length === 0) return;
  // A BMC is not probed while its address is shared.
  await requestExplorations(tx, changed, "network");
  const now = later(await nowMicros(tx), 0);
  const rows = changed.map((mac) => {
    const doubt = after.get(mac);
    const since = before.get(mac)?.since ?? now.toISOString();
    return { bmcMac: mac, addressDoubt: doubt ? { ...doubt, since } : null, dueAt: now };
  });
  await updateRows(tx, identities, "bmcMac", rows);
}

/** For switches that are new, or may have another address. What was said of an address that they have lost is dropped. */
export async function addressesChanged(tx: Queryable, bmcMacs: string[]): Promise<void> {
  if (bmcMacs.length === 0) return;
  await tx.execute(sql`
    insert into ${identities} (bmc_mac) select unnest(${sql.param(bmcMacs)}::text[]) on conflict do nothing`);
  const { bmcIp, nvosIp } = ADDRESSES;
  // A switch that has not been Ready has no timer, and nothing to compare with.
  await tx.execute(sql`
    update ${identities} as own set
      bmc_doubt = case when bmc_doubt->>'address' = ${bmcIp} then bmc_doubt end,
      nvos_doubt = case when nvos_doubt->>'address' = ${nvosIp} then nvos_doubt end,
      override = case when (override->>'bmcIp', override->>'nvosIp') is not distinct from (${bmcIp}, ${nvosIp}) then override end,
      due_at = case when due_at is not null then now() end, failures = 0
    from ${expectedSwitches}
    where ${expectedSwitches.bmcMac} = own.bmc_mac and ${anyOf(sql`own.bmc_mac`, bmcMacs)}
      and (due_at is not null or coalesce(bmc_doubt, nvos_doubt, override) is not null)`);
  await judgeSharing(tx, bmcMacs);
}
