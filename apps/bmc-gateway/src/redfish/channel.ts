// Requests to one BMC, within one deadline: links stay on that BMC, and only what is safe to repeat is repeated.
import { setTimeout as sleep } from "node:timers/promises";
import { backoffMs } from "@signalbox/model";
import type { Deadline } from "../deadlines.ts";
import { badAnswer, NoReply } from "../failure.ts";
import { findMessage, isBusy, retryAfterMs } from "./replies.ts";
import type { Reply, Request, Transport } from "./transport.ts";
import type { Trust } from "./trust.ts";

const MAX_REDIRECTS = 3;
const MAX_BUSY_WAITS = 4;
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

export function openChannel(transport: Transport, origin: URL, trust: Trust, deadline: Deadline): Channel {
  async function sendOnce(request: Request): Promise<Reply> {
    if (request.method !== "GET") return transport.send({ ...request, fresh: true }, trust);
    try {
      const reply = await transport.send(request, trust);
      if (reply.text instanceof NoReply) throw reply.text;
      if (!TRANSIENT_STATUSES.includes(reply.status)) return reply;
    } catch (error) {
      if (!(error instanceof NoReply) || request.signal.aborted) throw error;
    }
    return transport.send({ ...request, fresh: true }, trust);
  }

  async function sendUntilNotBusy(request: Request): Promise<Reply> {
    for (let waits = 1; ; waits++) {
      const reply = await sendOnce(request);
      if (!isBusy(reply) || waits > MAX_BUSY_WAITS || findMessage(reply, "SessionLimitExceeded")) return reply;
      const waitMs = retryAfterMs(reply) ?? backoffMs(waits, BUSY_BACKOFF);
      if (waitMs >= deadline.remainingMs()) return reply;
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
