// Gives each request that starts work an id, and sends it again under that id when its reply is lost.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { type ServiceError, status } from "@grpc/grpc-js";
import type { RpcClient, RpcOptions, Service } from "@signalbox/proto/grpc";
import { ANSWERED_TRAILER, REQUEST_ID_HEADER, requestIdPlace } from "@signalbox/proto/request-ids";

export interface RepeatOptions {
  /** For how long a request that starts work is sent again, under the same id, once its reply has been lost. 15 s by default. */
  repeatForMs?: number;
  /** For a client that is to make one such request: its id. Otherwise each that has none gets a new one. */
  requestId?: string;
  /** Called when a request's reply is first lost. */
  onRepeat?(requestId: string): void;
}

const REPEAT_FOR_MS = 15_000;
const PAUSE_MS = { first: 100, last: 1_000 };
/** What a connection or a stream that is cut ends in. */
const CUT = [status.UNAVAILABLE, status.CANCELLED, status.INTERNAL];

type Request = { requestId?: string; dryRun?: boolean };
type Call = (request: Request, options?: RpcOptions) => Promise<unknown>;

const isLost = ({ code, metadata }: ServiceError): boolean =>
  CUT.includes(code) && metadata.get(ANSWERED_TRAILER).length === 0;

/** grpc-js says so only in words. */
const wasNeverSent = ({ details }: ServiceError): boolean =>
  /^(No connection established|Name resolution failed|Request message serialization)/.test(details);

async function untilAnswered(
  send: () => Promise<unknown>,
  requestId: string,
  { repeatForMs = REPEAT_FOR_MS, onRepeat }: RepeatOptions,
): Promise<unknown> {
  let until: number | undefined;
  for (let pauseMs = PAUSE_MS.first; ; pauseMs = Math.min(pauseMs * 2, PAUSE_MS.last)) {
    try {
      return await send();
    } catch (thrown) {
      const error = thrown as ServiceError;
      if (until === undefined && wasNeverSent(error)) throw error;
      if (until === undefined && isLost(error) && repeatForMs > 0) onRepeat?.(requestId);
      until ??= performance.now() + repeatForMs;
      if (!isLost(error) || performance.now() >= until) {
        const mayHaveStarted = [...CUT, status.DEADLINE_EXCEEDED].includes(error.code);
        throw mayHaveStarted ? Object.assign(error, { requestId }) : error;
      }
    }
    await sleep(pauseMs);
  }
}

export function repeating<S extends Service>(service: S, client: RpcClient<S>, how: RepeatOptions): RpcClient<S> {
  const methods = Object.entries(service).map(([name, method]): [string, Call] => {
    const call = client[name] as unknown as Call;
    const place = requestIdPlace(method);
    const repeated: Call = (request, options) => {
      const inHeader = options?.headers?.[REQUEST_ID_HEADER] ?? options?.metadata?.get(REQUEST_ID_HEADER).join();
      const given = request.requestId || inHeader || how.requestId;
      if (request.dryRun) return call({ ...request, requestId: given }, options);
      const requestId = given || randomUUID();
      const headers = { ...options?.headers, ...(place === "header" && { [REQUEST_ID_HEADER]: requestId }) };
      return untilAnswered(() => call({ ...request, requestId }, { ...options, headers }), requestId, how);
    };
    return [name, place ? repeated : call];
  });
  return Object.fromEntries(methods) as unknown as RpcClient<S>;
}
