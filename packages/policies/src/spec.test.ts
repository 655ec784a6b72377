import { expect, test } from "vitest";
import { parseGivenManifest, parsePolicy } from "./spec.ts";

const manifest = { digest: "a".repeat(64) };
const ALL = { labels: [] };
const paths = (problems) => problems.map(({ path }) => path.join("."));

test("X45: a policy only reports unless it says otherwise, and has one spelling", () => {
  const given = { manifest: { digest: `sha256:${"A".repeat(64)}` }, activities: ["NVOS", "firmware", "nvos"] };
  expect(parsePolicy(given, ALL)).toEqual({ spec: { mode: "report", manifest, activities: ["firmware", "nvos"] } });
});

test.for([
  [{ mode: "enforced" }, ALL, "spec.mode"],
  [{ access_token: "secret" }, ALL, "spec.access_token"],
  [{ rollout: { window: "tonight" } }, ALL, "spec.rollout.window"],
  [{ rollout: { canary: 1 } }, ALL, "spec.rollout.canary"],
  [{ activities: ["fabric"] }, ALL, "spec.activities"],
  [{ activities: ["nvos"], components: ["bmc"] }, ALL, "spec.components"],
  [{ racks: [] }, null, "spec.racks"],
  [{ racks: ["rack-01"] }, ALL, ""],
  [{}, null, ""],
])("X45: the spec %j is refused", ([more, selector, path]) => {
  expect(paths(parsePolicy({ manifest, ...more }, selector))).toEqual([path]);
});

test.for([
  [undefined, ""],
  ["manifest.json", ""],
  [{}, ""],
  [{ file: "a.json", url: "https://example.com/a.json" }, ""],
  [{ url: "file:///a.json" }, ".url"],
  [{ url: "https://ann:hunter2@example.com/a.json" }, ".url"],
  [{ file: "a.json", digest: "abc" }, ".digest"],
])("X45: the manifest %j is refused", ([given, path]) => {
  const problems = parseGivenManifest(given);
  expect(paths(problems)).toEqual([`spec.manifest${path}`]);
  expect(JSON.stringify(problems)).not.toContain("hunter2");
});
