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
