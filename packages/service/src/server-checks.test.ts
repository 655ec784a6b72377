import { expect, onTestFinished, test, vi } from "vitest";
import { timely } from "./server-checks.ts";

test("a check that hangs is answered for, and is not begun again until it has ended", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const hanging = Promise.withResolvers();
  const attempt = vi.fn().mockReturnValueOnce(hanging.promise).mockResolvedValue(undefined);
  const check = timely("databaseSilent", attempt);

  const first = check();
  await vi.advanceTimersByTimeAsync(4_000);
  expect([await first, await check(), attempt.mock.calls.length]).toEqual(["databaseSilent", "databaseSilent", 1]);

  hanging.resolve("databaseUnreachable");
  await vi.advanceTimersByTimeAsync(0);
  expect(await check()).toBeUndefined();
});
