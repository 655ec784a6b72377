import { expect, test } from "vitest";
import { formatMicros, formatVersion, nextVersion, parseVersion, versionTime } from "./version.ts";

test("a version holds a counter and a time in microseconds", () => {
  const version = formatVersion(11, 1_798_192_800_000_456);
  expect(version).toBe("V11-T1798192800000456");
  expect(parseVersion(version)).toEqual({ counter: 11, micros: 1_798_192_800_000_456 });
  expect(versionTime(version)).toEqual(new Date("2026-12-25T10:00:00Z"));
  expect(formatMicros(1_798_192_800_000_456)).toBe("2026-12-25T10:00:00.000456Z");
});

test("the next version is later, even when the clock was set back", () => {
  expect([2_000, 1_000, 5].map((now) => nextVersion("V1-T1000", now))).toEqual(["V2-T2000", "V2-T1001", "V2-T1001"]);
});

test.each(["", "V1", "v1-t2", "V1-T2 ", "V-1-T2"])("%j is no version", (text) => {
  expect(() => parseVersion(text)).toThrow("is not a version");
});
