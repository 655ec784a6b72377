// What may be forgotten, and when. Each rule finds its rows through an index on their age, so it costs little when none is due.

import { type Column, type SQL, sql } from "drizzle-orm";
import type { PgTable } from "drizzle-orm/pg-core";
import type { Queryable } from "./database.ts";
import { publishedAttention } from "./schema/attention.ts";
import { auditEntries } from "./schema/audit.ts";
import { removedSwitches } from "./schema/details.ts";
import { resets } from "./schema/gateway.ts";
import { healthHistory } from "./schema/health.ts";
import { calls } from "./schema/ledger.ts";
import { rackHistory, rackManifests, racks, rolloutRacks, rollouts } from "./schema/racks.ts";
import { requests } from "./schema/requests.ts";
import { declarations, driftRepairs } from "./schema/resources.ts";
import { manifests, operations, switches, switchHistory } from "./schema/site.ts";
import { accesses } from "./schema/vault.ts";

const BATCH = 1_000;

interface Rule {
  table: PgTable;
  /** A row's age counts from here. One that has no such time stays. */
  since: Column;
  /** True of a row that must stay however old it is. */
  isNeeded?: SQL;
  batch?: number;
}

const UNFINISHED_ROLLOUT_RACKS = sql`${rolloutRacks} as entry
  where entry.rollout_id = any(array(select id from ${rollouts} where ended_at is null))`;

const RULES = {
  // A live object's history is trimmed by count, as it is written.
  switchHistory: { table: switchHistory, since: switchHistory.removedAt },
  rackHistory: { table: rackHistory, since: rackHistory.removedAt },
  healthHistory: { table: healthHistory, since: healthHistory.removedAt },
  removedSwitches: { table: removedSwitches, since: removedSwitches.removedAt },
  attention: { table: publishedAttention, since: publishedAttention.clearedAt },
  operations: {
    table: operations,
    since: operations.endedAt,
    isNeeded: sql`${operations.id} in (
      select entry.operation_id from ${UNFINISHED_ROLLOUT_RACKS} and entry.state = 'running')`,
  },
  // Each takes a row for every one of its racks with it.
  rollouts: {
    table: rollouts,
    since: rollouts.endedAt,
    isNeeded: sql`${rollouts.stop} is not null and ${rollouts.cancelledBy} is null`,
    batch: 5,
  },
  // Besides open work, a rollback, a resume and the repeat of a failed upgrade each need theirs.
  manifests: {
    table: manifests,
    since: manifests.usedAt,
    isNeeded: sql`
      exists (select from ${operations} as open where open.ended_at is null and strpos(open.plan::text, ${manifests.digest}) > 0)
      or exists (select from ${declarations} as own where own.spec#>>'{manifest,digest}' = ${manifests.digest})
      or exists (select from ${UNFINISHED_ROLLOUT_RACKS} and strpos(entry.plan::text, ${manifests.digest}) > 0)
      or exists (select from ${rolloutRacks} as entry where strpos(entry.before::text, ${manifests.digest}) > 0)
      or exists (select from ${rolloutRacks} as entry join ${rollouts} as own on own.id = entry.rollout_id
        where own.state = 'failed' and own.cancelled_by is null and strpos(entry.plan::text, ${manifests.digest}) > 0)
      or exists (select from ${rackManifests} as own where own.applied->'manifest'->>'digest' = ${manifests.digest})
      or exists (select from ${racks} as own
        where own.state->>'state' = 'error' and strpos((own.cycle->'plan')::text, ${manifests.digest}) > 0)`,
    batch: 5,
  },
  // A switch asks about no call in Ready or Error, and leaves them with new keys. Other keys begin with the id of
  // the operation that sent them.
  calls: {
    table: calls,
    since: calls.createdAt,
    isNeeded: sql`${calls.pollId} is not null or ${calls.settlesAt} > now() and ${calls.status} in ('in_flight', 'unknown')
      or ${calls.waiterKind} = 'switch' and (
        select own.state->>'state' not in ('ready', 'error') from ${switches} as own where own.id = ${calls.waiterId})
      or split_part(${calls.key}, '/', 1) in (
        select unnest(array_remove(array[id::text, parent_id::text], null)) from ${operations} where ended_at is null)`,
  },
  // The gateway cannot see states, but a state only ever asks about its BMC's newest reset.
  resets: {
    table: resets,
    since: resets.startedAt,
    isNeeded: sql`${resets.outcome} = 'in_flight' or not exists (
      select from ${resets} as newer where newer.mac = ${resets.mac} and newer.started_at > ${resets.startedAt})`,
  },
  requests: { table: requests, since: requests.createdAt, batch: 100 },
  driftRepairs: { table: driftRepairs, since: driftRepairs.repairedAt },
  audit: { table: auditEntries, since: auditEntries.at },
  // A row spans a day at most. An index on its last time would be rewritten by every read.
  vaultAccesses: { table: accesses, since: accesses.firstAt },
} satisfies Record<string, Rule>;

export type RecordKind = keyof typeof RULES;

/** Deletes one batch, and says whether more may be due. Replicas pass over each other's rows, and those of any writer. */
export async function pruneBatch(db: Queryable, kind: RecordKind, days: number): Promise<boolean> {
  const { table, since, isNeeded = sql`false`, batch = BATCH }: Rule = RULES[kind];
  const { rowCount } = await db.execute(sql`
    delete from ${table} where ctid = any(array(
      select ctid from ${table} where ${since} < now() - make_interval(days => ${days}) and (${isNeeded}) is not true
      order by ${since} limit ${batch} for update skip locked))`);
  return rowCount === batch;
}
