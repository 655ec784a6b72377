import { NVOS_PARTS, type NvosPart } from "@signalbox/model";
import type { NvosStatus } from "@signalbox/proto/api";
import { anyOf, type Queryable } from "@signalbox/store";
import { nvosStatuses } from "@signalbox/store/site";

const KINDS = Object.keys(NVOS_PARTS) as NvosPart[];

/** By switch id. One that has not been read is left out. */
export async function readNvosStatuses(db: Queryable, ids: string[]): Promise<Map<string, NvosStatus>> {
  const rows = await db.select().from(nvosStatuses).where(anyOf(nvosStatuses.id, ids));
  return new Map(
    rows.map(({ id, readAt, counts, details: { unwell, rebootReason = "", ...figures } }) => {
      const parts = KINDS.flatMap((kind) =>
        counts[kind] ? { kind, counts: counts[kind], unwell: unwell[kind] ?? [] } : [],
      );
      return [id, { readAt, parts, rebootReason, ...figures }];
    }),
  );
}
