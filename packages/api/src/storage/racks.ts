// Finds and counts racks.

import type { Cycle } from "@signalbox/model";
import {
  anyOf,
  findOperations,
  IS_RETIRED,
  type OperationRecord,
  type Queryable,
  RACK_LABELS,
  withLaterResults,
} from "@signalbox/store";
import { expectedRacks, operations, racks, switches } from "@signalbox/store/site";
import { and, eq, gt, isNotNull, isNull, type SQL, sql } from "drizzle-orm";
import { type LabelTerm, matchesLabels } from "./switches.ts";

/** Every part that is given must match. */
export interface RackCriteria {
  ids?: string[];
  states?: string[];
  labels?: LabelTerm[];
  /** A label with this value, under any key. */
  labelValue?: string;
  deleted?: boolean;
  retired?: boolean;
  afterId?: string;
}

/** A filter takes this beside the states. */
export const RETIRED = "retired";

const STATE_TAG = sql<string>`case when ${IS_RETIRED} then ${RETIRED} else ${racks.state}->>'state' end`;

function matching({ ids, states, labels = [], labelValue, deleted, retired, afterId }: RackCriteria): SQL | undefined {
  return and(
    ids && anyOf(racks.id, ids),
    states && anyOf(STATE_TAG, states),
    matchesLabels(RACK_LABELS, labels),
    labelValue === undefined
      ? undefined
      : sql`exists (select from jsonb_each_text(${RACK_LABELS}) where value = ${labelValue})`,
    deleted === undefined ? undefined : (deleted ? isNotNull : isNull)(racks.deleted),
    retired === undefined ? undefined : sql`${IS_RETIRED} = ${retired}`,
    afterId === undefined ? undefined : gt(racks.id, afterId),
  );
}

/** In order of id. */
export async function findRackIds(
  db: Queryable,
  criteria: RackCriteria,
  limit: number = Number.MAX_SAFE_INTEGER,
): Promise<string[]> {
  const rows = await db
    .select({ id: racks.id })
    .from(racks)
    .leftJoin(expectedRacks, eq(expectedRacks.rackId, racks.id))
    .where(matching(criteria))
    .orderBy(racks.id)
    .limit(limit);
  return rows.map(({ id }) => id);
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
