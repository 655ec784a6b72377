// The one port that operators call. What holds for every method is here, so that no handler can forget it.

import { promisify } from "node:util";
import { Metadata, Server, ServerInterceptingCall, type ServerInterceptor, status } from "@grpc/grpc-js";
import { errorMessage } from "@signalbox/model";
import {
  passingEncoded,
  type RpcError,
  type RpcHandlers,
  rpcImplementation,
  type Service,
} from "@signalbox/proto/grpc";
import { ANSWERED_TRAILER } from "@signalbox/proto/request-ids";
import { type Address, formatAddress, type Settings } from "@signalbox/service/settings";
import { HealthImplementation } from "grpc-health-check";
import { withAudit } from "./access/audited.ts";
import { createAuditor } from "./access/auditor.ts";
import { guard } from "./access/guard.ts";
import { openListener } from "./access/listener.ts";
import type { Peers } from "./access/peers.ts";
import type { ApiContext } from "./context.ts";
import { intake } from "./intake/intake.ts";
import { observed } from "./observed.ts";
import { addReflection } from "./reflection.ts";
import { markingBadText, textRefusal } from "./request-text.ts";
import { statusOfUnexpected } from "./unexpected.ts";

/** How long a stop waits for unary calls. */
const DRAIN_MS = 15_000;

export type AddService = <S extends Service>(service: S, handlers: Partial<RpcHandlers<S>>) => void;

export interface ApiServer {
  address: string;
  peers: Peers;
  stop(): Promise<void>;
}

export function listenAddress({ listen }: Settings): Address {
  return listen ?? { host: "::", port: 1079 };
}

/** Refuses bad text, and keeps in `streams` a way to end each open stream. */
function screenCalls(streams: Set<() => void>): ServerInterceptor {
  return (method, call) => {
    const end = (): void => call.sendStatus({ code: status.UNAVAILABLE, details: "the server is stopping" });
    return new ServerInterceptingCall(call, {
      start: (listen) =>
        listen({
          onReceiveMetadata(metadata, next): void {
            if (method.responseStream) streams.add(end);
            next(metadata);
          },
          onReceiveMessage(request, next): void {
            const refusal = textRefusal(request);
            if (refusal) call.sendStatus({ code: refusal.code, details: refusal.message });
            else next(request);
          },
          onCancel: () => streams.delete(end),
        }),
    });
  };
}

/** Lets a client tell an error of ours from one of the network or a proxy, after which it repeats the request. */
const signErrors: ServerInterceptor = (_method, call) =>
  new ServerInterceptingCall(call, {
    sendStatus(sent, next): void {
      const metadata = sent.metadata?.clone() ?? new Metadata();
      if (sent.code !== status.OK) metadata.set(ANSWERED_TRAILER, "1");
      next({ ...sent, metadata });
    },
  });

/** `register` may add a service more than once, each time with some of its methods. */
export async function serveApi(
  context: Omit<ApiContext, "hardware">,
  register: (add: AddService, peers: Peers) => void,
): Promise<ApiServer> {
  const { settings, log } = context;
  const listener = openListener(settings, log);
  const auditor = createAuditor(context);
  const streams = new Set<() => void>();
  const server = new Server({
    // A watch has no deadline, so only a ping finds that its client has vanished.
    "grpc.keepalive_time_ms": 60_000,
    interceptors: [intake(settings), guard(settings, listener, auditor), screenCalls(streams), signErrors],
  });

  function unexpected(error: unknown, method: string): RpcError {
    log.error({ err: error, method }, "a call failed");
    return statusOfUnexpected(error);
  }

  const services = new Map<Service, Partial<RpcHandlers<Service>>>();
  register((service, handlers) => services.set(service, { ...services.get(service), ...handlers }), listener.peers);
  for (const [service, handlers] of services) {
    const definition = passingEncoded(markingBadText(service)) as unknown as Parameters<Server["addService"]>[0];
    const audited = withAudit(service, handlers, auditor, unexpected);
    server.addService(definition, rpcImplementation(service, observed(service, audited, unexpected), unexpected));
  }
  const names = [...services.keys()].map((service) => Object.values(service)[0]?.path.split("/")[1] ?? "");
  addReflection(server, names);
  new HealthImplementation(Object.fromEntries(["", ...names].map((name) => [name, "SERVING"]))).addToServer(server);

  const wanted = listenAddress(settings);
  const bind = promisify(server.bindAsync.bind(server));
  const port = await bind(formatAddress(wanted), listener.credentials).catch((error: unknown) => {
    listener.close();
    throw new Error(`cannot listen on ${formatAddress(wanted)}: ${errorMessage(error)}`);
  });

  return {
    address: formatAddress({ ...wanted, port }),
    peers: listener.peers,
    async stop(): Promise<void> {
      const drained = Promise.withResolvers<unknown>();
      const deadline = setTimeout(drained.resolve, DRAIN_MS);
      server.tryShutdown(drained.resolve);
      for (const end of streams) end();
      await drained.promise;
      clearTimeout(deadline);
      server.forceShutdown();
      listener.close();
    },
  };
}
