import { and, eq, getTableColumns, isNull, type SQL, sql } from "drizzle-orm";
import { fromNow, insertRows } from "./bulk.ts";
import type { Queryable } from "./database.ts";
import { requests, requestWork } from "./schema/requests.ts";

export type KeptRequest = typeof requests.$inferSelect;
export type RequestAttempt = Pick<KeptRequest, "requester" | "id" | "method" | "fingerprint" | "attempt">;
export type KeptAnswer = Pick<KeptRequest, "status" | "message" | "answer">;
export type RequestWork = typeof requestWork.$inferSelect;

const LAPSED = sql<boolean>`${requests.status} is null and ${requests.leaseEndsAt} <= clock_timestamp()`;

const unanswered = (attempt: string): SQL | undefined => and(eq(requests.attempt, attempt), isNull(requests.status));

/** Takes an id that is new, or over from an attempt that has died. The latter waits for that one's open commits. */
export async function takeRequest(db: Queryable, wanted: RequestAttempt, leaseMs: number): Promise<boolean> {
  const leaseEndsAt = fromNow(leaseMs);
  const taken = await db
    .insert(requests)
    .values({ ...wanted, leaseEndsAt })
    .onConflictDoUpdate({
      target: [requests.requester, requests.id],
      set: { attempt: wanted.attempt, leaseEndsAt },
      setWhere: LAPSED,
    })
    .returning({ id: requests.id });
  return taken.length > 0;
}

export async function findRequest(
  db: Queryable,
  requester: string,
  id: string,
): Promise<(KeptRequest & { hasLapsed: boolean }) | undefined> {
  const [found] = await db
    .select({ ...getTableColumns(requests), hasLapsed: LAPSED })
    .from(requests)
    .where(and(eq(requests.requester, requester), eq(requests.id, id)));
  return found;
}

export async function leaseRequest(db: Queryable, attempt: string, leaseMs: number): Promise<void> {
  await db
    .update(requests)
    .set({ leaseEndsAt: fromNow(leaseMs) })
    .where(unanswered(attempt));
}

/** Fails if another attempt has taken the request over, and so undoes the work of the transaction that it is in. */
export async function saveRequestWork(tx: Queryable, work: RequestWork[]): Promise<void> {
  await insertRows(tx, requestWork, work, sql`on conflict (attempt, target) do update set work_id = excluded.work_id`);
}

export function readRequestWork(db: Queryable, attempt: string): Promise<RequestWork[]> {
  return db.select().from(requestWork).where(eq(requestWork.attempt, attempt)).orderBy(requestWork.target);
}

export async function hasStartedWork(db: Queryable, attempt: string): Promise<boolean> {
  const started = and(eq(requestWork.attempt, attempt), sql`${requestWork.workId} is not null`);
  return (await db.select().from(requestWork).where(started).limit(1)).length > 0;
}

/** False, here and below, when another attempt has taken over. */
export async function answerRequest(tx: Queryable, attempt: string, answer: KeptAnswer): Promise<boolean> {
  const { rowCount } = await tx.update(requests).set(answer).where(unanswered(attempt));
  await tx.delete(requestWork).where(eq(requestWork.attempt, attempt));
  return rowCount === 1;
}

export async function freeRequest(db: Queryable, attempt: string): Promise<boolean> {
  return (await db.delete(requests).where(unanswered(attempt))).rowCount === 1;
}

/** Waits for every open transaction that has saved work for the attempt, and keeps others from doing so. */
export async function lockRequest(tx: Queryable, attempt: string): Promise<boolean> {
  return (await tx.select({ id: requests.id }).from(requests).where(unanswered(attempt)).for("update")).length > 0;
}
