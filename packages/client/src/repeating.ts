// Gives each request that starts work an id, and sends it again under that id when its reply is lost.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { Metadata, type ServiceError, status } from "@grpc/grpc-js";
import type { RpcClient, RpcOptions, Service } from "@signalbox/proto/grpc";
import { ANSWERED_TRAILER, REQUEST_ID_HEADER, requestIdPlace } from "@signalbox/proto/request-ids";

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

async function untilAnswered(send: () => Promise<unknown>, requestId: string, repeatForMs: number): Promise<unknown> {
  let until: number | undefined;
  for (let pauseMs = PAUSE_MS.first; ; pauseMs = Math.min(pauseMs * 2, PAUSE_MS.last)) {
    try {
      return await send();
    } catch (thrown) {
      const error = thrown as ServiceError;
      if (until === undefined && wasNeverSent(error)) throw error;
      until ??= performance.now() + repeatForMs;
      if (!isLost(error) || performance.now() >= until) {
        const mayHaveStarted = [...CUT, status.DEADLINE_EXCEEDED].includes(error.code);
        throw mayHaveStarted ? Object.assign(error, { requestId }) : error;
      }
    }
    await sleep(pauseMs);
  }
}

export function repeating<S extends Service>(
  service: S,
  client: RpcClient<S>,
  defaults: () => RpcOptions,
  repeatForMs: number,
): RpcClient<S> {
  const methods = Object.entries(service).map(([name, method]): [string, Call] => {
    const call = client[name] as unknown as Call;
    const place = requestIdPlace(method);
    const repeated: Call = (request, options) => {
      if (request.dryRun) return call(request, options);
      const metadata = (options?.metadata ?? defaults().metadata ?? new Metadata()).clone();
      const requestId = request.requestId || metadata.get(REQUEST_ID_HEADER).join() || randomUUID();
      if (place === "header") metadata.set(REQUEST_ID_HEADER, requestId);
      return untilAnswered(() => call({ ...request, requestId }, { ...options, metadata }), requestId, repeatForMs);
    };
    return [name, place ? repeated : call];
  });
  return Object.fromEntries(methods) as unknown as RpcClient<S>;
}
