import { type Phase, parseSwitchState, parseVersion, type SwitchRecord, type SwitchState } from "@signalbox/model";
import { sql } from "drizzle-orm";
import { anyOf, insertRows } from "./bulk.ts";
import type { Queryable } from "./database.ts";
import { switchHistory } from "./schema/site.ts";

const HISTORY_LIMIT = 250;

export interface HistoryRecord {
  state: SwitchState;
  version: string;
  phase: Phase;
}

export async function appendHistory(tx: Queryable, records: readonly SwitchRecord[]): Promise<void> {
  await insertRows(
    tx,
    switchHistory,
    records.map(({ id, state, stateVersion, phase }) => ({ switchId: id, state, version: stateVersion, phase })),
  );
  // A rediscovered switch counts from 1 again, with the history of its earlier life still there.
  const mayOverflow = records.filter(({ stateVersion }) => {
    const { counter } = parseVersion(stateVersion);
    return counter === 1 || counter > HISTORY_LIMIT;
  });
  if (mayOverflow.length === 0) return;
  await tx.execute(sql`
    delete from ${switchHistory} where id = any(array(
      select old.id from unnest(${sql.param(mayOverflow.map(({ id }) => id))}::text[]) as owner,
        lateral (select id from ${switchHistory} where switch_id = owner order by id desc offset ${HISTORY_LIMIT}) as old))`);
}

/** Oldest first. A switch with no history is left out. */
export async function readHistories(db: Queryable, switchIds: string[]): Promise<Map<string, HistoryRecord[]>> {
  const rows = await db
    .select()
    .from(switchHistory)
    .where(anyOf(switchHistory.switchId, switchIds))
    .orderBy(switchHistory.id);
  const histories = [...Map.groupBy(rows, ({ switchId }) => switchId)];
  return new Map(
    histories.map(([id, entries]) => [
      id,
      entries
        .slice(-HISTORY_LIMIT)
        .map(({ state, version, phase }) => ({ state: parseSwitchState(state), version, phase })),
    ]),
  );
}
