import { expect, test } from "vitest";
import { describeProblem, parseResources } from "./files.ts";

const values = (text) => parseResources("a.yaml", text).map(({ json }) => JSON.parse(json));

test("empty documents are passed over, and a list is one document for each item", () => {
  expect(values("# note\r\n---\r\nkind: a\r\n---\r\n---\r\n- kind: b\r\n- kind: c\r\n---\r\n")).toEqual([
    { kind: "a" },
    { kind: "b" },
    { kind: "c" },
  ]);
});

test("JSON is read, even indented with tabs", () => {
  expect(values('[\n\t{\n\t\t"kind": "a"\n\t}\n]')).toEqual([{ kind: "a" }]);
});

test("a MAC stays text, and anchors are shared within a list", () => {
  expect(values("- {switch: 02:00:00:01:00:01, spec: &s {a: no}}\n- {spec: *s}")).toEqual([
    { switch: "02:00:00:01:00:01", spec: { a: "no" } },
    { spec: { a: "no" } },
  ]);
});

test.each([
  ["# nothing\n", "a.yaml: holds no resource"],
  ["kind: a\nkind: b\n", "a.yaml: line 2: Map keys must be unique"],
  ["spec:\n\tname: a\n", "a.yaml: line 2: Tabs"],
  ["spec:\n  hostname: {name}.example\n", "a.yaml: line 2: a value that starts with { needs quotes"],
  ["kind: !secret a\n", "a.yaml: line 1: Unresolved tag"],
  ["spec: &a\n  again: *a\n", "a.yaml: line 1: "],
  ["[".repeat(200), "a.yaml: line 1: "],
])("a bad file is refused with its line (%#)", (text, message) => {
  expect(() => values(text)).toThrow(message);
});

test("a problem is placed at its value, or at the nearest that is there", () => {
  const sources = parseResources("a.yaml", "kind: a\n---\nkind: b\nspec:\n  ntp_servers:\n    - x\n    - y\n");
  const place = (...path) => describeProblem(sources, { document: 1, path, message: "bad" });
  expect(place("spec", "ntp_servers", "1")).toBe("a.yaml: line 7: spec.ntp_servers[1]: bad");
  expect(place("spec", "hostname")).toBe("a.yaml: line 4: spec.hostname: bad");
  expect(place()).toBe("a.yaml: line 3: the document: bad");
});
