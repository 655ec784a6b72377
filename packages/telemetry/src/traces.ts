// OpenTelemetry's context holds one span, but here one statement or call serves many requests. So the work at hand
// belongs to a list of traces, and a span is opened in each of them. Links were rejected: a batch would be a trace of
// its own, and a request's trace would end just where it gets interesting.
import { AsyncLocalStorage } from "node:async_hooks";
import { type Attributes, ROOT_CONTEXT, type Span, type SpanOptions, SpanStatusCode, trace } from "@opentelemetry/api";
import { formatTraceparent, parseTraceparents } from "./traceparent.ts";

/** The innermost span of each trace. */
export type Traces = readonly Span[];

export const NO_TRACES: Traces = [];

const tracer = trace.getTracer("signalbox");
let storage: AsyncLocalStorage<Traces> | undefined;

/** Until this is called, everything here only hands over to its work. */
export function enableTracing(): void {
  storage ??= new AsyncLocalStorage();
}

export function isTracing(): boolean {
  return storage !== undefined;
}

export function currentTraces(): Traces {
  return storage?.getStore() ?? NO_TRACES;
}

/** To store with a row or a message. Null in a batch of several traces, whose items must each bring their own. */
export function currentTraceparent(): string | null {
  const [only, another] = currentTraces();
  return only && !another ? formatTraceparent(only.spanContext()) : null;
}

/** Runs `work` in these traces, in place of the current ones. */
export function within<Result>(traces: Traces, work: () => Result): Result {
  if (!storage) return work();
  return storage.run([...new Map(traces.map((span) => [span.spanContext().traceId, span])).values()], work);
}

/** Runs `work` in the traces that headers or rows name; if they name none, in the current ones. */
export function continuing<Result>(traceparents: readonly unknown[] | undefined, work: () => Result): Result {
  const parents = storage && traceparents ? parseTraceparents(traceparents) : [];
  return parents.length > 0 ? within(parents.map(trace.wrapSpanContext), work) : work();
}

/** Adds to the innermost spans. Never give it a request, a reply or a message, which can hold a secret. */
export function annotate(attributes: Attributes): void {
  for (const span of currentTraces()) span.setAttributes(attributes);
}

export interface InSpanOptions extends Pick<SpanOptions, "kind" | "attributes"> {
  /** Starts a trace if there is none. Other work is traced only for somebody's sake. */
  startsTrace?: boolean;
}

export function inSpan<Result>(name: string, options: InSpanOptions, work: () => Promise<Result>): Promise<Result> {
  if (!storage) return work();
  const parents = currentTraces().map((span) => trace.setSpan(ROOT_CONTEXT, span));
  if (parents.length === 0 && !options.startsTrace) return work();
  const spans = (parents.length > 0 ? parents : [ROOT_CONTEXT]).map((parent) =>
    tracer.startSpan(name, options, parent),
  );
  return storage.run(spans, async () => {
    try {
      return await work();
    } catch (error) {
      // The message is for the log, which has the trace's id.
      annotate({ "error.type": error instanceof Error ? error.constructor.name : typeof error });
      for (const span of spans) span.setStatus({ code: SpanStatusCode.ERROR });
      throw error;
    } finally {
      for (const span of spans) span.end();
    }
  });
}
