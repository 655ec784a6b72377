import { expect, test } from "vitest";
import { duration, formatAddress, parseAddress } from "./values.ts";

test.each([
  ["30s", 30_000],
  ["3m", 180_000],
  ["3M", 180_000],
  ["2 min", 120_000],
  ["1 Hour", 3_600_000],
  ["10sec", 10_000],
  ["1.5h", 5_400_000],
  ["1.1h", 3_960_000],
  ["250ms", 250],
  ["5000us", 5],
  ["7000000ns", 7],
  ["1ns", 1],
  ["0s", 0],
  ["2d", 172_800_000],
  ["1w", 604_800_000],
  ["45", 45_000],
  [45, 45_000],
  ["3m+31", 211_000],
  [" 3m + 31s ", 211_000],
  ["1m*10", 600_000],
  ["10 * 1m", 600_000],
  ["1m*2+5*3", 135_000],
  ["1m30s", 90_000],
  ["1h 30m", 5_400_000],
])("the duration %j is %i ms", (text, ms) => {
  expect(duration.parse(text)).toBe(ms);
});

test.each(["1mon", "1y"])("%s counts as 24 days, which is as far as a timer reaches", (text) => {
  expect(duration.parse(text)).toBe(24 * 86_400_000);
});

test.each(["", "soon", "-5s", -5, "5x", "1,5s", "1h30", "2 000", "1:30", "3m+", "1m*", "1m*1m", "1m*0x10", "1m*-1*-1"])(
  "%j is no duration",
  (text) => {
    expect(duration.safeParse(text).error?.issues[0]?.message).toContain("is not a duration");
  },
);

test.each([
  ["127.0.0.1:1079", "127.0.0.1", 1079],
  ["[::]:1079", "::", 1079],
  ["localhost:0", "localhost", 0],
])("the address %s reads and writes", (text, host, port) => {
  expect(parseAddress(text)).toEqual({ host, port });
  expect(formatAddress({ host, port })).toBe(text);
});

test.each(["127.0.0.1", "1079", ":1079", "::1:1079", "localhost:65536", "http://localhost:80"])(
  "%j is no address",
  (text) => expect(parseAddress(text)).toBeUndefined(),
);
