import { expect, test } from "vitest";
import { parseLabelSelector } from "./selection.ts";

const is = (key: string, value?: string) => ({ key, value, negated: false });
const not = (key: string, value?: string) => ({ key, value, negated: true });

test.each([
  [" ", []],
  ["row=a", [is("row", "a")]],
  ["row==a", [is("row", "a")]],
  ["row!=a", [not("row", "a")]],
  ["row=", [is("row", "")]],
  ["spare,!retired", [is("spare"), not("retired")]],
  [" row = a , ! spare ", [is("row", "a"), not("spare")]],
  ["example.com/hall name=East (2)!", [is("example.com/hall name", "East (2)!")]],
  ["query=a=b", [is("query", "a=b")]],
])("the selector %j is read", (selector, terms) => {
  expect(parseLabelSelector(selector)).toEqual(terms);
});

test.each(["=a", "!", "!row=a", "!!row", "row!a", "row=a,", "a,,b", "row in (a,b)", "row notin (a)"])(
  "the selector %j is refused",
  (selector) => {
    expect(() => parseLabelSelector(selector)).toThrow(/^filter.label_selector: ".*" is not key=value/);
  },
);

test("a selector has at most 64 terms and 64 KiB", () => {
  const terms = (count: number) => Array(count).fill("a").join();
  expect(parseLabelSelector(terms(64))).toHaveLength(64);
  expect(() => parseLabelSelector(terms(65))).toThrow("at most 64");
  expect(() => parseLabelSelector("a".repeat(65_537))).toThrow("longer than 65536 bytes");
});
