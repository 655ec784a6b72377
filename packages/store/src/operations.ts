// Operations from their start to their end. An operation's claims end in the transaction that ends it (X31).
import { randomUUID } from "node:crypto";
import {
  type Claim,
  type Cycle,
  type DirectPlan,
  type OperationSlot,
  type OperationState,
  type ProblemCode,
  remainingPlan,
} from "@signalbox/model";
import { and, desc, eq, isNull, lt, type SQL, sql } from "drizzle-orm";
import { anyOf, insertRows } from "./bulk.ts";
import { lockClaimsOf, saveClaims } from "./claims.ts";
import type { Queryable } from "./database.ts";
import { enqueue, wakeUp } from "./outbox.ts";
import { claims } from "./schema/claims.ts";
import { operations, siteOutbox } from "./schema/site.ts";
import { readSwitchesAt } from "./switch-rows.ts";
import { type Timers, timersOf } from "./timers.ts";
import { inCurrentTrace } from "./traces.ts";

export type OperationRecord = typeof operations.$inferSelect;
export type NewOperation = typeof operations.$inferInsert;

export async function openOperations(tx: Queryable, opened: readonly NewOperation[]): Promise<void> {
  await insertRows(tx, operations, inCurrentTrace(opened));
}

export type NewDirectOperation = Pick<NewOperation, "id" | "target" | "kind" | "requester" | "parentId"> & {
  plan: DirectPlan;
};

/** Opens operations that the component manager sees through by itself, and wakes it. */
export async function openDirectOperations(
  tx: Queryable,
  opened: readonly NewDirectOperation[],
  now: Date,
): Promise<void> {
  await openOperations(
    tx,
    opened.map((operation) => ({ parentId: null, ...operation, slot: "direct", state: "running", dueAt: now })),
  );
  await enqueue(
    tx,
    siteOutbox,
    opened.map(({ id }) => wakeUp("operation", id)),
  );
}

type Advanced = Pick<OperationRecord, "id" | "state" | "requester"> & { cycle: Cycle | null };

const ADVANCED: SQL = sql`returning open.id, open.state, open.requester,
  case when open.slot = 'rack' and open.state <> 'running' then open.plan end as cycle`;

/**
 * Frees the switches of operations that have ended. Where a rack's cycle leaves a flash running or a password owed,
 * an operation for that switch alone takes over the claim, and finishes the work.
 */
async function releaseClaims(tx: Queryable, advanced: Advanced[]): Promise<void> {
  const ended = new Map(advanced.filter(({ state }) => state !== "running").map((one) => [one.id, one]));
  if (ended.size === 0) return;
  const { byMac, now } = await lockClaimsOf(tx, [...ended.keys()]);
  const after = new Map([...byMac].map(([mac, claim]): [string, Claim] => [mac, { ...claim, isOpen: false }]));

  const cutShort = [...byMac].filter(([, { holder }]) => {
    const { cycle, state } = ended.get(holder.id) as Advanced;
    return cycle && state === "failed";
  });
  const records = await readSwitchesAt(
    tx,
    cutShort.map(([mac]) => mac),
  );
  const successors = cutShort.flatMap(([bmcMac, claim]): NewDirectOperation[] => {
    // Removing a switch's record does not stop its flash, so the claim's call names the switch where there is one.
    const record = records.get(bmcMac);
    const target = claim.call?.nodeId ?? record?.id;
    if (!target) return [];
    const { id: parentId, cycle, requester } = ended.get(claim.holder.id) as Advanced;
    const plan = remainingPlan(
      cycle as Cycle,
      { id: target, bmcMac, passwordOwed: record?.passwordOwed ?? null },
      claim,
    );
    if (!plan) return [];
    const id = randomUUID();
    const holder = { id, kind: "firmware" as const, requester, owner: { kind: "operation" as const, id } };
    after.set(bmcMac, { ...claim, holder, isOpen: !plan.claimsPerCall });
    return [{ id, target, kind: "firmware", requester, parentId, plan }];
  });
  await openDirectOperations(tx, successors, now);
  await saveClaims(tx, after, now);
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
  const { rows } = await tx.execute<Advanced>(sql`
    update ${operations} as open set state = given.state, message = coalesce(given.message, ''), code = given.code,
      ended_at = case when given.state <> 'running' then clock_timestamp() end
    from json_to_recordset(${JSON.stringify(updates)}) as given(target text, slot text, state text, message text, code text)
    where open.target = given.target and open.slot = given.slot and open.ended_at is null and open.slot <> 'direct'
    ${ADVANCED}`);
  await releaseClaims(tx, rows);
}

