import { afterEach, expect, test, vi } from "vitest";
import { createBatcher, isolatingFailures } from "./batcher.ts";

afterEach(() => vi.useRealTimers());

const outcomes = async (asked: Promise<unknown>[]) =>
  (await Promise.allSettled(asked)).map((ended) => (ended.status === "fulfilled" ? ended.value : ended.reason.message));

test("items that arrive together share batches of limited size, and each gets its own result", async () => {
  const run = vi.fn(async (items) => items.map((item) => (item === 2 ? new Error("not two") : item * 10)));
  const ask = createBatcher({ run, maxSize: 2 });
  expect(await outcomes([1, 2, 3].map(ask))).toEqual([10, "not two", 30]);
  expect(run.mock.calls).toEqual([[[1, 2]], [[3]]]);
});

test("a batch that fails, or answers short, fails its own items and no later ones", async () => {
  const run = vi.fn(async (items) => items);
  run.mockRejectedValueOnce(new Error("down")).mockResolvedValueOnce([]);
  const ask = createBatcher({ run, maxSize: 1 });
  expect(await outcomes([1, 2, 3].map(ask))).toEqual(["down", "0 results for 1 items", 3]);
});

test("while as many batches run as may, items gather for the next", async () => {
  vi.useFakeTimers();
  const gate = Promise.withResolvers();
  const run = vi.fn((items) => gate.promise.then(() => items));
  const ask = createBatcher({ run, maxSize: 10, concurrency: 2 });
  for (const item of [1, 2, 3, 4]) {
    void ask(item);
    await vi.runAllTimersAsync();
  }
  expect(run.mock.calls).toEqual([[[1]], [[2]]]);
  gate.resolve();
  await vi.runAllTimersAsync();
  expect(run.mock.calls).toEqual([[[1]], [[2]], [[3, 4]]]);
});

test("the first item waits for company for as long as it is told to", async () => {
  vi.useFakeTimers();
  const run = vi.fn(async (items) => items);
  const ask = createBatcher({ run, maxSize: 10, lingerMs: 50 });
  void ask(1);
  await vi.advanceTimersByTimeAsync(49);
  void ask(2);
  expect(run).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(1);
  expect(run.mock.calls).toEqual([[[1, 2]]]);
});

test("a bad item is found by halving, and fails alone", async () => {
  const bad = new Error("bad item");
  const run = vi.fn(async (items) => (items.includes(41) ? Promise.reject(bad) : items));
  const items = Array.from({ length: 64 }, (_, index) => index);
  expect(await isolatingFailures(run, () => true)(items)).toEqual(items.with(41, bad));
  expect(run).toHaveBeenCalledTimes(1 + 2 * 6);
});

test("a failure that is no item's fault is not tried again", async () => {
  const down = new Error("down");
  const run = vi.fn().mockRejectedValue(down);
  expect(await isolatingFailures(run, () => false)([1, 2])).toEqual([down, down]);
  expect(run).toHaveBeenCalledOnce();
});
