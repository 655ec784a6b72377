// The record of calls that change a switch.
//
// RMS has no request key, so only this record can keep a call from being sent twice. The intent is committed before
// the call and the result after it. An intent that never gets a result ends as an unknown outcome, not as a retry.
import { randomUUID } from "node:crypto";
import {
  type CallResult,
  type Claim,
  claimAfter,
  type Holder,
  isUnderWay,
  isUnsent,
  jobSubject,
  type Outcome,
  type SwitchRecord,
  type TokenPrint,
} from "@signalbox/model";
import {
  anyOf,
  type Database,
  enqueue,
  insertRows,
  inTransaction,
  later,
  lockClaims,
  lockSwitchesAt,
  NOW_MICROS,
  noteResults,
  nowMicros,
  type OutboxMessage,
  type Queryable,
  rereadCertificates,
  saveClaims,
  selectByKeys,
  setPasswordOwed,
} from "@signalbox/store";
import { calls, ledgerOutbox, polls } from "@signalbox/store/ledger";
import { and, sql } from "drizzle-orm";
import { countCalls } from "./metrics.ts";

/** One switch's part of a call. */
export type CallRow = typeof calls.$inferSelect;

/** A row, with its result as it stood when the row was read. */
export interface RecordedCall extends CallRow {
  result: CallResult;
}

/** The first poll. Jobs that take no time are done by then. */
export const FIRST_POLL_MS = 25;

/** After these the key may be used again. */
const FREES_KEY: Outcome[] = ["rejected", "invalid"];

export function freesKey(recorded: RecordedCall[]): boolean {
  return recorded.every(({ status }) => FREES_KEY.includes(status));
}

function recordedCall(row: CallRow, now: Date): RecordedCall {
  const { status: outcome, message, jobId, batchId, settlesAt, failureCode } = row;
  const isHeld = outcome === "unknown" && settlesAt !== null && settlesAt > now;
  const heldUntil = isHeld ? settlesAt.toISOString() : undefined;
  const result = { outcome, message, jobId: jobId ?? undefined, batchId: batchId ?? undefined, heldUntil };
  return { ...row, result: failureCode ? { ...result, failureCode } : result };
}

const selectCalls = selectByKeys((db, keys) =>
  db.select({ row: calls, now: NOW_MICROS }).from(calls).where(anyOf(calls.key, keys)),
);

export async function readCalls(db: Queryable, keys: string[]): Promise<(RecordedCall & { isOverdue: boolean })[]> {
  const rows = await selectCalls(db, keys);
  return rows.map(({ row, now }) => ({
    ...recordedCall(row, later(now, 0)),
    isOverdue: row.status === "in_flight" && row.deadline < later(now, 0),
  }));
}

const SENDER_DIED: CallResult = {
  outcome: "unknown",
  message: "the component manager stopped before it had an answer",
};

/** What is on record for each key. An intent whose sender has died is settled as unknown first. */
export async function findCalls(db: Database, keys: string[]): Promise<RecordedCall[][]> {
  let found = await readCalls(db, keys);
  const overdue = found.filter(({ isOverdue }) => isOverdue).map((call) => ({ ...call, result: SENDER_DIED }));
  if (overdue.length > 0) {
    countCalls(await inTransaction(db, (tx) => saveResults(tx, overdue, ["in_flight"])));
    found = await readCalls(db, keys);
  }
  const byKey = Map.groupBy(found, ({ key }) => key);
  return keys.map((key) => byKey.get(key) ?? []);
}

export interface NewResult {
  key: string;
  bmcMac: string;
  result: CallResult;
  /** For a job that has just started. */
  pollId?: string | null;
  /** The backend did not take the poll, and the result only says so. */
  isUnanswered?: boolean;
}

/** What a switch owes after a result of an image or a password job. One that was discovered since the image learns it here. */
function passwordOwedAfter({ key, action, status }: CallRow, { passwordOwed }: SwitchRecord): string | null {
  if (action === "password" && status === "completed") return null;
  if (isUnsent(status)) return passwordOwed === key ? null : passwordOwed;
  return passwordOwed ?? key;
}

/**
 * The one way in which a call gets a result: its row, its switch's claim and the password that the switch owes change
 * together. Only rows that have one of the outcomes `from` change. Each is given back with the object that now waits for it.
 */
