// How a handler ties the work that it starts to the id of its request. Without an id, these do nothing.

import { AsyncLocalStorage } from "node:async_hooks";
import { status } from "@grpc/grpc-js";
import { answerRequest, type Queryable, saveRequestWork } from "@signalbox/store";

interface Attempt {
  id: string;
  encode(response: never): Buffer;
}

const current = new AsyncLocalStorage<Attempt>();

export function asAttempt<Result>(attempt: Attempt, handle: () => Result): Result {
  return current.run(attempt, handle);
}

/** For work that is committed in a batch with that of other calls. */
export function currentAttempt(): string | undefined {
  return current.getStore()?.id;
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

/** In place of `recordWork`, for a handler that does all its work in one transaction, and has its whole response there. */
export async function recordAnswer<Response>(tx: Queryable, response: Response): Promise<Response> {
  const attempt = current.getStore();
  if (!attempt) return response;
  const answer = { status: status.OK, message: "", answer: attempt.encode(response as never) };
  if (!(await answerRequest(tx, attempt.id, answer))) throw new Error("a repeat has taken the request over");
  return response;
}
