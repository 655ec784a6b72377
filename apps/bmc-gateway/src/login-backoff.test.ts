import { expect, test } from "vitest";
import { loginBudget, waitAfterMs } from "./login-backoff.ts";

test.each([
  ["a BMC that has refused nothing", 0, "new", 0, { tries: 2, first: "basic" }],
  ["a refused login during the pause", 2, "old", 1, { tries: 0 }],
  ["a refused login after it", 2, "old", 0, { tries: 1, first: "basic" }],
  ["its next try, by the other way", 3, "old", 0, { tries: 1, first: "session" }],
  ["a login that has had its tries", 6, "old", 0, { tries: 0 }],
  ["a new login during the pause", 6, "new", 1, { tries: 2 }],
  ["a new login with one failure to spare", 8, "new", 1, { tries: 1 }],
  ["a new login with none to spare", 9, "new", 1, { tries: 0 }],
  ["the same after the pause", 9, "new", 0, { tries: 1 }],
])("%s", (_, refusals, loginId, waitMs, budget) => {
  expect(loginBudget({ refusals, refusedLogins: ["old"], waitMs }, loginId)).toMatchObject(budget);
});

test("wrong logins in quick succession never reach the tenth failure", () => {
  const backoff = { refusals: 0, refusedLogins: [], waitMs: 0 };
  for (let login = 0; login < 20; login++) {
    backoff.refusals += loginBudget(backoff, `login ${login}`).tries;
    backoff.refusedLogins.push(`login ${login}`);
    backoff.waitMs = waitAfterMs(backoff.refusals);
  }
  expect(backoff.refusals).toBe(9);
  expect(backoff.waitMs).toBeGreaterThan(600_000);
});
