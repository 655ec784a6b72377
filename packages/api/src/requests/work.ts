// How a handler ties the work that it starts to the id of its request. Without an id, these do nothing.
import { AsyncLocalStorage } from "node:async_hooks";
import { type Queryable, saveRequestWork } from "@signalbox/store";

const current = new AsyncLocalStorage<string>();

export function asAttempt<Result>(attempt: string, handle: () => Result): Result {
  return current.run(attempt, handle);
}

/** For work that is committed in a batch with that of other calls. */
export function currentAttempt(): string | undefined {
  return current.getStore();
}

/**
 * Call it in the transaction that starts or joins the work, with each target and the id of its operation, rollout or the
 * like. That uses the request's id up.
 */
export async function recordWork(tx: Queryable, work: [target: string, workId: string | null][]): Promise<void> {
  const attempt = currentAttempt();
  if (!attempt) return;
  await saveRequestWork(
    tx,
    [...new Map(work)].map(([target, workId]) => ({ attempt, target, workId })),
  );
}

/** For work that takes several commits: after a crash between them, the answer can name the targets that were left. */
export function recordTargets(db: Queryable, targets: string[]): Promise<void> {
  return recordWork(
    db,
    targets.map((target) => [target, null]),
  );
}
