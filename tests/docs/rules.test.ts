import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";

const ROOT = join(import.meta.dirname, "../..");
const read = (path: string) => readFileSync(join(ROOT, path), "utf8");

/** A range names only its two ends. */
const idsIn = (texts: string[]) => texts.flatMap((text) => text.match(/\b[SRPXHW]\d\d\b/g) ?? []);

/** A page defines a rule in the first column of a table. */
const definedIn = (page: string) => idsIn(read(page).match(/^\|[^|]+/gm) ?? []);

/** Tests and scenarios are named by strings that start a line, a call or a row, or that are given as `name`. */
const NAME = /(?<=^ *|[([]|\bname: )(["`])[^"`\n]* [^"`\n]*\1/gm;

const testFiles = globSync("{apps,packages,tests}/**/*.test.ts", { cwd: ROOT, exclude: ["**/node_modules"] });
const tested = new Set(testFiles.flatMap((file) => idsIn(read(file).match(NAME) ?? [])));

test.each(
  globSync(
    "docs/{switch-states,rack-states,phases,claims,holds,identity,failover,versions,health,adoption,rotation}.md",
    {
      cwd: ROOT,
    },
  ),
)("every rule of %s is in the name of a test", (page) => {
  expect(definedIn(page)).not.toEqual([]);
  expect(definedIn(page).filter((id) => !tested.has(id))).toEqual([]);
});
