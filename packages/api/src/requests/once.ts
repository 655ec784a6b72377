// A request with an id starts its work once, however often it is sent and whichever replica gets it.
//
// A call takes the id with a lease, and its handler commits what it starts under that id. Then the answer is stored, or
// the id is freed if nothing was started. A repeat waits for either. If the lease runs out first, the repeat takes over:
// it answers from the work that was committed, or runs the handler if there is none.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { Metadata, status } from "@grpc/grpc-js";
import { REFUSAL_TRAILER, type RpcCall, RpcError, type RpcHandlers, type Service } from "@signalbox/proto/grpc";
import { REQUEST_ID_HEADER, requestIdPlace } from "@signalbox/proto/request-ids";
import {
  answerRequest,
  findRequest,
  freeRequest,
  hasStartedWork,
  inTransaction,
  type KeptAnswer,
  type KeptRequest,
  leaseRequest,
  lockRequest,
  type RequestAttempt,
  readRequestWork,
  takeRequest,
} from "@signalbox/store";
import type { ApiContext } from "../context.ts";
import { isEmergencyCall } from "../emergency.ts";
import { failedPrecondition, invalid, quoted } from "../refusals.ts";
import { requesterOf } from "../requester.ts";
import { fingerprint } from "./fingerprint.ts";
import { recoveryFor } from "./recoveries.ts";
import { asAttempt } from "./work.ts";

export const REQUEST_ID_DAYS = 7;

const LEASE_MS = 5_000;
const RENEW_MS = 1_500;
const LOOK_EVERY_MS = { first: 20, last: 500 };
const WELL_FORMED = /^[\w.:/@+=-]{1,128}$/;

type Method = Service[string];
type Request = { requestId?: string; dryRun?: boolean };
type Handler = (request: Request, call: RpcCall) => unknown;
type Outcome = { response: unknown } | { error: unknown };

function idOf({ requestId }: Request, { metadata }: RpcCall): string | undefined {
  const id = requestId || metadata.get(REQUEST_ID_HEADER).join();
  if (id === "" || WELL_FORMED.test(id)) return id || undefined;
  throw invalid(requestId ? "request_id" : REQUEST_ID_HEADER, "must be 1 to 128 letters, digits or any of _.:/@+=-");
}

function isSame(kept: KeptRequest, asked: Pick<KeptRequest, "method" | "fingerprint">): boolean {
  return kept.method === asked.method && kept.fingerprint === asked.fingerprint;
}

function used({ id, method, createdAt }: KeptRequest): RpcError {
  const first = `${method.split("/")[2]} at ${createdAt.toISOString()}`;
  return failedPrecondition(
    "requestIdUsed",
    `the request id ${quoted(id)} was used for another request (${first}); give this one a new id`,
  );
}

/** Undefined for an error that no handler meant, which says nothing of what was done. */
function stored(method: Method, outcome: Outcome): KeptAnswer | undefined {
  if ("response" in outcome)
    return { status: status.OK, message: "", answer: method.responseSerialize(outcome.response as never) };
  if (!(outcome.error instanceof RpcError)) return undefined;
  const { code, message, metadata } = outcome.error;
  return { status: code, message, answer: (metadata.get(REFUSAL_TRAILER)[0] as Buffer | undefined) ?? null };
}

function replayed(method: Method, { status: code, message, answer }: KeptAnswer): unknown {
  if (code === status.OK) return method.responseDeserialize(answer as Buffer);
  const trailers = new Metadata();
  if (answer) trailers.set(REFUSAL_TRAILER, answer);
  throw new RpcError(code as status, message, trailers);
}

