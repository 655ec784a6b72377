import { existsSync, globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";

const ROOT = join(import.meta.dirname, "../..");
const prose = (path) => readFileSync(path, "utf8").replace(/```.*?```/gs, "");

/** Makes the anchor of a heading as GitHub does. */
const anchor = (heading) =>
  heading
    .toLowerCase()
    .replace(/[^\w -]/g, "")
    .replaceAll(" ", "-");
const anchors = (path) => [...prose(path).matchAll(/^#+ (.*)/gm)].map(([, heading]) => anchor(heading));

function brokenLinks(page) {
  const links = [...prose(page).matchAll(/\]\((?!\w+:)([^)#]*)(?:#([^)]*))?\)/g)];
  return links.flatMap(([link, file, fragment]) => {
    const target = file ? join(dirname(page), file) : page;
    return existsSync(target) && (!fragment || anchors(target).includes(fragment)) ? [] : `${page}: ${link}`;
  });
}

test("every link in the docs leads to a file, and to a heading in it", () => {
  expect(globSync([join(ROOT, "README.md"), join(ROOT, "docs/*.md")]).flatMap(brokenLinks)).toEqual([]);
});
