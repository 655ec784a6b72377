import { status } from "@grpc/grpc-js";
import { metrics, SpanKind } from "@opentelemetry/api";
import { type RpcCall, RpcError, type RpcHandlers, type Service } from "@signalbox/proto/grpc";
import { annotate, continuing, inSpan, LATENCY_BUCKETS, TRACEPARENT } from "@signalbox/telemetry";

type Handlers = Partial<RpcHandlers<Service>>;
type Unexpected = (error: unknown, method: string) => RpcError;

/** Times each unary call, in its caller's trace or a new one. A stream lasts as long as its client likes. */
export function observed(service: Service, handlers: Handlers, unexpected: Unexpected): Handlers {
  const latency = metrics.getMeter("component-manager").createHistogram("signalbox_api_latency_seconds", {
    description: "Unary API calls that reached their handler, by method and status",
    advice: LATENCY_BUCKETS,
  });

  const wrapped = Object.entries(handlers).map(([name, handler]) => {
    const { path = "", responseStream } = service[name] ?? {};
    if (!handler || responseStream) return [name, handler];
    const method = path.slice(1);
    async function answer(request: unknown, call: RpcCall): Promise<unknown> {
      const startedAt = performance.now();
      let code = status.OK;
      try {
        return await handler?.(request, call);
      } catch (error) {
        // An unexpected error is turned into a status inside the span, so that its log line has the trace's id.
        const refusal = error instanceof RpcError ? error : unexpected(error, name);
        code = refusal.code;
        throw refusal;
      } finally {
        annotate({ "rpc.response.status_code": status[code] });
        latency.record((performance.now() - startedAt) / 1000, { method, code: status[code] });
      }
    }
    const span = { kind: SpanKind.SERVER, startsTrace: true };
    const traced = (request: unknown, call: RpcCall): Promise<unknown> =>
      continuing(call.metadata.get(TRACEPARENT).slice(0, 1), () => inSpan(method, span, () => answer(request, call)));
    return [name, traced];
  });
  return Object.fromEntries(wrapped);
}
