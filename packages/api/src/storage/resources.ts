// Finds resources, and the switches that they can be for. Those include expected ones that have not appeared.
import { parseMac } from "@signalbox/model";
import {
  anyOf,
  type Queryable,
  RESOURCE_OWNER,
  type ResourceOwner,
  type ResourceView,
  readResourceOwners,
  readResourceViews,
} from "@signalbox/store";
import { expectedMacs, expectedSwitches, resources, switches } from "@signalbox/store/site";
import { and, eq, type SQL, sql } from "drizzle-orm";
import { type LabelTerm, matchesLabels, matchSwitchNames } from "./switches.ts";

/** Every part that is given must match. */
export interface OwnerCriteria {
  bmcMacs?: string[];
  rackId?: string;
  labels?: LabelTerm[];
}

export function matchingOwners({ bmcMacs, rackId, labels = [] }: OwnerCriteria): SQL | undefined {
  return and(
    bmcMacs && anyOf(expectedSwitches.bmcMac, bmcMacs),
    rackId === undefined ? undefined : eq(expectedSwitches.rackId, rackId),
    matchesLabels(RESOURCE_OWNER.labels, labels),
  );
}

export function findOwners(db: Queryable, criteria: OwnerCriteria): Promise<ResourceOwner[]> {
  return readResourceOwners(db, matchingOwners(criteria));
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

export interface ResourceCriteria extends OwnerCriteria {
  ids?: string[];
  kind?: string;
  name?: string;
  notReady?: boolean;
  declarationIds?: string[];
  applySet?: string;
  after?: [bmcMac: string, kind: string, name: string];
}

export const NOT_READY = sql`(not coalesce(${resources.conditions} @> '[{"type": "Ready", "status": "True"}]', false)
  or ${resources.observedGeneration} <> ${resources.generation})`;

/** In order of BMC MAC, kind and name. */
export function findResources(db: Queryable, criteria: ResourceCriteria, limit?: number): Promise<ResourceView[]> {
  const { ids, kind, name, notReady, declarationIds, applySet, after } = criteria;
  return readResourceViews(
    db,
    and(
      matchingOwners(criteria),
      ids && anyOf(resources.id, ids),
      kind === undefined ? undefined : eq(resources.kind, kind),
      name === undefined ? undefined : eq(resources.name, name),
      declarationIds && anyOf(resources.declarationId, declarationIds),
      applySet === undefined ? undefined : eq(resources.applySet, applySet),
      notReady ? NOT_READY : undefined,
      after && sql`(${resources.bmcMac}, ${resources.kind}, ${resources.name}) > ${after}`,
    ),
    limit,
  );
}
