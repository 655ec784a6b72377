// The API's use of a rack's access token. No row is locked while the vault is called.
import {
  type Database,
  deleteUnneededRackTokens,
  inTransaction,
  lockRackTokens,
  type Queryable,
} from "@signalbox/store";
import pLimit, { type LimitFunction } from "p-limit";
import type { ApiContext } from "../context.ts";

/** A token's lock takes a connection. With a slow vault and no limit, these would take all of the pool's. */
const AT_ONCE = 2;
const queues = new WeakMap<Database, LimitFunction>();

function queued<Result>(db: Database, work: () => Promise<Result>): Promise<Result> {
  const queue = queues.get(db) ?? pLimit(AT_ONCE);
  queues.set(db, queue);
  return queue(work);
}

/** Runs `work` in a transaction, while nobody else writes or deletes the rack's token. */
export function withTokenLock<Result>(
  db: Database,
  rackId: string,
  work: (tx: Queryable) => Promise<Result>,
): Promise<Result> {
  return queued(db, () =>
    inTransaction(db, async (tx) => {
      await lockRackTokens(tx, [rackId]);
      return work(tx);
    }),
  );
}

/** For a request that has ended without the rack controller. Call it after the transaction that ended the request. */
export function dropToken({ db, vault, log }: ApiContext, rackId: string): Promise<void> {
  return queued(db, () => deleteUnneededRackTokens(db, vault, [rackId])).catch((error: unknown) =>
    log.warn({ err: error, rackId }, "cannot delete an access token"),
  );
}
