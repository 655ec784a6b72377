import { setTimeout as sleep } from "node:timers/promises";

const PAUSE_MS = 250;

/** Tries until it works, or until `giveUpAt` on the clock of `performance.now`. */
export async function keepTrying<Result>(giveUpAt: number, work: () => Promise<Result>): Promise<Result> {
  for (;;) {
    try {
      return await work();
    } catch (error) {
      if (performance.now() > giveUpAt) throw error;
      await sleep(PAUSE_MS);
    }
  }
}

/** Work that may go on after its caller has had an answer, and that a stop waits for. */
export interface Background {
  /** Undefined when the work has not ended in time. It then goes on, and `isLate` tells it so. */
  within<Result>(ms: number, work: (isLate: () => boolean) => Promise<Result>): Promise<Result | undefined>;
  drain(): Promise<void>;
}

export function createBackground(): Background {
  const running = new Set<Promise<unknown>>();
  return {
    async within(ms, work) {
      let late = false;
      const timeout = Promise.withResolvers<undefined>();
      const timer = setTimeout(() => {
        late = true;
        timeout.resolve(undefined);
      }, ms);
      const result = work(() => late).finally(() => running.delete(result));
      running.add(result);
      return Promise.race([result, timeout.promise]).finally(() => clearTimeout(timer));
    },
    async drain() {
      await Promise.allSettled(running);
    },
  };
}
