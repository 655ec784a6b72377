import { nextVersion, type SwitchRecord, switchStateEvent } from "@signalbox/model";
import {
  appendHistory,
  enqueue,
  ensureRacks,
  noteDepartures,
  type Queryable,
  requestPlacements,
  siteOutbox,
  switchEvent,
  updateRows,
  wakeRacks,
} from "@signalbox/store";
import { switches } from "@signalbox/store/site";

/** What was true of a switch in its old rack, and in that rack's fabric, no longer is. */
const FORGOTTEN = { isPrimary: false, fabricManagerStatus: null, slotNumber: null, trayIndex: null };

/**
 * Moves locked switches, which have no work under way. Many subscribers read only state events, and drop a version that
 * they have seen. So each switch enters its state anew, in its new rack.
 */
export async function changeRacks(
  tx: Queryable,
  moves: { record: SwitchRecord; to: string | null }[],
  now: number,
): Promise<void> {
  if (moves.length === 0) return;
  const moved = moves.map(({ record, to }) => ({
    ...record,
    rackId: to,
    stateVersion: nextVersion(record.stateVersion, now),
  }));
  const ids = moved.map(({ id }) => id);
  await noteDepartures(
    tx,
    moves.map(({ record }) => record.id),
  );
  await updateRows(
    tx,
    switches,
    "id",
    moved.map(({ id, rackId, stateVersion }) => ({ id, rackId, stateVersion, ...FORGOTTEN })),
  );
  await requestPlacements(tx, ids);
  await wakeRacks(
    tx,
    moves.map(({ record }) => record.rackId),
  );
  await ensureRacks(
    tx,
    moves.map(({ to }) => to),
  );
  await appendHistory(tx, moved);
  await enqueue(
    tx,
    siteOutbox,
    moved.map((record) => switchEvent(switchStateEvent(record, record.state))),
  );
}
