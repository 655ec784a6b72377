import { expect, test } from "vitest";
import { retryAfterMs } from "./replies.ts";

const NOON = "Tue, 01 Dec 2026 12:00:00 GMT";
const LATER = "Tue, 01 Dec 2026 12:00:07 GMT";

test.each([
  [{ "retry-after": "30" }, 30_000],
  [{ "retry-after": LATER }, 7_000],
  [{ "retry-after": "Thu, 01 Jan 2015 00:00:03 GMT", date: "Thu, 01 Jan 2015 00:00:00 GMT" }, 3_000],
  [{ "retry-after": NOON, date: LATER }, 0],
  [{ "retry-after": "soon" }, undefined],
  [{}, undefined],
])("Retry-After in %j is %s ms", (headers, ms) => {
  expect(retryAfterMs({ status: 503, headers, text: "" }, Date.parse(NOON))).toBe(ms);
});
