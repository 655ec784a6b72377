import { setTimeout as sleep } from "node:timers/promises";
import { errorMessage } from "@signalbox/model";
import type { Logger } from "pino";

const RETRY_MS = 1_000;

export interface Repetition {
  log: Logger;
  signal: AbortSignal;
  everyMs: number;
  /** Adds to the words of a failure. */
  explain?(failure: string): string;
}

/** Runs `step` until the signal aborts, and logs each kind of failure once until it works. */
export async function repeat(
  { log, signal, everyMs, explain = String }: Repetition,
  activity: string,
  step: () => Promise<void>,
): Promise<void> {
  for (let problem: string | undefined; !signal.aborted; ) {
    const before = problem;
    problem = await step().then(
      () => undefined,
      (error: unknown) => explain(errorMessage(error)),
    );
    if (problem && problem !== before && !signal.aborted) log.warn(`cannot ${activity}: ${problem}`);
    await sleep(problem ? RETRY_MS : everyMs, undefined, { signal }).catch(() => {});
  }
}