/** Fails operations of any slot without their controller. One that has ended is left as it is. */
export async function abandonOperations(tx: Queryable, ids: readonly string[], message: string): Promise<void> {
  const { rows } = await tx.execute<Advanced>(sql`
    update ${operations} as open set state = 'failed', code = 'abandoned', message = ${message},
      ended_at = clock_timestamp(), due_at = null
    where ${anyOf(sql`open.id`, ids)} and open.ended_at is null ${ADVANCED}`);
  await releaseClaims(tx, rows);
}

export function operationTimers(db: Queryable, slot: OperationSlot = "direct"): Timers {
  return timersOf(db, operations, operations.id, operations.id, eq(operations.slot, slot));
}

export interface DirectProgress {
  id: string;
  state: Exclude<OperationState, "pending">;
  message: string;
  /** Given with the state failed. */
  code?: ProblemCode;
  plan: DirectPlan;
  /** The plan serves as the revision: nothing is written unless it is still this one. */
  planBefore: DirectPlan;
  /** Ignored once the operation has ended. */
  dueInMs: number | null;
}

/** Gives the ids of those that were written. One that has ended is left as it is. */
export async function advanceDirectOperations(tx: Queryable, updates: readonly DirectProgress[]): Promise<Set<string>> {
  const ids = updates.map(({ id }) => id);
  const { rows } = await tx.execute<Advanced>(sql`
    update ${operations} as open set state = given.state, message = given.message, code = given.code, plan = given.plan,
      ended_at = case when given.state <> 'running' then clock_timestamp() end,
      due_at = case when given.state = 'running' then clock_timestamp() + given."dueInMs" * interval '1 millisecond' end
    from json_to_recordset(${JSON.stringify(updates)})
      as given(id uuid, state text, message text, code text, plan jsonb, "planBefore" jsonb, "dueInMs" int)
    where open.id = given.id and ${anyOf(sql`open.id`, ids)} and open.ended_at is null
      and open.plan = given."planBefore" ${ADVANCED}`);
  await releaseClaims(tx, rows);
  return new Set(rows.map(({ id }) => id));
}

/** For requests that turned out to be refused, and so never were operations. One that was abandoned meanwhile stays. */
export async function deleteOperations(tx: Queryable, ids: readonly string[]): Promise<void> {
  const deleted = await tx
    .delete(operations)
    .where(and(anyOf(operations.id, ids), isNull(operations.endedAt)))
    .returning();
  await releaseClaims(
    tx,
    deleted.map(({ id, requester }) => ({ id, requester, state: "cancelled", cycle: null })),
  );
}

export interface OperationQuery {
  ids?: string[];
  targets?: string[];
  parentIds?: string[];
  onlyOpen?: boolean;
  beforeSequence?: number;
  limit?: number;
}

/** Newest first. */
export function findOperations(db: Queryable, query: OperationQuery): Promise<OperationRecord[]> {
  const { ids, targets, parentIds, onlyOpen, beforeSequence, limit = Number.MAX_SAFE_INTEGER } = query;
  return db
    .select()
    .from(operations)
    .where(
      and(
        ids && anyOf(operations.id, ids),
        targets && anyOf(operations.target, targets),
        parentIds && anyOf(operations.parentId, parentIds),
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

/** Adds each note, unless it is there already, to the operation that claims that switch. */
export async function addNotes(db: Queryable, bmcMac: string, notes: readonly string[]): Promise<void> {
  await db.execute(sql`
    update ${operations} set notes = notes || array(
      select note from unnest(${sql.param(notes)}::text[]) as note where note <> all(notes))
    where id = (select holder_id from ${claims} where bmc_mac = ${bmcMac})`);
}
