import { type Database, inTransaction, type Queryable } from "@signalbox/store";
import pLimit, { type LimitFunction } from "p-limit";
import { lockInventory } from "../storage/inventory.ts";

/** Writers queue here first, because each one that waited in PostgreSQL would hold one of the pool's few connections. */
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
