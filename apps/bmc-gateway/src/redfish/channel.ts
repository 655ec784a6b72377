// Requests to one BMC, within one deadline: links stay on that BMC, and only what is safe to repeat is repeated.
import { setTimeout as sleep } from "node:timers/promises";
import { backoffMs } from "@signalbox/model";
import type { Deadline } from "../deadlines.ts";
import { BmcError, badAnswer, NoReply } from "../failure.ts";
import { findMessage, isBusy, retryAfterMs } from "./replies.ts";
import type { Reply, Request, Transport } from "./transport.ts";
import type { Trust } from "./trust.ts";

export const ROOT = "/redfish/v1";
const MAX_REDIRECTS = 3;
const BUSY_WAITS = { usual: 4, inHurry: 1 };
const BUSY_BACKOFF = { firstMs: 500, maxMs: 4_000 };
const TRANSIENT_STATUSES = [500, 502, 504];

export interface Call extends Pick<Request, "method" | "headers" | "body" | "downloadMib"> {
  link: string;
  /** This replaces the deadline's signal. */
  signal?: AbortSignal;
}

/** Resolves with any HTTP status, and rejects only if there is no usable answer. */
export type Channel = (call: Call) => Promise<Reply>;

function resolveLink(link: string, base: URL): URL {
  const url = URL.parse(link, base.href);
  if (url?.origin === base.origin) return url;
  const where = url ? `${url.protocol}//${url.host}` : "something that is not a URL";
  throw badAnswer(`the BMC at ${base.host} points to another host, ${where}, which is not followed`);
}

/** Only 307 and 308 promise that the request was not carried out. */
function redirectOf(method: Call["method"], { status, headers }: Reply): string | undefined {
  return (method === "GET" ? [301, 302, 303, 307, 308] : [307, 308]).includes(status) ? headers.location : undefined;
}

const isSilence = (error: unknown): error is BmcError => error instanceof BmcError && error.kind === "UNREACHABLE";

/**
 * With `patienceMs`, a GET is given that long at first, and twice as long when it is repeated. So a BMC that hangs is
 * known long before the deadline, and a resource that hangs leaves time for the others.
 */
export function openChannel(
  transport: Transport,
  origin: URL,
  trust: Trust,
  deadline: Deadline,
  patienceMs?: number,
): Channel {
  const sendAfresh = (request: Request): Promise<Reply> =>
    transport.send({ ...request, fresh: true, timeoutMs: patienceMs && 2 * patienceMs }, trust);
  let hasAnswered = false;

  /** The service root, which needs no login and no work, tells a silent BMC from one resource that is. */
  async function repeatIfAlive(request: Request): Promise<Reply> {
    await sendAfresh({ method: "GET", url: new URL(ROOT, origin), signal: request.signal });
    hasAnswered = true;
    return sendAfresh(request).catch((error: unknown) => {
      throw isSilence(error) ? new NoReply("SERVER_ERROR", `${error.message}, though it answers otherwise`) : error;
    });
  }

  async function get(request: Request): Promise<Reply> {
    try {
      const reply = await transport.send({ ...request, timeoutMs: patienceMs }, trust);
      hasAnswered = true;
      const isWorthRepeating = reply.text instanceof NoReply || TRANSIENT_STATUSES.includes(reply.status);
      if (!isWorthRepeating || request.signal.aborted) return reply;
    } catch (error) {
      if (!isSilence(error) || request.signal.aborted) throw error;
      if (patienceMs && request.url.pathname !== ROOT) return repeatIfAlive(request);
    }
    return sendAfresh(request);
  }

  async function sendOnce(request: Request): Promise<Reply> {
    if (request.method !== "GET") return sendAfresh(request);
    try {
      return await get(request);
    } catch (error) {
      if (!isSilence(error) || !hasAnswered || !request.signal.aborted) throw error;
      throw new BmcError("BUSY", `the BMC answers too slowly: ${error.message}`);
    }
  }

  async function sendUntilNotBusy(request: Request): Promise<Reply> {
    const mostWaits = BUSY_WAITS[patienceMs ? "inHurry" : "usual"];
    for (let waits = 1; ; waits++) {
      const reply = await sendOnce(request);
      if (!isBusy(reply) || waits > mostWaits || findMessage(reply, "SessionLimitExceeded")) return reply;
      const waitMs = retryAfterMs(reply) ?? backoffMs(waits, BUSY_BACKOFF);
      if (waitMs >= Math.min(deadline.remainingMs(), patienceMs ?? Number.POSITIVE_INFINITY)) return reply;
      const signal = AbortSignal.any([request.signal, deadline.signal]);
      if (!(await sleep(waitMs, true, { signal }).catch(() => false))) return reply;
    }
  }

  return async ({ link, signal = deadline.signal, ...call }) => {
    let url = resolveLink(link, origin);
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      const reply = await sendUntilNotBusy({ ...call, url, signal });
      const location = redirectOf(call.method, reply);
      if (!location) return reply;
      url = resolveLink(location, url);
    }
    throw badAnswer(`the BMC redirects ${call.method} ${link} more than ${MAX_REDIRECTS} times`);
  };
}
