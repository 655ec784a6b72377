import { expect, test } from "vitest";
import { followInventory, withMetadataEdit } from "./metadata.ts";

const of = (name, labels = {}) => ({ name, description: "", labels });

test.each([
  [
    "an unchanged inventory keeps every edit",
    of("own", { a: "2" }),
    of("old", { b: "1" }),
    of("old", { b: "1" }),
    of("own", { a: "2" }),
  ],
  ["a changed name arrives", of("own"), of("old"), of("new"), of("new")],
  [
    "a label that the inventory drops goes, even if edited",
    of("x", { a: "2", b: "1" }),
    of("x", { a: "1" }),
    of("x"),
    of("x", { b: "1" }),
  ],
  [
    "a removed label comes back with a new value",
    of("x"),
    of("x", { a: "1" }),
    of("x", { a: "2" }),
    of("x", { a: "2" }),
  ],
])("H31 %s", (_, own, before, after, wanted) => {
  expect(followInventory(own, before, after)).toEqual(wanted);
});

test("a label may be called like a property of every object", () => {
  const labels = JSON.parse('{"__proto__":"a","constructor":"b"}');
  const followed = followInventory(of("x"), of("x"), of("x", labels));
  const edited = withMetadataEdit(followed, { setLabels: {}, removeLabels: ["constructor"] });
  expect(Object.entries(edited.labels)).toEqual([["__proto__", "a"]]);
});