function once(context: ApiContext, method: Method, handler: Handler): Handler {
  const { db, log } = context;
  const recover = recoveryFor(method.path);

  async function keepLease(attempt: string, signal: AbortSignal): Promise<void> {
    while (await sleep(RENEW_MS, true, { signal }).catch(() => false))
      await leaseRequest(db, attempt, LEASE_MS).catch((err: unknown) =>
        log.warn({ err }, "cannot renew a request's lease"),
      );
  }

  /** False when a repeat has taken over, or the handler has stored the answer itself. The stored one then counts. */
  function settle(attempt: string, answer: KeptAnswer | undefined): Promise<boolean> {
    return inTransaction(db, async (tx) => {
      if (!(await lockRequest(tx, attempt))) return false;
      if (!(await hasStartedWork(tx, attempt))) return freeRequest(tx, attempt);
      if (answer) return answerRequest(tx, attempt, answer);
      await leaseRequest(tx, attempt, 0);
      return true;
    });
  }

  /** Undefined when the id has to be looked at again. */
  async function answer(mine: RequestAttempt, request: Request, call: RpcCall): Promise<Outcome | undefined> {
    const { attempt } = mine;
    const kept = await findRequest(db, mine.requester, mine.id);
    if (kept?.attempt !== attempt) return undefined;
    const work = await readRequestWork(db, attempt);
    const hasStarted = work.some(({ workId }) => workId !== null);
    if (!hasStarted && (!isSame(kept, mine) || work.length > 0)) return void (await freeRequest(db, attempt));
    if (!isSame(kept, mine)) {
      await leaseRequest(db, attempt, 0);
      throw used(kept);
    }

    const ended = new AbortController();
    void keepLease(attempt, ended.signal);
    const started = new Map(work.map(({ target, workId }) => [target, workId]));
    const outcome = await Promise.try(() =>
      hasStarted
        ? recover(context, started, request, call)
        : asAttempt({ id: attempt, encode: method.responseSerialize }, () => handler(request, call)),
    ).then(
      (response): Outcome => ({ response }),
      (error: unknown): Outcome => ({ error }),
    );
    ended.abort();
    // The caller gets its answer even if that cannot be stored. A repeat then answers from the work.
    const isMine = await settle(attempt, stored(method, outcome)).catch((err: unknown) => {
      log.error({ err }, "cannot store the answer to a request");
      return true;
    });
    return isMine ? outcome : undefined;
  }

  return async (request, call) => {
    // A power-off cannot wait for the database, and a second one does no harm (X36).
    if (isEmergencyCall(context, method.path, request)) return handler(request, call);
    const id = idOf(request, call);
    if (!id) return handler(request, call);
    const asked = { requester: requesterOf(call), id, method: method.path, fingerprint: fingerprint(request) };

    for (let pauseMs = LOOK_EVERY_MS.first; !call.cancelled; pauseMs = Math.min(pauseMs * 1.5, LOOK_EVERY_MS.last)) {
      const kept = await findRequest(db, asked.requester, id);
      if (!kept && request.dryRun) return handler(request, call);
      if (kept && kept.status !== null) {
        if (!isSame(kept, asked)) throw used(kept);
        return replayed(method, kept);
      }
      const mine = { ...asked, attempt: randomUUID() };
      const isMine = (!kept || kept.hasLapsed) && (await takeRequest(db, mine, LEASE_MS));
      const outcome = isMine ? await answer(mine, request, call) : undefined;
      if (outcome && "error" in outcome) throw outcome.error;
      if (outcome) return outcome.response;
      if (!isMine) await sleep(pauseMs);
    }
    throw new RpcError(status.CANCELLED, "the caller has gone");
  };
}

/** Wraps the handlers of the methods that take a request id. */
export function withRequestIds<S extends Service>(
  context: ApiContext,
  service: S,
  handlers: Partial<RpcHandlers<S>>,
): Partial<RpcHandlers<S>> {
  const wrapped = Object.entries(handlers as Record<string, Handler>).map(([name, handler]) => {
    const method = service[name] as Method;
    return [name, requestIdPlace(method) ? once(context, method, handler) : handler];
  });
  return Object.fromEntries(wrapped);
}
