import type { OperationSlot, OperationState, ProblemCode } from "@signalbox/model";
import { and, desc, eq, isNull, lt, sql } from "drizzle-orm";
import { anyOf, insertRows } from "./bulk.ts";
import type { Queryable } from "./database.ts";
import { operations } from "./schema/site.ts";
import { type Timers, timersOf } from "./timers.ts";
import { inCurrentTrace } from "./traces.ts";

export type OperationRecord = typeof operations.$inferSelect;
export type NewOperation = typeof operations.$inferInsert;

export async function openOperations(tx: Queryable, opened: readonly NewOperation[]): Promise<void> {
  await insertRows(tx, operations, inCurrentTrace(opened));
}

export interface OperationProgress {
  slot: Exclude<OperationSlot, "direct">;
  state: Exclude<OperationState, "pending">;
  message?: string;
  /** Given with the state failed. */
  code?: ProblemCode;
}

/** Moves on the operation that is open in each target's slot, if there is one. */
export async function advanceOperations(
  tx: Queryable,
  updates: readonly (OperationProgress & { target: string })[],
): Promise<void> {
  if (updates.length === 0) return;
  await tx.execute(sql`
    update ${operations} as open set state = given.state, message = coalesce(given.message, ''), code = given.code,
      ended_at = case when given.state <> 'running' then clock_timestamp() end
    from json_to_recordset(${JSON.stringify(updates)}) as given(target text, slot text, state text, message text, code text)
    where open.target = given.target and open.slot = given.slot and open.ended_at is null and open.slot <> 'direct'`);
}

export function operationTimers(db: Queryable): Timers {
  return timersOf(db, operations, operations.id);
}

export interface DirectProgress {
  id: string;
  state: Exclude<OperationState, "pending">;
  message: string;
  /** Given with the state failed. */
  code?: ProblemCode;
  plan: unknown;
  /** Ignored once the operation has ended. */
  dueInMs: number;
}

/** One that has ended is left as it is. */
export async function advanceDirectOperations(db: Queryable, updates: readonly DirectProgress[]): Promise<void> {
  const ids = updates.map(({ id }) => id);
  await db.execute(sql`
    update ${operations} as open set state = given.state, message = given.message, code = given.code, plan = given.plan,
      ended_at = case when given.state <> 'running' then clock_timestamp() end,
      due_at = case when given.state = 'running' then clock_timestamp() + given."dueInMs" * interval '1 millisecond' end
    from json_to_recordset(${JSON.stringify(updates)})
      as given(id uuid, state text, message text, code text, plan jsonb, "dueInMs" int)
    where open.id = given.id and ${anyOf(sql`open.id`, ids)} and open.ended_at is null`);
}

/** For requests that turned out to be refused, and so never were operations. */
export async function deleteOperations(db: Queryable, ids: readonly string[]): Promise<void> {
  if (ids.length > 0) await db.delete(operations).where(anyOf(operations.id, ids));
}

export interface OperationQuery {
  ids?: string[];
  targets?: string[];
  onlyOpen?: boolean;
  beforeSequence?: number;
  limit?: number;
}

/** Newest first. */
export function findOperations(db: Queryable, query: OperationQuery): Promise<OperationRecord[]> {
  const { ids, targets, onlyOpen, beforeSequence, limit = Number.MAX_SAFE_INTEGER } = query;
  return db
    .select()
    .from(operations)
    .where(
      and(
        ids && anyOf(operations.id, ids),
        targets && anyOf(operations.target, targets),
        onlyOpen ? isNull(operations.endedAt) : undefined,
        beforeSequence === undefined ? undefined : lt(operations.sequence, beforeSequence),
      ),
    )
    .orderBy(desc(operations.sequence))
    .limit(limit);
}

/** Each target's newest operation of a kind. */
export function latestOperations(
  db: Queryable,
  targets: string[],
  kind: OperationRecord["kind"],
): Promise<OperationRecord[]> {
  return db
    .selectDistinctOn([operations.target])
    .from(operations)
    .where(and(anyOf(operations.target, targets), eq(operations.kind, kind)))
    .orderBy(operations.target, desc(operations.sequence));
}
