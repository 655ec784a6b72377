import { ensureRacks, type Queryable, updateRows, wakeRacks } from "@signalbox/store";
import { switches } from "@signalbox/store/site";

/** For switches whose rack is about to change. What was true of them in the old rack's fabric no longer is. */
export async function changeRacks(
  tx: Queryable,
  moves: { id: string; from: string | null; to: string | null }[],
): Promise<void> {
  await updateRows(
    tx,
    switches,
    "id",
    moves.map(({ id }) => ({ id, isPrimary: false, fabricManagerStatus: null })),
  );
  await wakeRacks(
    tx,
    moves.map(({ from }) => from),
  );
  await ensureRacks(
    tx,
    moves.map(({ to }) => to),
  );
}
