// The limit on racks in maintenance across all rollouts (X44).
import { DRAIN_IN_FORCE } from "@signalbox/store";
import { drainRequests, racks } from "@signalbox/store/site";
import { and, count, countDistinct, eq, isNotNull, ne, sql } from "drizzle-orm";
import type { Pass } from "./pass.ts";

export interface SiteRoom {
  toStart: number;
  /** Without the places for which other rollouts have racks drained. */
  toDrain: number;
}

/** The lock lasts until the racks that were started are committed, so no two rollouts count the same free place. */
export async function lockSiteRoom({ tx, rollout, settings }: Pass): Promise<SiteRoom> {
  const limit = settings.max_racks_in_maintenance;
  if (limit === undefined) return { toStart: Number.POSITIVE_INFINITY, toDrain: Number.POSITIVE_INFINITY };
  await tx.execute(sql`select pg_advisory_xact_lock(hashtext('signalbox racks in maintenance'))`);
  const [busy] = await tx.select({ total: count() }).from(racks).where(isNotNull(racks.maintenanceRequested));
  const toStart = limit - (busy?.total ?? 0);
  const [others] = await tx
    .select({ total: countDistinct(drainRequests.rackId) })
    .from(drainRequests)
    .where(and(eq(drainRequests.waiterKind, "rollout"), ne(drainRequests.waiterId, rollout.id), DRAIN_IN_FORCE));
  return { toStart, toDrain: toStart - (others?.total ?? 0) };
}
