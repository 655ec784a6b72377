import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { PROBLEM_CODES } from "@signalbox/model";
import { expect, test } from "vitest";

const ROOT = join(import.meta.dirname, "../..");
const read = (path: string) => readFileSync(join(ROOT, path), "utf8");

test("docs/api.md names every method of the two APIs", () => {
  const files = globSync("proto/{forge,signalbox/v1}/*.proto", { cwd: ROOT });
  const methods = files.flatMap((file) => read(file).match(/(?<=^ *rpc )\w+/gm) ?? []);
  const page = read("docs/api.md");
  expect(methods).toContain("FindSwitchIds");
  expect(methods.filter((method) => !page.includes(`\`${method}\``))).toEqual([]);
});

/** The first cells of the table with this heading in the section on problem codes. */
function listed(heading: string): string[] {
  const table = read("docs/api.md").split("## Problem codes")[1].split(`| ${heading} |`)[1].split("\n\n")[0];
  return table.match(/(?<=^\| `)[\w-]+/gm).sort();
}

test("docs/api.md lists every problem code and next action, and no other", () => {
  const kinds = read("packages/model/src/next-action.ts").match(/(?<=case ")[\w-]+/g);
  expect(listed("Code")).toEqual(PROBLEM_CODES.toSorted());
  expect(listed("Kind")).toEqual(kinds.sort());
});
