import { setTimeout as sleep } from "node:timers/promises";
import { backoffMs } from "@signalbox/model";

const POLL = { firstMs: 100, maxMs: 5_000 };

/** Asks until there is an answer, or `signal` aborts. */
export async function untilReady<Result>(ask: () => Promise<Result | undefined>, signal: AbortSignal): Promise<Result> {
  for (let polls = 1; ; polls++) {
    const result = await ask();
    if (result !== undefined) return result;
    await sleep(backoffMs(polls, POLL), undefined, { signal });
  }
}
