import { expect, test } from "vitest";
import { backoffMs } from "./backoff.ts";

test("X14 the delay doubles up to its limit, and its upper half is random", () => {
  const delays = (random: number) => [1, 2, 3, 4, 5_000].map((n) => backoffMs(n, { firstMs: 100, maxMs: 500 }, random));
  expect(delays(1)).toEqual([100, 200, 400, 500, 500]);
  expect(delays(0)).toEqual([50, 100, 200, 250, 250]);
});
