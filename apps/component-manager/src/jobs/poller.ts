// Follows every job to its end, whoever still waits for it, and with one backend call for a whole batch.
import { createBatcher } from "@signalbox/batch";
import { type ActionKind, type CallResult, errorMessage, foreignText } from "@signalbox/model";
import { startWorkLoop, type WorkLoop } from "@signalbox/reconciler";
import {
  anyOf,
  type Database,
  enqueue,
  inTransaction,
  later,
  NOW_MICROS,
  type Queryable,
  requestExplorations,
  timersOf,
  updateRows,
} from "@signalbox/store";
import { calls, type JobStatus, ledgerOutbox, polls } from "@signalbox/store/ledger";
import { continuing } from "@signalbox/telemetry";
import { eq, sql } from "drizzle-orm";
import type { LimitFunction } from "p-limit";
import type { Logger } from "pino";
import { secretsOf } from "../backends/answers.ts";
import type { Backend } from "../backends/backend.ts";
import { type Entry, FIRST_POLL_MS, jobEvent } from "./ledger.ts";
import { countEndedJobs } from "./metrics.ts";
import type { Nodes } from "./nodes.ts";
import { redactReason, type TokenPrint } from "./redaction.ts";

const MAX_INTERVAL_MS = 10_000;
const FLASHES: readonly string[] = ["bundle", "firmware", "image"] satisfies ActionKind[];

interface Poll {
  id: string;
  backendId: string;
  tokenPrint: TokenPrint | null;
  ageMs: number;
  nowMicros: number;
  running: Entry[];
}

interface Findings {
  id: string;
  /** Entries whose job has a new status or message. */
  changed: Entry[];
  /** Null when every job has ended. */
  dueAt: Date | null;
}

/** A job is seen to end at most a quarter of its own length late. */
function pollIntervalMs(ageMs: number): number {
  return Math.round(Math.min(MAX_INTERVAL_MS, Math.max(FIRST_POLL_MS, ageMs / 4)));
}

export function hasEnded(status: JobStatus | null): boolean {
  return status === "completed" || status === "failed" || status === "lost";
}

async function loadPolls(db: Queryable, ids: string[]): Promise<(Poll | undefined)[]> {
  const rows = await db
    .select({ poll: polls, entry: calls, now: NOW_MICROS })
    .from(polls)
    .leftJoin(calls, eq(calls.pollId, polls.id))
    .where(anyOf(polls.id, ids));
  const byId = Map.groupBy(rows, ({ poll }) => poll.id);
  return ids.map((id) => {
    const found = byId.get(id);
    if (!found?.[0]) return undefined;
    const { poll, now } = found[0];
    const running = found.flatMap(({ entry }) => entry ?? []);
    return { ...poll, ageMs: now / 1000 - poll.createdAt.getTime(), nowMicros: now, running };
  });
}

function saveFindings(db: Database, findings: Findings[]): Promise<undefined[]> {
  const changed = findings.flatMap((found) => found.changed);
  const ended = changed.filter(({ jobStatus }) => hasEnded(jobStatus));
  const rows = changed.map(({ key, bmcMac, jobStatus, message }) => ({
    k: key,
    mac: bmcMac,
    state: jobStatus,
    note: message,
    ended: hasEnded(jobStatus),
  }));
  const ids = findings.map(({ id }) => id);
  const finished = findings.filter(({ dueAt }) => dueAt === null).map(({ id }) => id);

  return inTransaction(db, async (tx) => {
    if (rows.length > 0) {
      // A job that another replica has seen end has no poll any more, and stays as it is.
      await tx.execute(sql`
        update ${calls} set job_status = state, message = note, holds_lock = holds_lock and not ended,
          poll_id = case when not ended then poll_id end
        from json_to_recordset(${JSON.stringify(rows)}) as given(k text, mac text, state text, note text, ended boolean)
        where key = k and bmc_mac = mac and ${anyOf(calls.pollId, ids)}`);
    }
    if (finished.length > 0) await tx.delete(polls).where(anyOf(polls.id, finished));
    await updateRows(
      tx,
      polls,
      "id",
      findings.flatMap(({ id, dueAt }) => (dueAt ? { id, dueAt } : [])),
    );
    await enqueue(tx, ledgerOutbox, ended.map(jobEvent));
    const flashed = ended.filter(({ action }) => FLASHES.includes(action)).map(({ bmcMac }) => bmcMac);
    await requestExplorations(tx, flashed, "firmware");
    return findings.map(() => undefined);
  });
}

export interface PollerOptions {
  db: Database;
  log: Logger;
  backend: Backend;
  nodes: Nodes;
  limit: LimitFunction;
}

export function startPoller({ db, log, backend, nodes, limit }: PollerOptions): WorkLoop {
  const load = createBatcher({ maxSize: 100, run: (ids: string[]) => loadPolls(db, ids) });
  const save = createBatcher({ maxSize: 100, run: (findings: Findings[]) => saveFindings(db, findings) });

  async function withReport(entry: Entry, { outcome, message }: CallResult, token: TokenPrint | null): Promise<Entry> {
    const state = outcome === "unknown" ? "lost" : (outcome as JobStatus);
    if (state !== "failed" && state !== "lost") return { ...entry, jobStatus: state, message };
    const endpoint = await nodes.find(entry.bmcMac);
    const target = endpoint && (await nodes.target(endpoint, [], {}));
    const passwords = secretsOf(typeof target === "object" ? [target] : []);
    return { ...entry, jobStatus: state, message: redactReason(message, passwords, token) };
  }

  async function ask({ backendId, tokenPrint, running }: Poll): Promise<Entry[]> {
    const jobs = running.map(({ nodeId, jobId, action }) => ({
      nodeId,
      jobId: jobId ?? "",
      action: action as ActionKind,
    }));
    try {
      const traceparents = running.map(({ traceparent }) => traceparent);
      const reports = await continuing(traceparents, () => backend.poll(backendId, jobs));
      return await Promise.all(
        running.map((entry, index) => (reports[index] ? withReport(entry, reports[index], tokenPrint) : entry)),
      );
    } catch (error) {
      const message = foreignText(`it cannot be polled: ${errorMessage(error)}`);
      return running.map((entry) => ({ ...entry, message }));
    }
  }

  async function work(id: string, { stopping }: { stopping: AbortSignal }): Promise<number | null> {
    const poll = await load(id);
    if (!poll) return null;
    const { running } = poll;
    const reported = running.length === 0 ? [] : await limit(() => (stopping.aborted ? running : ask(poll)));
    const changed = reported.filter(
      ({ jobStatus, message }, index) => jobStatus !== running[index]?.jobStatus || message !== running[index]?.message,
    );
    const intervalMs = reported.every(({ jobStatus }) => hasEnded(jobStatus)) ? null : pollIntervalMs(poll.ageMs);
    await save({ id, changed, dueAt: intervalMs === null ? null : later(poll.nowMicros, intervalMs) });
    countEndedJobs(changed.filter(({ jobStatus }) => hasEnded(jobStatus)));
    return intervalMs;
  }

  const timers = timersOf(db, polls, polls.id);
  return startWorkLoop({ log, timers, leaseMs: 5_000, capacity: 100, sweepMs: 2_000, work });
}
