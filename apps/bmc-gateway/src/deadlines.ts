import { setMaxListeners } from "node:events";

export interface Deadline extends Disposable {
  /** Aborts when time is up, or when the service is stopping. */
  signal: AbortSignal;
  totalMs: number;
  remainingMs(): number;
}

export class Stopping extends Error {
  constructor() {
    super("the gateway is stopping");
  }
}

export interface Deadlines {
  start(): Deadline;
  /** Ends every deadline that is running. */
  stop(): void;
}

/**
 * Running deadlines are kept in a set. Deriving each from one process-wide signal would cost more, and free memory
 * late.
 */
export function createDeadlines(timeoutMs: number): Deadlines {
  const running = new Set<AbortController>();
  return {
    start() {
      const controller = new AbortController();
      setMaxListeners(0, controller.signal);
      const endsAt = performance.now() + timeoutMs;
      const timer = setTimeout(() => controller.abort(new Error(`timed out after ${timeoutMs / 1000} s`)), timeoutMs);
      running.add(controller);
      return {
        signal: controller.signal,
        totalMs: timeoutMs,
        remainingMs: () => Math.max(0, Math.ceil(endsAt - performance.now())),
        [Symbol.dispose]() {
          clearTimeout(timer);
          running.delete(controller);
        },
      };
    },
    stop() {
      for (const controller of running) controller.abort(new Stopping());
    },
  };
}