export async function saveResults(tx: Queryable, results: NewResult[], from: Outcome[]): Promise<RecordedCall[]> {
  if (results.length === 0) return [];
  const given = results.map(({ key, bmcMac, pollId, result: { outcome, message, jobId, batchId, failureCode } }) => ({
    k: key,
    mac: bmcMac,
    outcome,
    note: message,
    code: failureCode,
    job: jobId,
    batch: batchId,
    poll: pollId,
    runs: isUnderWay(outcome),
  }));
  const keys = results.map(({ key }) => key);
  const { rows: changed } = await tx.execute<{ key: string; mac: string }>(sql`
    update ${calls} set status = outcome, message = note, failure_code = code, job_id = coalesce(job_id, job),
      batch_id = coalesce(batch_id, batch), poll_id = case when runs then coalesce(poll_id, poll) end
    from json_to_recordset(${JSON.stringify(given)})
      as given(k text, mac text, outcome text, note text, code text, job text, batch text, poll uuid, runs boolean)
    where key = k and bmc_mac = mac and ${anyOf(calls.key, keys)} and ${anyOf(calls.status, from)}
    returning key, mac`);
  const isChanged = new Set(changed.map(({ key, mac }) => `${mac} ${key}`));
  const saved = (await readCalls(tx, keys)).filter(({ key, bmcMac }) => isChanged.has(`${bmcMac} ${key}`));

  const renewed = saved.filter(({ action, result }) => action === "certificate" && result.outcome === "completed");
  await rereadCertificates(
    tx,
    renewed.map(({ bmcMac }) => bmcMac),
  );
  const ofNvos = saved.filter(({ action }) => action === "image" || action === "password");
  const records = await lockSwitchesAt(
    tx,
    ofNvos.map(({ bmcMac }) => bmcMac),
  );
  await setPasswordOwed(
    tx,
    ofNvos.flatMap((call): [SwitchRecord, string | null][] => {
      const record = records.get(call.bmcMac);
      return record ? [[record, passwordOwedAfter(call, record)]] : [];
    }),
  );

  const { byMac, now } = await lockClaims(
    tx,
    saved.map(({ bmcMac }) => bmcMac),
  );
  const claims = new Map<string, Claim | null>();
  const withWaiters = saved.map((call) => {
    const claim = byMac.get(call.bmcMac);
    if (claim?.call?.key !== call.key) return call;
    claims.set(call.bmcMac, claimAfter(claim, call.result));
    return { ...call, waiterKind: claim.holder.owner.kind, waiterId: claim.holder.owner.id };
  });
  await saveClaims(tx, claims, now);
  const unanswered = new Set(results.flatMap(({ key, isUnanswered }) => (isUnanswered ? key : [])));
  await noteResults(
    tx,
    saved.filter(({ key }) => !unanswered.has(key)),
  );
  return withWaiters;
}

/** Wakes the objects that wait for these calls, each once for a call. */
export function announceResults(tx: Queryable, ended: RecordedCall[]): Promise<void> {
  const distinct = new Map(ended.map((call) => [`${call.waiterId} ${call.key}`, call]));
  const events = [...distinct.values()].map(
    ({ key, nodeId, jobId, status, waiterKind, waiterId, traceparent }): OutboxMessage => ({
      subject: jobSubject(waiterKind, waiterId),
      messageId: randomUUID(),
      traceparent,
      payload: JSON.stringify({ key, switch_id: nodeId, job_id: jobId ?? "", status }),
    }),
  );
  return enqueue(tx, ledgerOutbox, events);
}

/** Frees keys whose call was rejected, for another try. */
export async function forgetRejected(db: Queryable, keys: string[]): Promise<void> {
  if (keys.length === 0) return;
  await db.delete(calls).where(and(anyOf(calls.key, keys), anyOf(calls.status, FREES_KEY)));
}

export interface Answer {
  key: string;
  /** By BMC MAC. */
  results: Map<string, CallResult>;
  /** The caller has been told "in flight", so it is woken, and even a rejection is kept for it to read. */
  isLate: boolean;
}

/** Commits what the backend answered, and has each job that it started polled. */
export function recordAnswers(
  db: Database,
  answers: Answer[],
  tokenPrint: TokenPrint | null,
): Promise<RecordedCall[][]> {
  const pollIds = new Map<string, string>();
  const results = answers.flatMap(({ key, results: byMac }) =>
    [...byMac].map(([bmcMac, result]): NewResult => {
      const { outcome, batchId } = result;
      if (!batchId || !isUnderWay(outcome)) return { key, bmcMac, result };
      if (!pollIds.has(batchId)) pollIds.set(batchId, randomUUID());
      return { key, bmcMac, result, pollId: pollIds.get(batchId) };
    }),
  );
  const keys = answers.map(({ key }) => key);
  const lateKeys = new Set(answers.filter(({ isLate }) => isLate).map(({ key }) => key));

  return inTransaction(db, async (tx) => {
    // An intent that has been declared unknown stays so: its caller may have acted on that.
    const saved = await saveResults(tx, results, ["in_flight"]);
    if (pollIds.size > 0) {
      const dueAt = later(await nowMicros(tx), FIRST_POLL_MS);
      await insertRows(
        tx,
        polls,
        [...pollIds].map(([backendId, id]) => ({ id, backendId, tokenPrint, dueAt })),
      );
    }
    const byKey = Map.groupBy(saved.length === results.length ? saved : await readCalls(tx, keys), ({ key }) => key);
    await forgetRejected(
      tx,
      keys.filter((key) => !lateKeys.has(key) && freesKey(byKey.get(key) ?? [])),
    );
    await announceResults(
      tx,
      saved.filter(({ key }) => lateKeys.has(key)),
    );
    return keys.map((key) => byKey.get(key) ?? []);
  });
}

/** Uses up a key, so that a sender that has stalled can send nothing under it. A call on record stays as it is. */
export async function withdraw(
  db: Queryable,
  call: Pick<CallRow, "key" | "bmcMac" | "nodeId" | "action">,
  waiter: Holder["owner"],
): Promise<void> {
  const message = "the request was withdrawn before anything was sent";
  const row = { ...call, waiterKind: waiter.kind, waiterId: waiter.id, deadline: new Date(0), message };
  await insertRows(db, calls, [{ ...row, status: "incomplete" }], sql`on conflict do nothing`);
}
