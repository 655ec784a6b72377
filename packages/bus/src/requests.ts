// Request/reply between services, typed by the protobuf services in proto/signalbox/internal.
import { headers, type Msg, RequestError, TimeoutError } from "@nats-io/transport-node";
import { SpanKind } from "@opentelemetry/api";
import {
  ADMIN_CALLER,
  callSubject,
  errorMessage,
  foreignText,
  INBOX_PREFIX,
  PRIVILEGES,
  RPC_PREFIX,
} from "@signalbox/model";
import type { RequestOf, ResponseOf, Service } from "@signalbox/proto/grpc";
import { inSpan } from "@signalbox/telemetry";
import type { Bus } from "./bus.ts";
import { briefly } from "./connection.ts";
import { inTracesOf, traceHeaders } from "./trace-headers.ts";

const ERROR_HEADER = "Signalbox-Error";
const CLIENT = { kind: SpanKind.CLIENT };
const SERVER = { kind: SpanKind.SERVER };

export type BusService<S extends Service> = {
  [Name in keyof S]: (request: RequestOf<S[Name]>) => Promise<ResponseOf<S[Name]>>;
};

/** `caller` is the last token of the subject, so it is a name only for a service whose subjects carry one (`callSubject`). */
export type BusHandlers<S extends Service> = {
  [Name in keyof S]: (request: RequestOf<S[Name]>, caller: string) => Promise<ResponseOf<S[Name]>>;
};

/** Another service did not answer, or could not do its work. It says nothing about a device. */
export class ServiceUnavailable extends Error {}

/** The request may have arrived, so its work may still be going on. */
export class Unanswered extends ServiceUnavailable {}

/** `/signalbox.internal.v1.VaultService/ReadLogins` becomes `VaultService.ReadLogins`. */
function callOf(path: string): string {
  return path.replace("/signalbox.internal.v1.", "").replace("/", ".");
}

const spanName = (path: string): string => `${RPC_PREFIX}.${callOf(path)}`;

/** A service has the same name on the bus as in its log. */
function callerOn({ log }: Bus): string {
  const service = String(log.bindings().service);
  return service in PRIVILEGES ? service : ADMIN_CALLER;
}

function unavailable(error: unknown, { name, timeoutMs }: Peer): ServiceUnavailable {
  if (error instanceof TimeoutError) return new Unanswered(`${name} did not answer within ${timeoutMs / 1000} s`);
  if (error instanceof RequestError && error.isNoResponders()) return new ServiceUnavailable(`${name} is not running`);
  return new Unanswered(`${name} cannot be reached: ${errorMessage(error)}`);
}

export interface Peer {
  /** The service's name, for error messages. */
  name: string;
  timeoutMs: number;
}

export function busClient<S extends Service>(bus: Bus, service: S, { name, timeoutMs }: Peer): BusService<S> {
  const methods = Object.entries(service).map(([method, { path, requestSerialize, responseDeserialize }]) => {
    const subject = callSubject(callOf(path), callerOn(bus));
    const ask = async (request: never): Promise<unknown> => {
      const reply = await bus.internal
        .request(subject, requestSerialize(request), { timeout: timeoutMs, headers: traceHeaders() })
        .catch((error: unknown) => {
          throw unavailable(error, { name, timeoutMs });
        });
      const failure = reply.headers?.get(ERROR_HEADER);
      if (failure) throw new ServiceUnavailable(`${name}: ${failure}`);
      return responseDeserialize(reply.data as Buffer);
    };
    return [method, (request: never) => inSpan(spanName(path), CLIENT, () => bus.holding(ask(request)))];
  });
  return Object.fromEntries(methods) as BusService<S>;
}

/** Answers requests, shared among the replicas. The function it returns stops that, after the answers under way. */
export async function serveRequests<S extends Service>(
  bus: Bus,
  service: S,
  handlers: BusHandlers<S>,
): Promise<() => Promise<void>> {
  const underWay = new Set<Promise<void>>();

  const subscriptions = Object.entries(service).map(([method, { path, requestDeserialize, responseSerialize }]) => {
    const handle = handlers[method] as (request: unknown, caller: string) => Promise<never>;
    async function answer(message: Msg): Promise<void> {
      try {
        const caller = message.subject.slice(message.subject.lastIndexOf(".") + 1);
        const reply = await inSpan(spanName(path), SERVER, () =>
          handle(requestDeserialize(message.data as Buffer), caller),
        );
        message.respond(responseSerialize(reply));
      } catch (error) {
        bus.log.error({ err: error, method }, "a request failed");
        const failure = headers();
        failure.set(ERROR_HEADER, foreignText(errorMessage(error)) || "failed");
        if (!bus.internal.isClosed()) message.respond(undefined, { headers: failure });
      }
    }
    return bus.subscribe("internal", callSubject(callOf(path), "*"), {
      queue: "replicas",
      callback(error: Error | null, message: Msg): void {
        // NATS does not check where a user has an answer or a delivery sent, so one could land here from a service
        // that may not call. Only a request, which NATS does check, has an inbox to reply to.
        if (error || !message.reply?.startsWith(`${INBOX_PREFIX}.`)) return;
        const answering = inTracesOf(message, () => bus.holding(answer(message))).finally(() =>
          underWay.delete(answering),
        );
        underWay.add(answering);
      },
    });
  });
  await bus.internal.flush();

  return async () => {
    if (bus.isConnected()) await briefly(subscriptions.map((subscription) => subscription.drain()));
    else for (const subscription of subscriptions) subscription.unsubscribe();
    await Promise.all(underWay);
  };
}
