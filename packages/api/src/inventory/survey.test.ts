import { expect, test } from "vitest";
import { rackByRack } from "./survey.ts";

test("X41 a survey looks at one tray of every rack before a second of any", () => {
  const entries = ["a", "a", "a", "b", null, "b"].map((rackId) => ({ rackId }));
  expect(rackByRack(entries).map(({ rackId }) => rackId)).toEqual(["a", "b", null, "a", "b", "a"]);
});
