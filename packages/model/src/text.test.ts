import { expect, test } from "vitest";
import { errorMessage } from "./text.ts";

test("the message of an error is that of its innermost cause", () => {
  const refused = new AggregateError([new Error("connection refused")]);
  expect(errorMessage(new Error("failed query, with parameters", { cause: refused }))).toBe("connection refused");
  expect(errorMessage("thrown text")).toBe("thrown text");
});
