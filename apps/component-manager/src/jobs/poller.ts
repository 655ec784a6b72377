// Follows every job to its end, whoever still waits for it, and with one backend call for a whole batch.
import type { Vault } from "@signalbox/bus";
import {
  type ActionKind,
  type CallResult,
  errorMessage,
  foreignText,
  IN_ADDRESSES,
  isFlash,
  isUnderWay,
  recogniserOf,
  type TokenPrint,
} from "@signalbox/model";
import { type Change, type Decision, type ReconcilerHandle, startReconciler } from "@signalbox/reconciler";
import type { Settings } from "@signalbox/service/settings";
import {
  anyOf,
  type Database,
  inTransaction,
  later,
  NOW_MICROS,
  type Queryable,
  requestExplorations,
  selectByKeys,
  timersOf,
  updateRows,
} from "@signalbox/store";
import { calls, polls } from "@signalbox/store/ledger";
import { continuing } from "@signalbox/telemetry";
import { eq } from "drizzle-orm";
import type { LimitFunction } from "p-limit";
import type { Logger } from "pino";
import { secretsOf } from "../backends/answers.ts";
import type { Backend } from "../backends/backend.ts";
import { refusalNotes } from "./backend-refusals.ts";
import { otherPasswords } from "./first-password.ts";
import { announceResults, type CallRow, FIRST_POLL_MS, type NewResult, saveResults } from "./ledger.ts";
import { countEndedJobs } from "./metrics.ts";
import type { Nodes } from "./nodes.ts";

const MAX_INTERVAL_MS = 10_000;

interface Poll {
  id: string;
  backendId: string;
  tokenPrint: TokenPrint | null;
  ageMs: number;
  nowMicros: number;
  running: CallRow[];
}

type Polled = CallResult & Pick<NewResult, "isUnanswered">;

interface PollCalls {
  /** One result for each running job. Never rejects. */
  poll(poll: Poll): Promise<Polled[]>;
}

/** The patch is the results that differ from those on record. */
function decide(poll: Poll): Decision<never, NewResult[], PollCalls> {
  if (poll.running.length === 0) return { kind: "remove" };
  return {
    kind: "call",
    name: "poll",
    request: poll,
    onReply(results) {
      const patch = poll.running.flatMap(({ key, bmcMac, status, message }, index) => {
        const { isUnanswered, ...result } = results[index] as Polled;
        return result.outcome === status && result.message === message ? [] : { key, bmcMac, result, isUnanswered };
      });
      if (!results.some(({ outcome }) => isUnderWay(outcome))) return { kind: "remove", patch };
      // A job is seen to end at most a quarter of its own length late.
      const recheckMs = Math.round(Math.min(MAX_INTERVAL_MS, Math.max(FIRST_POLL_MS, poll.ageMs / 4)));
      return { kind: "wait", reason: "jobs are running", recheckMs, patch };
    },
  };
}

const selectPolls = selectByKeys((db, keys) =>
  db
    .select({ poll: polls, call: calls, now: NOW_MICROS })
    .from(polls)
    .leftJoin(calls, eq(calls.pollId, polls.id))
    .where(anyOf(polls.id, keys)),
);

async function loadPolls(db: Queryable, ids: string[]): Promise<(Poll | undefined)[]> {
  const rows = await selectPolls(db, ids);
  const byId = Map.groupBy(rows, ({ poll }) => poll.id);
  return ids.map((id) => {
    const found = byId.get(id);
    if (!found?.[0]) return undefined;
    const { poll, now } = found[0];
    const running = found.flatMap(({ call }) => call ?? []);
    return { ...poll, ageMs: now / 1000 - poll.createdAt.getTime(), nowMicros: now, running };
  });
}

