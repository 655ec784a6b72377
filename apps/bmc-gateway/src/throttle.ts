// Thousands of switches can reach Validating together. Connections opened all at once would time out on each other's
// handshakes, and healthy BMCs would be blamed for it.
import pLimit from "p-limit";

const AT_ONCE = 128;
/** A look that takes longer is waiting for its BMC, and gives up its place. */
const PLACE_MS = 1_000;

export type Throttle = <Result>(deadline: AbortSignal, look: () => Promise<Result>) => Promise<Result>;

export function createThrottle(atOnce = AT_ONCE): Throttle {
  const limit = pLimit(atOnce);
  return async (deadline, look) => {
    const admitted = Promise.withResolvers<void>();
    const left = Promise.withResolvers<void>();
    void limit(() => {
      admitted.resolve();
      return left.promise;
    });
    await admitted.promise;
    const timer = setTimeout(left.resolve, PLACE_MS);
    try {
      if (deadline.aborted) throw new Error("too many BMCs are waiting to be read");
      return await look();
    } finally {
      clearTimeout(timer);
      left.resolve();
    }
  };
}
