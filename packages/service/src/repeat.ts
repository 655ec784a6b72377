import { setTimeout as sleep } from "node:timers/promises";
import type { ServiceContext } from "./service.ts";

/**
 * Runs `work` now and after each pause, until the service stops. A failure is logged, and does not end the repetition.
 */
export function repeat(
  { log, onStop }: ServiceContext,
  task: string,
  pauseMs: number,
  work: (stopping: AbortSignal) => Promise<void>,
): void {
  const stop = new AbortController();
  const { signal } = stop;
  async function loop(): Promise<void> {
    while (!signal.aborted) {
      await work(signal).catch((error: unknown) => log.error({ err: error }, `cannot ${task}`));
      await sleep(pauseMs, undefined, { signal }).catch(() => {});
    }
  }
  const looping = loop();
  onStop(() => {
    stop.abort();
    return looping;
  });
}
