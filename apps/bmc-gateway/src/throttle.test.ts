import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { createThrottle } from "./throttle.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const inTime = { totalMs: 60_000, remainingMs: () => 30_000 };

test("a probe waits for a slot, which one that ends gives up at once and one that hangs after a second", async () => {
  const throttle = createThrottle(1, () => () => false);
  const begun = [];
  const first = Promise.withResolvers();
  for (const [name, work] of [["first", first.promise], ["hangs", new Promise(() => {})], ["last"]])
    throttle(inTime, async () => begun.push(name) && work);
  await vi.advanceTimersByTimeAsync(0);
  expect(begun).toEqual(["first"]);
  first.resolve();
  await vi.advanceTimersByTimeAsync(999);
  expect(begun).toEqual(["first", "hangs"]);
  await vi.advanceTimersByTimeAsync(1);
  expect(begun).toEqual(["first", "hangs", "last"]);
});

test("a probe that is slow because the gateway is busy keeps its slot, so that more are not piled on", async () => {
  let isBusy = true;
  const throttle = createThrottle(1, () => () => isBusy);
  const next = vi.fn();
  throttle(inTime, () => new Promise(() => {}));
  throttle(inTime, next);
  await vi.advanceTimersByTimeAsync(20_000);
  expect(next).not.toHaveBeenCalled();
  isBusy = false;
  await vi.advanceTimersByTimeAsync(1_000);
  expect(next).toHaveBeenCalled();
});

test("a probe that spent most of its time in the queue is not made, and its BMC is not blamed", async () => {
  const probe = vi.fn();
  await expect(createThrottle()({ ...inTime, remainingMs: () => 29_999 }, probe)).rejects.toThrow("too many BMCs");
  expect(probe).not.toHaveBeenCalled();
});
