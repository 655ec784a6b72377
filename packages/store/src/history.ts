import { type HistoryNote, parseVersion, type RackRecord, type SwitchRecord } from "@signalbox/model";
import { sql } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import { anyOf, insertRows } from "./bulk.ts";
import type { Queryable } from "./database.ts";
import { rackHistory } from "./schema/racks.ts";
import { switchHistory } from "./schema/site.ts";

export const HISTORY_LIMIT = 250;

async function trim(
  tx: Queryable,
  owner: PgColumn,
  records: readonly { id: string; stateVersion: string }[],
): Promise<void> {
  // A rediscovered object counts from 1 again, with the history of its earlier life still there.
  const mayOverflow = records.filter(({ stateVersion }) => {
    const { counter } = parseVersion(stateVersion);
    return counter === 1 || counter > HISTORY_LIMIT;
  });
  if (mayOverflow.length === 0) return;
  const { table } = owner;
  await tx.execute(sql`
    delete from ${table} where id = any(array(
      select old.id from unnest(${sql.param(mayOverflow.map(({ id }) => id))}::text[]) as asked,
        lateral (select id from ${table} where ${owner} = asked order by id desc offset ${HISTORY_LIMIT}) as old))`);
}

type Noted<Record> = Record & { note?: HistoryNote };

export async function appendHistory(tx: Queryable, records: readonly Noted<SwitchRecord>[]): Promise<void> {
  await insertRows(
    tx,
    switchHistory,
    records.map(({ id, state, stateVersion, phase, note }) => ({
      switchId: id,
      state,
      version: stateVersion,
      phase,
      note,
    })),
  );
  await trim(tx, switchHistory.switchId, records);
}

export async function appendRackHistory(tx: Queryable, records: readonly Noted<RackRecord>[]): Promise<void> {
  await insertRows(
    tx,
    rackHistory,
    records.map(({ id, state, stateVersion, note }) => ({ rackId: id, state, version: stateVersion, note })),
  );
  await trim(tx, rackHistory.rackId, records);
}

/** Starts the time for which the history of removed objects is kept. */
export async function closeHistories(tx: Queryable, owner: PgColumn, ids: string[]): Promise<void> {
  await tx.execute(sql`update ${owner.table} set removed_at = now() where ${anyOf(owner, ids)} and removed_at is null`);
}
