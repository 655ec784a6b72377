// What the runner writes on a rollout that it has locked.

import { fromNow, type Queryable, type RolloutRack, type RolloutRecord } from "@signalbox/store";
import { rolloutRacks, rollouts } from "@signalbox/store/site";
import { and, eq, sql } from "drizzle-orm";

export async function saveRollout(
  tx: Queryable,
  id: string,
  { state, message }: Pick<RolloutRecord, "state" | "message">,
  dueInMs: number,
): Promise<void> {
  const timing = state === "running" ? { dueAt: fromNow(dueInMs) } : { dueAt: null, endedAt: sql`now()` };
  await tx
    .update(rollouts)
    .set({ state, message, ...timing })
    .where(eq(rollouts.id, id));
}

export async function saveRolloutRacks(tx: Queryable, id: string, entries: readonly RolloutRack[]): Promise<void> {
  if (entries.length === 0) return;
  const rows = entries.map(({ position, state, operationId, message }) => ({ position, state, operationId, message }));
  await tx.execute(sql`
    update ${rolloutRacks} as entry set state = given.state, operation_id = given."operationId", message = given.message
    from json_to_recordset(${JSON.stringify(rows)}) as given(position int, state text, "operationId" uuid, message text)
    where entry.rollout_id = ${id} and entry.position = given.position`);
}

export async function skipWaitingRacks(tx: Queryable, id: string, message: string): Promise<void> {
  await tx
    .update(rolloutRacks)
    .set({ state: "skipped", message })
    .where(and(eq(rolloutRacks.rolloutId, id), eq(rolloutRacks.state, "waiting")));
}
