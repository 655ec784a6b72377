import {
  type HistoryNote,
  type Phase,
  parseRackState,
  parseSwitchState,
  type RackState,
  type SwitchState,
} from "@signalbox/model";
import { anyOf, HISTORY_LIMIT, type Queryable } from "@signalbox/store";
import { rackHistory, switchHistory } from "@signalbox/store/site";

export interface HistoryRecord {
  state: SwitchState;
  version: string;
  phase: Phase;
  note?: HistoryNote;
}

export interface RackHistoryRecord {
  state: RackState;
  version: string;
  note?: HistoryNote;
}

function byOwner<Row, Entry>(
  rows: Row[],
  ownerOf: (row: Row) => string,
  read: (row: Row) => Entry,
): Map<string, Entry[]> {
  return new Map([...Map.groupBy(rows, ownerOf)].map(([id, own]) => [id, own.slice(-HISTORY_LIMIT).map(read)]));
}

/** Oldest first. A switch with no history is left out. */
export async function readHistories(db: Queryable, switchIds: string[]): Promise<Map<string, HistoryRecord[]>> {
  return byOwner(
    await db.select().from(switchHistory).where(anyOf(switchHistory.switchId, switchIds)).orderBy(switchHistory.id),
    ({ switchId }) => switchId,
    ({ state, version, phase, note }) => ({ state: parseSwitchState(state), version, phase, note: note ?? undefined }),
  );
}

export async function readRackHistories(db: Queryable, rackIds: string[]): Promise<Map<string, RackHistoryRecord[]>> {
  return byOwner(
    await db.select().from(rackHistory).where(anyOf(rackHistory.rackId, rackIds)).orderBy(rackHistory.id),
    ({ rackId }) => rackId,
    ({ state, version, note }) => ({ state: parseRackState(state), version, note: note ?? undefined }),
  );
}
