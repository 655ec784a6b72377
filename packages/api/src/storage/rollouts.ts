import {
  enqueue,
  insertRows,
  type Queryable,
  type RolloutRack,
  type RolloutRecord,
  siteOutbox,
  wakeUp,
} from "@signalbox/store";
import { rolloutRacks, rollouts } from "@signalbox/store/site";
import { sql } from "drizzle-orm";

export async function openRollout(
  tx: Queryable,
  rollout: Pick<RolloutRecord, "id" | "requester" | "maxConcurrent" | "maxFailures">,
  entries: Pick<RolloutRack, "rackId" | "plan" | "state" | "message">[],
): Promise<void> {
  await tx.insert(rollouts).values({ ...rollout, state: "running", dueAt: sql`now()` });
  await insertRows(
    tx,
    rolloutRacks,
    entries.map((entry, position) => ({ ...entry, rolloutId: rollout.id, position })),
  );
  await enqueue(tx, siteOutbox, [wakeUp("rollout", rollout.id)]);
}
