import { readFileSync } from "node:fs";
import { parse } from "smol-toml";
import { expect, test } from "vitest";
import { z } from "zod";
import { settingsFrom } from "./load.ts";
import { settingsSchema } from "./schema.ts";

const page = readFileSync(new URL("../../../../docs/settings.md", import.meta.url), "utf8");

/** Every key as a dotted path, with `<id>` for a name that the site chooses. */
function keysOf(shape, path = []) {
  if (shape.properties)
    return Object.entries(shape.properties).flatMap(([key, inner]) => keysOf(inner, [...path, key]));
  if (shape.additionalProperties?.properties) return keysOf(shape.additionalProperties, [...path, "<id>"]);
  return [path.join(".")];
}

/** The keys in the first column of the page's tables, under the sections that the heading above them names. */
function documentedKeys() {
  const [, reference] = page.split("\n## Top level");
  return reference.split("\n## ").flatMap((section) => {
    const [heading] = section.split("\n");
    const prefixes = heading.match(/(?<=`\[)[^\]]+/g)?.map((name) => `${name}.`) ?? [""];
    const keys = section.match(/^\| `[^|]+/gm)?.flatMap((cell) => cell.match(/[\w.]+/g)) ?? [];
    return prefixes.flatMap((prefix) => keys.map((key) => prefix + key));
  });
}

test("docs/settings.md lists every key, and no other", () => {
  const keys = keysOf(z.toJSONSchema(settingsSchema, { io: "input", unrepresentable: "any" }));
  expect(documentedKeys().toSorted()).toEqual(keys.toSorted());
});

test("the example in docs/settings.md loads without a warning", () => {
  const [, example] = /```toml\n([^`]+)/.exec(page);
  expect(settingsFrom(parse(example), "example").warnings).toEqual([]);
});
