// Thousands of switches can reach Validating together. Connections opened all at once would time out on each other's
// handshakes, and healthy BMCs would be blamed for it.
import pLimit from "p-limit";
import type { Deadline } from "./deadlines.ts";

const AT_ONCE = 128;
/** If the gateway was not busy for this long and a probe still runs, it is waiting for its BMC. It then gives up its slot. */
const SLOT_MS = 1_000;
const BUSY_SHARE = 0.75;

export type Throttle = <Result>(
  deadline: Pick<Deadline, "totalMs" | "remainingMs">,
  probe: () => Promise<Result>,
) => Promise<Result>;

/** Returns the function that tells whether the process has been busy since it was last asked. */
function busyMeter(): () => boolean {
  let last = performance.eventLoopUtilization();
  return () => {
    const since = last;
    last = performance.eventLoopUtilization();
    return performance.eventLoopUtilization(last, since).utilization > BUSY_SHARE;
  };
}

export function createThrottle(atOnce = AT_ONCE, meter = busyMeter): Throttle {
  const limit = pLimit(atOnce);
  return async (deadline, probe) => {
    const admitted = Promise.withResolvers<void>();
    const left = Promise.withResolvers<void>();
    void limit(() => {
      admitted.resolve();
      return left.promise;
    });
    await admitted.promise;
    const wasBusy = meter();
    const timer = setInterval(() => wasBusy() || left.resolve(), SLOT_MS);
    try {
      if (deadline.remainingMs() < deadline.totalMs / 2) throw new Error("too many BMCs are waiting to be read");
      return await probe();
    } finally {
      clearInterval(timer);
      left.resolve();
    }
  };
}
