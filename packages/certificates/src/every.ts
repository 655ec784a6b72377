import { setTimeout as sleep } from "node:timers/promises";

/** Runs `step`, which must not reject, after each pause until `signal` aborts. It keeps no process alive. */
export async function every(pauseMs: number, signal: AbortSignal, step: () => Promise<unknown>): Promise<void> {
  while (await sleep(pauseMs, true, { signal, ref: false }).catch(() => false)) await step();
}
