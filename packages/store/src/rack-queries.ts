// Reads of racks for the API.

import {
  type Claims,
  type Cycle,
  type RackAttentionFacts,
  rackAttention,
  type Successor,
  withSuccessors,
} from "@signalbox/model";
import { and, count, eq, gt, isNotNull, isNull, type SQL, sql } from "drizzle-orm";
import { RACK_FACTS, toRackFacts } from "./attention-facts.ts";
import { anyOf } from "./bulk.ts";
import { readClaims } from "./claims.ts";
import type { Queryable } from "./database.ts";
import { findOperations, type OperationRecord } from "./operations.ts";
import { loadRackSnapshots, type RackSnapshot } from "./rack-snapshots.ts";
import { racks } from "./schema/racks.ts";
import { expectedRacks, operations, switches } from "./schema/site.ts";
import { type LabelTerm, matchesLabels } from "./switch-queries.ts";

/** Every part that is given must match. */
export interface RackCriteria {
  ids?: string[];
  states?: string[];
  labels?: LabelTerm[];
  /** A label with this value, under any key. */
  labelValue?: string;
  deleted?: boolean;
  needsAttention?: boolean;
  afterId?: string;
}

const STATE_TAG = sql<string>`${racks.state}->>'state'`;
const LABELS = sql`coalesce(${expectedRacks.labels}, '{}')`;

function matching({ ids, states, labels = [], labelValue, deleted, afterId }: RackCriteria): SQL | undefined {
  return and(
    ids && anyOf(racks.id, ids),
    states && anyOf(STATE_TAG, states),
    matchesLabels(LABELS, labels),
    labelValue === undefined
      ? undefined
      : sql`exists (select from jsonb_each_text(${LABELS}) where value = ${labelValue})`,
    deleted === undefined ? undefined : (deleted ? isNotNull : isNull)(racks.deleted),
    afterId === undefined ? undefined : gt(racks.id, afterId),
  );
}

/** In order of id. */
export async function findRackIds(
  db: Queryable,
  criteria: RackCriteria,
  limit: number = Number.MAX_SAFE_INTEGER,
): Promise<string[]> {
  const query = db
    .select({ id: racks.id, facts: RACK_FACTS })
    .from(racks)
    .leftJoin(expectedRacks, eq(expectedRacks.rackId, racks.id))
    .where(matching(criteria))
    .orderBy(racks.id);
  const rows = criteria.needsAttention
    ? (await query).filter(({ facts }) => rackAttention(toRackFacts(facts))).slice(0, limit)
    : await query.limit(limit);
  return rows.map(({ id }) => id);
}

/** These cycles by id, each with the results of the operations that finished its work after it had ended. */
async function withLaterResults(db: Queryable, cycles: Cycle[]): Promise<Map<string, Cycle>> {
  const found = cycles.length === 0 ? [] : await findOperations(db, { parentIds: cycles.map(({ id }) => id) });
  const byParent = Map.groupBy(found as (OperationRecord & Successor)[], ({ parentId }) => parentId);
  return new Map(cycles.map((cycle) => [cycle.id, withSuccessors(cycle, byParent.get(cycle.id) ?? [])]));
}

export interface RackView extends RackSnapshot {
  /** They include those of its members. */
  claims: Claims;
}

/** In the order of `ids`. Unknown ones are left out. */
export async function readRacks(db: Queryable, ids: string[]): Promise<RackView[]> {
  const snapshots = (await loadRackSnapshots(db, [...new Set(ids)])).flatMap((loaded) => loaded ?? []);
  const cycles = await withLaterResults(
    db,
    snapshots.flatMap(({ record }) => record.cycle ?? []),
  );
  const claims = await readClaims(
    db,
    snapshots.flatMap(({ members }) => members.map(({ bmcMac }) => bmcMac)),
  );
  return snapshots.map((rack) => ({
    ...rack,
    claims,
    record: { ...rack.record, cycle: cycles.get(rack.record.cycle?.id ?? "") ?? null },
  }));
}

/** One row for each kind of rack that occurs. */
export async function tallyRacks(db: Queryable): Promise<(RackAttentionFacts & { total: number })[]> {
  const rows = await db.select({ facts: RACK_FACTS, total: count() }).from(racks).groupBy(sql`1`);
  return rows.map(({ facts, total }) => ({ ...toRackFacts(facts), total }));
}

export type CycleOperation = OperationRecord & { plan: Cycle };

/** The newest cycle with a firmware or NVOS update, for each of these racks or switches that has had one. */
export async function latestUpdateCycles(
  db: Queryable,
  of: "racks" | "switches",
  ids: string[],
): Promise<Map<string, CycleOperation>> {
  const covers =
    of === "racks"
      ? sql`target = asked`
      : sql`target = (select rack_id from ${switches} as own where own.id = asked) and plan->'scope' ? asked`;
  const { rows } = await db.execute<{ asked: string; id: string }>(sql`
    select asked, newest.id from unnest(${sql.param(ids)}::text[]) as asked, lateral (
      select id from ${operations} where slot = 'rack' and plan->'plan' ?| array['firmware', 'nvos'] and ${covers}
      order by sequence desc limit 1) as newest`);
  const found = await findOperations(db, { ids: rows.map(({ id }) => id) });
  const cycles = await withLaterResults(
    db,
    found.map(({ plan }) => plan as Cycle),
  );
  const byId = new Map(
    found.map((operation) => [operation.id, { ...operation, plan: cycles.get(operation.id) as Cycle }]),
  );
  return new Map(rows.flatMap(({ asked, id }) => (byId.has(id) ? [[asked, byId.get(id) as CycleOperation]] : [])));
}
