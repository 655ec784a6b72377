import { pruneBatch, type RecordKind } from "@signalbox/store";
import { repeat } from "./repeat.ts";
import type { ServiceContext } from "./service.ts";

const INTERVAL_MS = 3_600_000;

/** Keeps each kind of record for its number of days. It prunes at the start, and then every hour. */
export function startPruning(context: ServiceContext, retention: Partial<Record<RecordKind, number>>): void {
  repeat(context, "prune old records", INTERVAL_MS, async (stopping) => {
    for (const [kind, days] of Object.entries(retention) as [RecordKind, number][]) {
      for (let hasMore = true; hasMore && !stopping.aborted; ) hasMore = await pruneBatch(context.db, kind, days);
    }
  });
}
