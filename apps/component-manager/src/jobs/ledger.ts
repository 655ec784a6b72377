// The record of calls that change a switch, and the lock that each holds on its switch.
//
// RMS has no request key, so only this record can keep a call from being sent twice. The intent is committed before
// the call and the result after it. An intent that never gets a result ends as an unknown outcome, not as a retry.
import { randomUUID } from "node:crypto";
import { type CallResult, jobSubject, type ObjectKind } from "@signalbox/model";
import {
  anyOf,
  type Database,
  enqueue,
  insertRows,
  inTransaction,
  later,
  nowMicros,
  type OutboxMessage,
  type Queryable,
} from "@signalbox/store";
import { calls, ledgerOutbox, polls } from "@signalbox/store/ledger";
import { and, eq, lt, type SQL, sql } from "drizzle-orm";
import { countCalls } from "./metrics.ts";
import type { TokenPrint } from "./redaction.ts";

export type Entry = typeof calls.$inferSelect;

export interface Waiter {
  kind: ObjectKind;
  id: string;
}

export interface Intent {
  key: string;
  /** For people: it names the holder of a lock. */
  action: string;
  waiter: Waiter;
  nodes: { id: string; bmcMac: string }[];
  ignoresLock?: boolean;
  traceparent?: string | null;
}

export type Admission =
  { kind: "admitted" } | { kind: "recorded"; entries: Entry[] } | { kind: "locked"; holder: Entry | undefined };

/** The first poll. Jobs that take no time are done by then. */
export const FIRST_POLL_MS = 25;

export function neverSent({ status }: Pick<Entry, "status">): boolean {
  return status === "rejected" || status === "invalid";
}

export function jobEvent(entry: Entry): OutboxMessage {
  const { key, nodeId, jobId, status, jobStatus } = entry;
  return {
    subject: jobSubject(entry.waiterKind, entry.waiterId),
    messageId: randomUUID(),
    traceparent: entry.traceparent,
    payload: JSON.stringify({ key, switch_id: nodeId, job_id: jobId ?? "", status: jobStatus ?? status }),
  };
}

/** Reads entries, after settling intents whose sender has died. */
async function current(db: Queryable, which: SQL | undefined): Promise<Entry[]> {
  const entries = await db.select().from(calls).where(which);
  if (!entries.some(({ status }) => status === "in_flight")) return entries;
  const abandoned = await db
    .update(calls)
    .set({ status: "unknown", holdsLock: false, message: "the component manager stopped before it had an answer" })
    .where(and(which, eq(calls.status, "in_flight"), lt(calls.deadline, sql`now()`)))
    .returning({ action: calls.action, status: calls.status });
  countCalls(abandoned);
  return abandoned.length > 0 ? db.select().from(calls).where(which) : entries;
}

export async function findCalls(db: Queryable, keys: string[]): Promise<Entry[][]> {
  const byKey = Map.groupBy(await current(db, anyOf(calls.key, keys)), ({ key }) => key);
  return keys.map((key) => byKey.get(key) ?? []);
}

/** The call that holds each switch's lock, by BMC MAC. */
export async function findHolders(db: Queryable, bmcMacs: string[]): Promise<Map<string, Entry>> {
  const entries = await current(db, and(anyOf(calls.bmcMac, bmcMacs), sql`${calls.holdsLock}`));
  return new Map(entries.filter(({ holdsLock }) => holdsLock).map((entry) => [entry.bmcMac, entry]));
}

/** The newest entry for each job, since a backend may use an id again. */
export async function findJobs(
  db: Queryable,
  jobs: { switchId: string; jobId: string }[],
): Promise<(Entry | undefined)[]> {
  const nodeIds = jobs.map(({ switchId }) => switchId);
  const jobIds = jobs.map(({ jobId }) => jobId);
  const entries = await db
    .select()
    .from(calls)
    .where(and(anyOf(calls.nodeId, nodeIds), anyOf(calls.jobId, jobIds)))
    .orderBy(calls.createdAt);
  const newest = new Map(entries.map((entry) => [`${entry.nodeId} ${entry.jobId}`, entry]));
  return jobs.map(({ switchId, jobId }) => newest.get(`${switchId} ${jobId}`));
}

function rowsOf(
  { key, action, waiter, nodes, ignoresLock, traceparent }: Intent,
  deadline: Date,
): (typeof calls.$inferInsert)[] {
  const call = { key, action, waiterKind: waiter.kind, waiterId: waiter.id, deadline, holdsLock: !ignoresLock };
  return nodes.map(({ id, bmcMac }) => ({ ...call, nodeId: id, bmcMac, status: "in_flight", traceparent }));
}

