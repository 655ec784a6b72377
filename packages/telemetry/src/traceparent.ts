// The W3C form in which a trace crosses gRPC, NATS and the database.
import { isSpanContextValid, type SpanContext } from "@opentelemetry/api";

export const TRACEPARENT = "traceparent";

export function formatTraceparent({ traceId, spanId, traceFlags }: SpanContext): string {
  return `00-${traceId}-${spanId}-${traceFlags.toString(16).padStart(2, "0")}`;
}

/** Whatever is absent or malformed is left out. */
export function parseTraceparents(texts: readonly unknown[]): SpanContext[] {
  return texts.flatMap((text) => {
    const [, traceId = "", spanId = "", flags = ""] =
      /^00-([\da-f]{32})-([\da-f]{16})-([\da-f]{2})$/.exec(String(text)) ?? [];
    const parent = { traceId, spanId, traceFlags: Number.parseInt(flags, 16), isRemote: true };
    return isSpanContextValid(parent) ? parent : [];
  });
}
