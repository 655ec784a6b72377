// Thousands of devices can be due for a reading together. Connections opened all at once would time out on each other's
// handshakes, and healthy devices would be blamed for it.
import pLimit from "p-limit";

const AT_ONCE = 128;
const BUSY_SHARE = 0.75;

export interface ThrottleOptions {
  /** What is read, in the plural, for the error of a reading that is not made. */
  devices: string;
  /** If the process was not busy for this long and a reading still runs, it is waiting for its device. It then gives up its slot. */
  slotMs: number;
  atOnce?: number;
  meter?: () => () => boolean;
}

/** Rejects, without reading, unless the turn came within `waitMs`. */
export type Throttle = <Result>(waitMs: number, read: () => Promise<Result>) => Promise<Result>;

/** Returns the function that tells whether the process has been busy since it was last asked. */
function busyMeter(): () => boolean {
  let last = performance.eventLoopUtilization();
  return () => {
    const since = last;
    last = performance.eventLoopUtilization();
    return performance.eventLoopUtilization(last, since).utilization > BUSY_SHARE;
  };
}

export function createThrottle({ devices, slotMs, atOnce = AT_ONCE, meter = busyMeter }: ThrottleOptions): Throttle {
  const limit = pLimit(atOnce);
  return async (waitMs, read) => {
    const until = performance.now() + waitMs;
    const admitted = Promise.withResolvers<void>();
    const left = Promise.withResolvers<void>();
    void limit(() => {
      admitted.resolve();
      return left.promise;
    });
    await admitted.promise;
    const wasBusy = meter();
    const timer = setInterval(() => wasBusy() || left.resolve(), slotMs);
    try {
      if (performance.now() >= until) throw new Error(`too many ${devices} are waiting to be read`);
      return await read();
    } finally {
      clearInterval(timer);
      left.resolve();
    }
  };
}
