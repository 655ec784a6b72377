import type { HealthKind } from "@signalbox/model";
import { type HealthHistoryEntry, measureHealthHistories, type Queryable, readHealthHistories } from "@signalbox/store";
import { readTime } from "../fields.ts";
import { describeBytes, KIB } from "../intake/limits.ts";
import { exhausted, invalid } from "../refusals.ts";

const MAX_BYTES = 32 * KIB * KIB;

/** Newest first (H11). */
export async function findHealthHistories(
  db: Queryable,
  kind: HealthKind,
  ids: string[],
  { startTime, endTime }: { startTime?: Date; endTime?: Date },
): Promise<HealthHistoryEntry[]> {
  const [start, end] = [readTime("start_time", startTime), readTime("end_time", endTime)];
  if (start && end && start > end) throw invalid("start_time", "is after end_time");
  if ((await measureHealthHistories(db, kind, ids, { start, end })) > MAX_BYTES)
    throw exhausted(`that history is larger than ${describeBytes(MAX_BYTES)}; ask for fewer ids or a shorter time`);
  return readHealthHistories(db, kind, ids, { start, end });
}
