// Reads of resources, and of the switches that they can be for. Those include expected ones that have not appeared.
import { parseMac, parseSwitchState, type ResourceRecord } from "@signalbox/model";
import type { Device } from "@signalbox/paused";
import { and, eq, type SQL, sql } from "drizzle-orm";
import { anyOf, later, NOW_MICROS } from "./bulk.ts";
import type { Queryable } from "./database.ts";
import { leasedAddress } from "./leases.ts";
import { resources } from "./schema/resources.ts";
import { expectedMacs, expectedSwitches, explorations, switches } from "./schema/site.ts";
import { type LabelTerm, matchesLabels, matchSwitchNames } from "./switch-queries.ts";

export interface ResourceOwner {
  bmcMac: string;
  /** Empty for an expected switch that has none. */
  name: string;
  serialNumber: string;
  rackId: string | null;
}

/** Every part that is given must match. */
export interface OwnerCriteria {
  bmcMacs?: string[];
  rackId?: string;
  labels?: LabelTerm[];
}

const OWNER = {
  bmcMac: expectedSwitches.bmcMac,
  name: sql<string>`coalesce(${switches.name}, ${expectedSwitches.name})`,
  serialNumber: expectedSwitches.serialNumber,
  rackId: expectedSwitches.rackId,
};

function matchingOwners({ bmcMacs, rackId, labels = [] }: OwnerCriteria): SQL | undefined {
  return and(
    bmcMacs && anyOf(expectedSwitches.bmcMac, bmcMacs),
    rackId === undefined ? undefined : eq(expectedSwitches.rackId, rackId),
    matchesLabels(sql`coalesce(${switches.labels}, ${expectedSwitches.labels})`, labels),
  );
}

export function findOwners(db: Queryable, criteria: OwnerCriteria): Promise<ResourceOwner[]> {
  return db
    .select(OWNER)
    .from(expectedSwitches)
    .leftJoin(switches, eq(switches.bmcMac, expectedSwitches.bmcMac))
    .where(matchingOwners(criteria))
    .orderBy(expectedSwitches.bmcMac);
}

/** The BMC MACs that each name can mean. A switch that has appeared goes before one that is only expected. */
export async function matchOwnerNames(db: Queryable, names: readonly string[]): Promise<string[][]> {
  if (names.length === 0) return [];
  const matches = await matchSwitchNames(db, names);
  const keyOf = (name: string): string => parseMac(name) ?? name.trim().toLowerCase();
  const unmatched = names.filter((_, index) => matches[index]?.length === 0).map(keyOf);
  const keyed = (table: SQL, key: string, keys: string[]): SQL =>
    sql`select ${sql.raw(key)} as key, bmc_mac from ${table} where ${keys.length > 0} and ${anyOf(sql.raw(key), keys)}`;
  const { rows } = await db.execute<{ key: string; bmc_mac: string }>(sql`
    ${keyed(sql`${switches}`, "id", matches.flat())}
    union ${keyed(sql`${expectedSwitches}`, "lower(name)", unmatched)}
    union ${keyed(sql`${expectedSwitches}`, "lower(serial_number)", unmatched)}
    union ${keyed(sql`${expectedMacs}`, "mac", unmatched)}`);
  const byKey = Map.groupBy(rows, ({ key }) => key);
  return names.map((name, index) => {
    const keys = matches[index]?.length ? matches[index] : [keyOf(name)];
    return keys.flatMap((key) => byKey.get(key) ?? []).map((row) => row.bmc_mac);
  });
}

export interface ResourceDevice extends Device {
  id: string;
  revision: number;
  /** Something has been asked of the switch, and has not ended. */
  hasRequest: boolean;
}

export interface ResourceView extends ResourceRecord {
  owner: ResourceOwner;
  device: ResourceDevice | null;
  nvosIp: string | null;
  now: Date;
}

export interface ResourceCriteria extends OwnerCriteria {
  ids?: string[];
  kind?: string;
  name?: string;
  notReady?: boolean;
  after?: [bmcMac: string, kind: string, name: string];
}

const HAS_REQUEST = sql<boolean>`(${switches.decommissionRequested} or ${switches.deleted} is not null
  or coalesce(${switches.maintenanceRequested}, ${switches.resumeRequested}, ${switches.reprovisioningRequested}) is not null)`;
const NOT_READY = sql`(not coalesce(${resources.conditions} @> '[{"type": "Ready", "status": "True"}]', false)
  or ${resources.observedGeneration} <> ${resources.generation})`;

/** In order of BMC MAC, kind and name. */
export async function findResources(
  db: Queryable,
  criteria: ResourceCriteria,
  limit: number = Number.MAX_SAFE_INTEGER,
): Promise<ResourceView[]> {
  const { ids, kind, name, notReady, after } = criteria;
  const { id, revision, pause, phase, state } = switches;
  const rows = await db
    .select({
      row: resources,
      owner: OWNER,
      own: { id, revision, pause, phase, state },
      hasRequest: HAS_REQUEST,
      reachable: explorations.reachable,
      powerState: explorations.powerState,
      nvosIp: sql<
        string | null
      >`coalesce(${expectedSwitches.nvosIp}, ${leasedAddress(sql`${expectedSwitches.nvosMacs}[1]`)})`,
      now: NOW_MICROS,
    })
    .from(resources)
    .innerJoin(expectedSwitches, eq(expectedSwitches.bmcMac, resources.bmcMac))
    .leftJoin(switches, eq(switches.bmcMac, resources.bmcMac))
    .leftJoin(explorations, eq(explorations.bmcMac, resources.bmcMac))
    .where(
      and(
        matchingOwners(criteria),
        ids && anyOf(resources.id, ids),
        kind === undefined ? undefined : eq(resources.kind, kind),
        name === undefined ? undefined : eq(resources.name, name),
        notReady ? NOT_READY : undefined,
        after && sql`(${resources.bmcMac}, ${resources.kind}, ${resources.name}) > ${after}`,
      ),
    )
    .orderBy(resources.bmcMac, resources.kind, resources.name)
    .limit(limit);
  return rows.map(({ row: { dueAt: _, ...record }, owner, own, hasRequest, nvosIp, now, ...reading }) => ({
    ...record,
    owner,
    device: own && { ...own, state: parseSwitchState(own.state), hasRequest, reading },
    nvosIp,
    now: later(now, 0),
  }));
}
