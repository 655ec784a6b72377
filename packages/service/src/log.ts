import { errorMessage } from "@signalbox/model";
import { currentTraces } from "@signalbox/telemetry";
import { type DestinationStream, type Logger, pino } from "pino";

/**
 * Only the message and the stack are logged, because an error's other properties can hold a request with a password.
 */
function describeError(error: unknown): { message: string; stack?: string } {
  const frames = error instanceof Error ? error.stack?.split("\n").filter((line) => /^\s+at /.test(line)) : undefined;
  return { message: errorMessage(error), stack: frames?.join("\n") };
}

/** A line that is written for a whole batch belongs to no one trace. */
function traceFields(): object {
  const [only, another] = currentTraces();
  if (!only || another) return {};
  const { traceId, spanId } = only.spanContext();
  return { trace_id: traceId, span_id: spanId };
}

/** Writes to standard output, unless it is given a destination. */
export function createLogger(service: string, level: string, destination?: DestinationStream): Logger {
  return pino(
    {
      level,
      base: { service, pid: process.pid },
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      mixin: traceFields,
      serializers: { err: describeError },
    },
    destination,
  );
}
