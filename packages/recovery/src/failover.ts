// A promoted standby may lack the last commits. Unlike a restore, this happens under services that are running (X35).
//
// Until the transaction here has committed, no call is admitted, no controller commits, and no event is relayed. Each of
// those asks `AWAITS_HOLD` for itself, so it does not matter how soon a failover is noticed.
import {
  acceptTimeline,
  awaitsHold,
  type Database,
  inTransaction,
  nowMicros,
  type Queryable,
  type TimelineChange,
} from "@signalbox/store";
import { explorations, racks, resources, switches } from "@signalbox/store/site";
import { sql } from "drizzle-orm";
import { type HeldWork, holdWork, type Loss } from "./hold.ts";
import { republishStates } from "./republish.ts";

export type Failover = TimelineChange & HeldWork;

/**
 * A pass may still have a record from a lost commit, and could commit once its row had reached that revision again. The
 * clock gives a revision that no timeline has used. Timers come due, since the wake-ups of lost commits have been taken.
 */
async function outdateLoadedRecords(tx: Queryable, micros: number): Promise<void> {
  const revision = sql`greatest(revision + 1, ${Math.floor(micros / 1000)})`;
  const dueAt = sql`case when due_at is not null then least(due_at, now()) end`;
  await tx.update(explorations).set({ revision });
  for (const table of [racks, switches]) await tx.update(table).set({ revision, dueAt });
  await tx.update(resources).set({ revision });
}

/** Undefined unless the database has failed over. However many replicas call it, one holds the work. */
export async function holdAfterFailover(
  db: Database,
  options: Pick<Loss, "mayIngestionFlash">,
): Promise<Failover | undefined> {
  if (!(await awaitsHold(db))) return undefined;
  return inTransaction(db, async (tx) => {
    const change = await acceptTimeline(tx);
    if (!change) return undefined;
    const micros = await nowMicros(tx);
    const held = await holdWork(tx, { after: "failover", micros, ...options });
    await outdateLoadedRecords(tx, micros);
    await republishStates(tx, micros);
    return { ...change, ...held };
  });
}
