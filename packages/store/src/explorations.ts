import { REDISCOVERY_MS } from "@signalbox/model";
import { sql } from "drizzle-orm";
import { anyOf, fromNow } from "./bulk.ts";
import type { Queryable } from "./database.ts";
import { enqueue, wakeUp } from "./outbox.ts";
import { wakeResourcesOf } from "./resources.ts";
import { explorations, siteOutbox } from "./schema/site.ts";

export type ExplorationRecord = typeof explorations.$inferSelect;

/** How long a BMC is watched after a power call, which a graceful shutdown may take to show. */
const WATCH_MS = 90_000;

/** Has the explorer look at these BMCs now. `because` adds what the change calls for. */
export async function requestExplorations(
  tx: Queryable,
  bmcMacs: readonly string[],
  because?: "power" | "firmware" | "network",
): Promise<void> {
  if (bmcMacs.length === 0) return;
  await tx
    .update(explorations)
    .set({
      revision: sql`${explorations.revision} + 1`,
      // Ahead of every routine reading, however many of those are waiting.
      dueAt: sql`now() - interval '1 day'`,
      // A lease or a suppression is no operator's wish to have a removed switch back early.
      ...(because !== "network" && { notBefore: null }),
      failures: 0,
      ...(because === "power" && { watchUntil: fromNow(WATCH_MS) }),
      ...(because === "firmware" && { inventoryDueAt: null }),
    })
    .where(anyOf(explorations.bmcMac, bmcMacs));
  // The explorer claims whatever is due, so one wake-up serves for all.
  await enqueue(tx, siteOutbox, [wakeUp("exploration", "due")]);
  // A direct update changes no state, and a new image may have lost the configuration.
  if (because === "firmware") await wakeResourcesOf(tx, bmcMacs);
}

/** For BMCs whose switch has been removed. The explorer decides what follows, and discovers none of them before `notBefore`. */
export async function scheduleRediscovery(tx: Queryable, bmcMacs: readonly string[]): Promise<void> {
  await tx
    .update(explorations)
    .set({ revision: sql`${explorations.revision} + 1`, dueAt: sql`now()`, notBefore: fromNow(REDISCOVERY_MS) })
    .where(anyOf(explorations.bmcMac, bmcMacs));
}
