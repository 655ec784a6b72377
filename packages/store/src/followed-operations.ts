// Operations that send nothing themselves, and follow the work of others: replacements, and the retirement of a rack.
// Such an operation's row is locked before any rack's.
import type { OperationSlot, OperationState, ProblemCode } from "@signalbox/model";
import { and, eq, isNull, sql } from "drizzle-orm";
import { fromNow } from "./bulk.ts";
import type { Queryable } from "./database.ts";
import type { OperationRecord } from "./operations.ts";
import { operations } from "./schema/site.ts";

/** Undefined for one that has ended. */
export async function lockOpenOperation(tx: Queryable, id: string): Promise<OperationRecord | undefined> {
  const isOpen = and(eq(operations.id, id), isNull(operations.endedAt));
  return (await tx.select().from(operations).where(isOpen).for("no key update"))[0];
}

export interface FollowedProgress {
  state: Exclude<OperationState, "pending">;
  message: string;
  code?: ProblemCode;
  plan?: object;
  /** Ignored once it has ended. */
  dueInMs?: number;
}

/** For one that the caller has locked. */
export async function saveFollowed(tx: Queryable, id: string, progress: FollowedProgress): Promise<void> {
  const { state, message, code, plan, dueInMs = 0 } = progress;
  const timing = state === "running" ? { dueAt: fromNow(dueInMs) } : { dueAt: null, endedAt: sql`clock_timestamp()` };
  await tx
    .update(operations)
    .set({ state, message, code, plan, ...timing })
    .where(eq(operations.id, id));
}

/** The open operations of a slot that has few. */
export function findOpenIn(db: Queryable, slot: OperationSlot): Promise<OperationRecord[]> {
  return db
    .select()
    .from(operations)
    .where(and(isNull(operations.endedAt), eq(operations.slot, slot)))
    .orderBy(operations.sequence);
}
