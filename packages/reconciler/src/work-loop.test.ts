import { stalledLoops } from "@signalbox/telemetry";
import { pino } from "pino";
import { expect, onTestFinished, test, vi } from "vitest";
import { startWorkLoop } from "./work-loop.ts";

test("a loop that cannot read its timers, or whose work hangs, is named as stalled until it goes on", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const claim = vi.fn(async () => ({ ids: [], nextInMs: null }));
  const work = Promise.withResolvers<null>();
  const loop = startWorkLoop({
    name: "example",
    log: pino({ level: "silent" }),
    timers: { claim, renew: async () => {} },
    leaseMs: 5_000,
    capacity: 1,
    sweepMs: 2_000,
    work: () => work.promise,
  });
  const isStalledAfter = (ms) => vi.advanceTimersByTimeAsync(ms).then(() => stalledLoops().includes("example"));
  expect(await isStalledAfter(70_000)).toBe(false);

  claim.mockRejectedValue(new Error("down"));
  expect(await isStalledAfter(70_000)).toBe(true);
  claim.mockReset();
  expect(await isStalledAfter(2_000)).toBe(false);

  void loop.wake("a");
  expect(await isStalledAfter(70_000)).toBe(true);
  work.resolve(null);
  expect(await isStalledAfter(0)).toBe(false);

  await loop.stop();
  expect(await isStalledAfter(70_000)).toBe(false);
});
