import type { Cycle } from "@signalbox/model";
import type { UpdateReport } from "@signalbox/proto/api";
import { findOperations, loadRackSnapshots, type Queryable, type RolloutRack } from "@signalbox/store";
import { plannedUpdates, storedUpdate, updateReport } from "./reports.ts";

const RACKS_PER_READ = 500;

type Entry = Pick<RolloutRack, "rackId" | "plan" | "state" | "wave"> & Partial<Pick<RolloutRack, "operationId">>;

/** Racks whose cycle has begun give what it stored, and those that wait give what they run now. */
export async function rolloutReport(db: Queryable, racks: Entry[]): Promise<UpdateReport | undefined> {
  const updates = [];
  for (let from = 0; from < racks.length; from += RACKS_PER_READ) {
    const part = racks.slice(from, from + RACKS_PER_READ);
    const operations = await findOperations(db, { ids: part.flatMap(({ operationId }) => operationId ?? []) });
    const begun = operations.filter(({ plan, endedAt }) => endedAt || (plan as Cycle).versions);
    const begunIds = new Set(begun.map(({ id }) => id));
    const waiting = part.filter(
      ({ state, operationId, wave }) =>
        (state === "waiting" && wave > 0) || (state === "running" && !begunIds.has(operationId ?? "")),
    );
    const snapshots = await loadRackSnapshots(
      db,
      waiting.map(({ rackId }) => rackId),
    );
    const cycles = waiting.map(({ plan }, index) => ({ plan, scope: null, members: snapshots[index]?.members ?? [] }));
    updates.push(...begun.flatMap(storedUpdate), ...(await plannedUpdates(db, cycles)).flat());
  }
  return updateReport(updates);
}
