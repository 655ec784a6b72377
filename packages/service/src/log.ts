import { errorMessage } from "@signalbox/model";
import { type Logger, pino } from "pino";

/** Only the message and the frames: an error's other properties can hold a request, and so a password. */
function describeError(error: unknown): { message: string; stack?: string } {
  const frames = error instanceof Error ? error.stack?.split("\n").filter((line) => /^\s+at /.test(line)) : undefined;
  return { message: errorMessage(error), stack: frames?.join("\n") };
}

export function createLogger(service: string, level: string): Logger {
  return pino({
    level,
    base: { service, pid: process.pid },
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (label) => ({ level: label }) },
    serializers: { err: describeError },
  });
}
