import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { createThrottle } from "./throttle.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const inTime = new AbortController().signal;

test("a look waits for a place, which one that ends gives up at once and one that hangs after a second", async () => {
  const throttle = createThrottle(1);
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

test("a look whose time ran out in the queue is not made, and its BMC is not blamed", async () => {
  const look = vi.fn();
  await expect(createThrottle()(AbortSignal.abort(), look)).rejects.toThrow("too many BMCs");
  expect(look).not.toHaveBeenCalled();
});
