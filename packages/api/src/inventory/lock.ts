import { type Database, inTransaction, lockInventory, type Queryable } from "@signalbox/store";
import pLimit, { type LimitFunction } from "p-limit";

/** Writers queue here first. Waiting in PostgreSQL, a few of them would hold all of the pool's connections. */
const queues = new WeakMap<Database, LimitFunction>();

/** Runs `work` in a transaction, while no other replica or call changes the inventory. */
export function withInventoryLock<Result>(db: Database, work: (tx: Queryable) => Promise<Result>): Promise<Result> {
  const inTurn = queues.get(db) ?? pLimit(1);
  queues.set(db, inTurn);
  return inTurn(() =>
    inTransaction(db, async (tx) => {
      await lockInventory(tx);
      return work(tx);
    }),
  );
}
