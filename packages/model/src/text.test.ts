import { expect, test } from "vitest";
import { errorMessage, foreignText } from "./text.ts";

test("a secret is also taken out where it is quoted in an address or in JSON", () => {
  expect(foreignText('a%22b%2Fc and "a\\"b/c"', ['a"b/c'])).toBe('[redacted] and "[redacted]"');
});

test("foreign text loses secrets, control characters and broken pairs", () => {
  expect(foreignText("login hunter2\r\n\0failed \uD83D", ["", "hunter2"])).toBe("login [redacted] failed \uFFFD");
});

test("foreign text is cut after the secrets have gone, so that no half of one is left", () => {
  expect(foreignText(`${"x".repeat(1996)}hunter2`, ["hunter2"])).toBe(`${"x".repeat(1996)}[red…`);
});

test("the message of an error is that of its innermost cause", () => {
  const refused = new AggregateError([new Error("connection refused")]);
  expect(errorMessage(new Error("failed query, with parameters", { cause: refused }))).toBe("connection refused");
  expect(errorMessage("thrown text")).toBe("thrown text");
});