/** Commits each intent for all of its switches or for none. Only an admitted one may be sent. */
export function admit(db: Database, intents: Intent[], deadlineMs: number): Promise<Admission[]> {
  return inTransaction(db, async (tx) => {
    const keys = intents.map(({ key }) => key);
    const macs = intents.flatMap(({ nodes }) => nodes.map(({ bmcMac }) => bmcMac));
    const holdersKeys = sql`array(select own.key from ${calls} as own where ${anyOf(sql`own.bmc_mac`, macs)} and own.holds_lock)`;
    const relevant = sql`${calls.key} = any(${sql.param(keys)}::text[] || ${holdersKeys})`;
    let others = await current(tx, relevant);
    const known = new Set(others.map(({ key }) => key));

    const deadline = later(await nowMicros(tx), deadlineMs);
    // In order of MAC, so that two replicas cannot deadlock.
    const rows = intents
      .flatMap((intent) => (known.has(intent.key) ? [] : rowsOf(intent, deadline)))
      .sort((a, b) => a.bmcMac.localeCompare(b.bmcMac));
    const inserted = await insertRows<typeof calls, { key: string; bmc_mac: string }>(
      tx,
      calls,
      rows,
      sql`on conflict do nothing returning key, bmc_mac`,
    );
    const won = Map.groupBy(inserted, ({ key }) => key);
    const isWhole = ({ key, nodes }: Intent): boolean => won.get(key)?.length === nodes.length;
    if (inserted.length < rows.length) {
      for (const { key } of intents.filter((intent) => won.has(intent.key) && !isWhole(intent))) {
        const own = (won.get(key) ?? []).map((row) => row.bmc_mac);
        await tx.delete(calls).where(and(eq(calls.key, key), anyOf(calls.bmcMac, own)));
      }
      others = await current(tx, relevant);
    }

    const byKey = Map.groupBy(others, ({ key }) => key);
    const holders = new Map(others.filter(({ holdsLock }) => holdsLock).map((entry) => [entry.bmcMac, entry]));
    return intents.map((intent): Admission => {
      if (isWhole(intent)) return { kind: "admitted" };
      const entries = byKey.get(intent.key);
      if (entries) return { kind: "recorded", entries };
      return { kind: "locked", holder: intent.nodes.map(({ bmcMac }) => holders.get(bmcMac)).find(Boolean) };
    });
  });
}

/** Frees keys whose call was rejected, for another try. */
export async function forgetRejected(db: Queryable, keys: string[]): Promise<void> {
  if (keys.length === 0) return;
  await db.delete(calls).where(and(anyOf(calls.key, keys), anyOf(calls.status, ["rejected", "invalid"])));
}

export interface Result {
  intent: Intent;
  /** One for each of its nodes. */
  submissions: CallResult[];
  /** The caller has been told "in flight", so it is woken, and even a rejection is kept for it to read. */
  isLate: boolean;
}

/** Commits what the backend answered, and has each job that it started polled. */
export function record(db: Database, results: Result[], tokenPrint: TokenPrint | null): Promise<Entry[][]> {
  const pollIds = new Map<string, string>();
  const rows = results.flatMap(({ intent, submissions }) =>
    submissions.map((submission, index) => {
      const { outcome, message: note, jobId: job, batchId: batch } = submission;
      if (batch && !pollIds.has(batch)) pollIds.set(batch, randomUUID());
      const status = outcome === "queued" || outcome === "completed" ? "accepted" : outcome;
      const mac = intent.nodes[index]?.bmcMac;
      return { k: intent.key, mac, outcome: status, note, job, poll: batch && pollIds.get(batch), batch };
    }),
  );
  const keys = results.map(({ intent }) => intent.key);

  return inTransaction(db, async (tx) => {
    // An intent that has been declared unknown stays so: its caller may have acted on that.
    await tx.execute(sql`
      update ${calls} set status = outcome, message = note, job_id = job, poll_id = poll, batch_id = batch,
        job_status = case when job is not null then 'queued' end, holds_lock = holds_lock and job is not null
      from json_to_recordset(${JSON.stringify(rows)})
        as given(k text, mac text, outcome text, note text, job text, poll uuid, batch text)
      where key = k and bmc_mac = mac and ${anyOf(calls.key, keys)} and status = 'in_flight'`);
    const dueAt = later(await nowMicros(tx), FIRST_POLL_MS);
    await insertRows(
      tx,
      polls,
      [...pollIds].map(([backendId, id]) => ({ id, backendId, tokenPrint, dueAt })),
    );

    const recorded = await findCalls(tx, keys);
    const isLate = (index: number): boolean => results[index]?.isLate === true;
    await forgetRejected(
      tx,
      keys.filter((_, index) => !isLate(index) && recorded[index]?.every(neverSent)),
    );
    await enqueue(
      tx,
      ledgerOutbox,
      recorded.flatMap((entries, index) => (isLate(index) ? entries.slice(0, 1).map(jobEvent) : [])),
    );
    return recorded;
  });
}

/** Uses up a key, so that nothing can be sent under it. False when something may have been. */
export async function withdraw(db: Queryable, intent: Intent): Promise<boolean> {
  await forgetRejected(db, [intent.key]);
  const rows = rowsOf({ ...intent, ignoresLock: true }, new Date(0)).map((row) => ({
    ...row,
    status: "withdrawn" as const,
    message: "the request was withdrawn before anything was sent",
  }));
  const inserted = await insertRows(db, calls, rows, sql`on conflict do nothing returning key`);
  return inserted.length === rows.length;
}

export function describeHolder(holder: Entry): string {
  const what = holder.jobId ? `the ${holder.action} job ${holder.jobId}` : `a ${holder.action} call`;
  if (holder.waiterKind === "resource") return `a write of ${holder.action}`;
  return holder.waiterKind === "switch" ? what : `${what} of the ${holder.waiterKind} ${holder.waiterId}`;
}
