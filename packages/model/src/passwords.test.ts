import { expect, test } from "vitest";
import { whyWeakForNvos } from "./passwords.ts";

test.each([
  ["Long-enough-for-1", undefined],
  ["Too-short-1", "must have 16 characters or more"],
  ["all-small-letters-1", "must have a capital letter"],
  ["ALL-CAPITAL-LETTERS", "must have a small letter, and have a digit"],
  ["Only a space is 1 mark", "must have a punctuation mark"],
  ["The-Admin-password-1", "must not contain the user's name"],
  ["Two-lines-of-text-1\rreboot", "must have only printable ASCII characters"],
])("X42 the NVOS password %j", (password, weakness) => {
  expect(whyWeakForNvos(password)).toBe(weakness);
});
