import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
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