/** A poll needs no revision: a job that has ended, for another replica or by being abandoned, stays as it is. */
async function commitPolls(db: Database, changes: Change<Poll, never, NewResult[]>[]): Promise<"committed"[]> {
  const results = changes.flatMap(({ patch = [] }) => patch);
  const finished = changes.filter(({ to }) => to === "removed").map(({ facts }) => facts.id);
  const timers = changes.flatMap(({ facts, dueInMs }) =>
    dueInMs === null ? [] : { id: facts.id, dueAt: later(facts.nowMicros, dueInMs) },
  );
  const ended = await inTransaction(db, async (tx) => {
    const saved = await saveResults(tx, results, ["queued", "running", "verifying"]);
    const done = saved.filter(({ status }) => !isUnderWay(status));
    if (finished.length > 0) await tx.delete(polls).where(anyOf(polls.id, finished));
    await updateRows(tx, polls, "id", timers);
    await announceResults(tx, done);
    const flashed = done.filter(({ action }) => isFlash(action)).map(({ bmcMac }) => bmcMac);
    await requestExplorations(tx, flashed, "firmware");
    return done;
  });
  countEndedJobs(ended);
  return changes.map(() => "committed");
}

export interface PollerOptions {
  db: Database;
  log: Logger;
  settings: Settings;
  backend: Backend;
  nodes: Nodes;
  vault: Vault;
  limit: LimitFunction;
  stopping: AbortSignal;
}

export function startPoller({
  db,
  log,
  settings,
  backend,
  nodes,
  vault,
  limit,
  stopping,
}: PollerOptions): ReconcilerHandle {
  const noteRefused = refusalNotes(db, log, settings);

  /** A job's end must be stored even when the secrets that its reason might quote cannot be read. The reason is then left out. */
  async function redacted(
    { bmcMac, nodeId, action }: CallRow,
    result: CallResult,
    token: TokenPrint | null,
  ): Promise<CallResult> {
    const ofDownloads = token ? [recogniserOf(token), ...IN_ADDRESSES] : IN_ADDRESSES;
    if (result.outcome !== "failed" && result.outcome !== "unknown")
      return { ...result, message: foreignText(result.message, ofDownloads) };
    try {
      const endpoint = await nodes.find(bmcMac);
      const target = endpoint && (await nodes.target(endpoint, [], {}));
      const passwords = secretsOf(typeof target === "object" ? [target] : []);
      if (action === "first-password" || action === "new-password" || action === "disable-mtls") {
        const chosen = endpoint?.record?.attempts.firstLogin?.passwordPath;
        passwords.unshift(...(await otherPasswords(db, vault, bmcMac, chosen)));
      }
      return { ...result, message: foreignText(result.message, [...passwords, ...ofDownloads]) };
    } catch (error) {
      log.warn({ err: error, id: nodeId }, "cannot read the logins to keep out of a job's reason");
      return {
        ...result,
        message: "its reason is withheld, because the logins that it might quote cannot be read; the backend has it",
      };
    }
  }

  async function ask({ backendId, tokenPrint, running }: Poll): Promise<Polled[]> {
    const unchanged = ({ status, message }: CallRow): CallResult => ({ outcome: status, message });
    // A poll that has waited for its turn must not hold up a stop.
    if (stopping.aborted) return running.map(unchanged);
    const jobs = running.map(({ nodeId, jobId, action }) => ({
      nodeId,
      jobId: jobId ?? "",
      action: action as ActionKind,
    }));
    try {
      const traceparents = running.map(({ traceparent }) => traceparent);
      const reports = await continuing(traceparents, () => backend.poll(backendId, jobs));
      return await Promise.all(
        running.map((call, index) => (reports[index] ? redacted(call, reports[index], tokenPrint) : unchanged(call))),
      );
    } catch (error) {
      await noteRefused(running, "backendUnreachable");
      const message = foreignText(`it cannot be polled: ${errorMessage(error)}`);
      return running.map(({ status }) => ({ outcome: status, message, isUnanswered: true }));
    }
  }

  return startReconciler<Poll, NewResult[], PollCalls>(
    {
      kind: "poll",
      atOnce: 100,
      timers: timersOf(db, polls, polls.id),
      load: (ids) => loadPolls(db, ids),
      decide,
      calls: { poll: (poll) => limit(ask, poll) },
      commit: (changes) => commitPolls(db, changes),
    },
    { log, sweepMs: 2_000 },
  );
}
