import * as fc from "fast-check";
import { expect, test } from "vitest";
import { Clock } from "./clock.ts";

const MINUTE = 60_000;

test("events run when due, earliest first, and ties in the order they were scheduled", async () => {
  const property = fc.property(fc.array(fc.nat(20), { size: "medium" }), fc.nat(20), (delays, elapsed) => {
    const clock = new Clock();
    const ran = [];
    for (const [index, delay] of delays.entries()) clock.after(delay * MINUTE, () => ran.push([index, delay]));
    clock.advance(elapsed * MINUTE);
    expect(ran).toEqual([...delays.entries()].filter(([, delay]) => delay <= elapsed).sort((a, b) => a[1] - b[1]));
  });
  await fc.assert(property, { seed: 1 });
});

test("an event scheduled by an event counts from its due time", () => {
  const clock = new Clock();
  const start = clock.now;
  let ranAt = 0;
  clock.after(MINUTE, () =>
    clock.after(MINUTE, () => {
      ranAt = clock.now;
    }),
  );
  clock.advance(10 * MINUTE);
  expect(ranAt).toBe(start + 2 * MINUTE);
});
