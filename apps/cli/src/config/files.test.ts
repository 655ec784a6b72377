import { expect, test } from "vitest";
import { CST, LineCounter } from "yaml";
import { describeProblem, parseResources } from "./files.ts";
import { limitedTokens } from "./yaml-tokens.ts";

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
  ["[".repeat(200), "a.yaml: line 1: "],
])("a bad file is refused with its line (%#)", (text, message) => {
  expect(() => values(text)).toThrow(message);
});

const lines = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join("\n");

test("a merge fills in what a map does not set itself, and the first of several wins", () => {
  expect(values("- &a {x: 1, y: 1}\n- &b {y: 2, z: 2}\n- {x: 0, <<: [*a, *b], '<<': 3}")[2]).toEqual({
    x: 0,
    y: 1,
    z: 2,
    "<<": 3,
  });
});

test("blank lines and comments are not parsed, and still count as lines", () => {
  const gap = "\n  # note\n \n".repeat(1000);
  const text = `${gap}- kind: a${gap}  banner: |+\n    # x\n\n\n  list: [1,${gap}    2]${gap}- kind: b${gap}`;
  const tokens = [...limitedTokens(text, new LineCounter(), expect.unreachable)];
  expect(tokens.map(CST.stringify).join("").length).toBeLessThan(100);
  expect(values(text)).toEqual([{ kind: "a", banner: "# x\n\n\n", list: [1, 2] }, { kind: "b" }]);
  expect(parseResources("a.yaml", text).map(({ origin }) => origin)).toEqual([
    "a.yaml: line 3001",
    "a.yaml: line 12005",
  ]);
});

test("thousands of items may share one anchor", () => {
  expect(values(`- spec: &s {a: 1}\n${lines(2000, () => "- spec: *s")}`).at(-1)).toEqual({ spec: { a: 1 } });
});

test.each([
  // The last line is a mistake that a parser would find first, had it read so far.
  ["many keys", `${lines(40_000, (n) => `k${n}: 1`)}\n\t]`, "line 1: the document has more than 1000 keys and values"],
  ["many keys in an item", `- a: 1\n-\n${lines(600, (n) => `  k${n}: 1`)}`, "line 3: the document has more than 1000"],
  ["deep brackets", "[".repeat(100_000), "line 1: the document is nested more than 32 levels deep"],
  ["deep lists", "- ".repeat(100_000), "line 1: the document is nested more than 32 levels deep"],
  ["deep maps", lines(33, (n) => `${" ".repeat(n)}a:`), "line 1: the document is nested more than 32 levels deep"],
  ["depth by aliases", `- &a0 []\n${lines(40, (n) => `- &a${n + 1} [*a${n}]`)}`, "line 33: the document is nested"],
  [
    "size by aliases",
    `a0: &a0 x\n${lines(25, (n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`)}`,
    "more than 1000 keys",
  ],
  ["long text by aliases", `a: &a ${"x".repeat(40_000)}\nb: *a`, "line 1: the document is larger than 64 KiB"],
  ["a cycle", "spec: &a\n  again: *a", "line 2: the alias *a is inside what it stands for"],
  ["a cycle of merges", "spec: &a\n  <<: *a", "line 2: the alias *a is inside what it stands for"],
  ["an alias to nothing", "spec: *a", "line 1: the alias *a has no anchor before it"],
  ["a merge of text", "<<: a", "line 1: << takes a map, or a list of maps"],
])("a file with %s is refused in plain words", (_, text, message) => {
  expect(() => values(text)).toThrow(message);
});

test("a problem is placed at its value, or at the nearest that is there", () => {
  const sources = parseResources("a.yaml", "kind: a\n---\nkind: b\nspec:\n  ntp_servers:\n    - x\n    - y\n");
  const place = (...path) => describeProblem(sources, { document: 1, path, message: "bad" });
  expect(place("spec", "ntp_servers", "1")).toBe("a.yaml: line 7: spec.ntp_servers[1]: bad");
  expect(place("spec", "hostname")).toBe("a.yaml: line 4: spec.hostname: bad");
  expect(place()).toBe("a.yaml: line 3: the document: bad");
});
