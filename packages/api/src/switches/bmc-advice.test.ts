import { expect, test } from "vitest";
import { bmcAdvice } from "./bmc-advice.ts";

test.for([
  ["bmcBusy", false, "sessions"],
  ["bmcBusy", true, "sessions"],
  ["bmcForbidden", true, "role"],
  ["bmcBadAnswer", false, "starting"],
  ["unsupported", true, "site file"],
  ["leaving", false, "suppression"],
  ["retrying", true, "bmc-gateway"],
])("%s is blamed on neither a cable nor the inventory (needs a person: %s)", ([problemCode, needsOperator, words]) => {
  const { advice, nextAction } = bmcAdvice("sw1", { problemCode, needsOperator });
  expect(advice).toContain(words);
  expect(advice).not.toMatch(/cable|import/);
  expect(nextAction).toBeUndefined();
});
