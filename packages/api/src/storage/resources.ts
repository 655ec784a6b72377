// Finds and declares resources, and finds the switches that they can be for. Those include expected ones that have not appeared.
import { parseMac, type ResourceProgress, type ResourceRecord } from "@signalbox/model";
import {
  anyOf,
  EDITED,
  enqueue,
  insertRows,
  type Queryable,
  RESOURCE_OWNER,
  type ResourceOwner,
  type ResourceView,
  readResourceViews,
  siteOutbox,
  updateRows,
  wakeUp,
} from "@signalbox/store";
import { expectedMacs, expectedSwitches, explorations, resources, switches } from "@signalbox/store/site";
import { and, eq, type SQL, sql } from "drizzle-orm";
import { type LabelTerm, matchesLabels, matchSwitchNames } from "./switches.ts";

/** Every part that is given must match. */
export interface OwnerCriteria {
  bmcMacs?: string[];
  rackId?: string;
  labels?: LabelTerm[];
}

function matchingOwners({ bmcMacs, rackId, labels = [] }: OwnerCriteria): SQL | undefined {
  return and(
    bmcMacs && anyOf(expectedSwitches.bmcMac, bmcMacs),
    rackId === undefined ? undefined : eq(expectedSwitches.rackId, rackId),
    matchesLabels(sql`coalesce(${switches.labels}, ${expectedSwitches.labels})`, labels),
  );
}

export function findOwners(db: Queryable, criteria: OwnerCriteria): Promise<ResourceOwner[]> {
  return db
    .select(RESOURCE_OWNER)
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

export interface ResourceCriteria extends OwnerCriteria {
  ids?: string[];
  kind?: string;
  name?: string;
  notReady?: boolean;
  after?: [bmcMac: string, kind: string, name: string];
}

const NOT_READY = sql`(not coalesce(${resources.conditions} @> '[{"type": "Ready", "status": "True"}]', false)
  or ${resources.observedGeneration} <> ${resources.generation})`;

/** In order of BMC MAC, kind and name. */
export function findResources(db: Queryable, criteria: ResourceCriteria, limit?: number): Promise<ResourceView[]> {
  const { ids, kind, name, notReady, after } = criteria;
  return readResourceViews(
    db,
    and(
      matchingOwners(criteria),
      ids && anyOf(resources.id, ids),
      kind === undefined ? undefined : eq(resources.kind, kind),
      name === undefined ? undefined : eq(resources.name, name),
      notReady ? NOT_READY : undefined,
      after && sql`(${resources.bmcMac}, ${resources.kind}, ${resources.name}) > ${after}`,
    ),
    limit,
  );
}

/** What the API writes. */
export type DeclaredResource = Omit<ResourceRecord, keyof ResourceProgress | "revision">;

function sendWakeUps(tx: Queryable, woken: readonly { id: string }[]): Promise<void> {
  return enqueue(
    tx,
    siteOutbox,
    woken.map(({ id }) => wakeUp("resource", id)),
  );
}

/** Requests that declare resources take turns, so that each is judged against all the earlier ones. */
export async function lockDeclarations(tx: Queryable): Promise<void> {
  await tx.execute(sql`select pg_advisory_xact_lock(hashtext('signalbox resources'))`);
}

export async function createResources(tx: Queryable, created: readonly DeclaredResource[]): Promise<void> {
  if (created.length === 0) return;
  // Whoever lifts a hold meanwhile would not see the new rows, and so not wake them. The order is the explorer's.
  const macs = created.map(({ bmcMac }) => bmcMac);
  await tx.execute(
    sql`select from ${explorations} where ${anyOf(explorations.bmcMac, macs)} order by bmc_mac for share`,
  );
  await tx.execute(sql`select from ${switches} where ${anyOf(switches.bmcMac, macs)} order by id for share`);
  await insertRows(tx, resources, created);
  await sendWakeUps(tx, created);
}

export type ResourceEdit = Pick<DeclaredResource, "id"> & Partial<DeclaredResource>;

/** Every edit must set the same columns. */
export async function editResources(tx: Queryable, edits: readonly ResourceEdit[]): Promise<void> {
  if (edits.length === 0) return;
  await updateRows(tx, resources, "id", edits, EDITED);
  await sendWakeUps(tx, edits);
}
