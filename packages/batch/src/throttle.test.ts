import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { createThrottle } from "./throttle.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const inTime = 30_000;
const oneAtATime = (wasBusy) => createThrottle({ devices: "BMCs", slotMs: 1_000, atOnce: 1, meter: () => wasBusy });

test("a reading waits for a slot, which one that ends gives up at once and one that hangs after a second", async () => {
  const throttle = oneAtATime(() => false);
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

test("a reading that is slow because the process is busy keeps its slot, so that more are not piled on", async () => {
  let isBusy = true;
  const throttle = oneAtATime(() => isBusy);
  const next = vi.fn();
  throttle(inTime, () => new Promise(() => {}));
  throttle(inTime, next);
  await vi.advanceTimersByTimeAsync(20_000);
  expect(next).not.toHaveBeenCalled();
  isBusy = false;
  await vi.advanceTimersByTimeAsync(1_000);
  expect(next).toHaveBeenCalled();
});

test("a reading whose turn comes too late is not made, and its device is not blamed", async () => {
  const throttle = oneAtATime(() => false);
  const [late, justInTime] = [vi.fn(), vi.fn()];
  throttle(inTime, () => new Promise(() => {}));
  const refused = expect(throttle(1_000, late)).rejects.toThrow("too many BMCs are waiting to be read");
  throttle(1_001, justInTime);
  await vi.advanceTimersByTimeAsync(1_000);
  await refused;
  expect(late).not.toHaveBeenCalled();
  expect(justInTime).toHaveBeenCalled();
});
