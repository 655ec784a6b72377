import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { SWITCH_EDGES } from "../../packages/model/src/index.ts";
import { pages, withDiagrams } from "../../scripts/diagrams.ts";

const texts = pages().map((path) => [path, readFileSync(path, "utf8")]);
const marked = (name: string, body = "") => `<!-- diagram: ${name} -->\n${body}<!-- end of diagram -->\n`;

test("every diagram is up to date; if not, run `node scripts/diagrams.ts`", () => {
  expect(texts.filter(([, text]) => withDiagrams(text) !== text).map(([path]) => path)).toEqual([]);
});

test.each(Object.keys(SWITCH_EDGES))("the switch's edges for %s are drawn", (group) => {
  expect(texts.some(([, text]) => text.includes(`<!-- diagram: switch ${group} -->`))).toBe(true);
});

test("only what lies between the markers is replaced", () => {
  const page = `${marked("switch bring-up", "stale\n")}between\n${marked("switch maintenance")}after\n`;
  expect(withDiagrams(page)).toMatch(
    /^<!--.*-->\n```mermaid\nstateDiagram-v2\n[^`]+Created --> [^`]+```\n.*\nbetween\n/,
  );
  expect(withDiagrams(page)).not.toContain("stale");
  expect(withDiagrams(page)).toMatch(/```\n<!-- end of diagram -->\nafter\n$/);
});

test("a marker that names no edges, or has no end, is refused", () => {
  expect(() => withDiagrams(marked("switch nothing"))).toThrow("no switch edges named nothing");
  expect(() => withDiagrams(`<!-- diagram: switch bring-up -->\n${marked("switch maintenance")}`)).toThrow(
    "incomplete",
  );
});
