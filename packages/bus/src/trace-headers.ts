import { headers, type MsgHdrs } from "@nats-io/transport-node";
import { continuing, currentTraces, formatTraceparent, TRACEPARENT } from "@signalbox/telemetry";

/** A message that serves a batch names each of its traces. */
export function traceHeaders(): MsgHdrs | undefined {
  const traces = currentTraces();
  if (traces.length === 0) return undefined;
  const sent = headers();
  for (const span of traces) sent.append(TRACEPARENT, formatTraceparent(span.spanContext()));
  return sent;
}

export function inTracesOf<Result>(message: { headers?: MsgHdrs }, work: () => Result): Result {
  return continuing(message.headers?.values(TRACEPARENT), work);
}
