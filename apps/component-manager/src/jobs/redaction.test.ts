import { expect, test } from "vitest";
import { printOf, redactReason } from "./redaction.ts";

const LONG = `eyJ${"0123456789".repeat(9)}`;

test.each([
  ["a token, each time", "t0ken", "t0ken was refused: Bearer t0ken", "[redacted] was refused: Bearer [redacted]"],
  ["a long token", LONG, `401 for ${LONG}, twice`, "401 for [redacted], twice"],
  ["a token that was cut short", LONG, `401 for ${LONG.slice(0, 40)}…`, "401 for [redacted]"],
  ["a password", "t0ken", "admin/hunter2 was refused", "admin/[redacted] was refused"],
  ["an address's login", "t0ken", "GET https://me:pw@files/a.bin: 401", "GET https://[redacted]@files/a.bin: 401"],
  ["an address's query", "t0ken", "(https://files/a.bin?sig=abc) is gone", "(https://files/a.bin?[redacted]) is gone"],
  ["nothing else", "t0ken", "is http://files/a.bin there? t0ke", "is http://files/a.bin there? t0ke"],
])("a job's reason loses %s", (_, token, reason, wanted) => {
  expect(redactReason(reason, ["hunter2"], printOf(token))).toBe(wanted);
});
