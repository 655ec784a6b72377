import { expect, test } from "vitest";
import { checkVersions, describeUnverified, updateResult, whyCheckFails } from "./version-check.ts";

const NOW = new Date("2026-03-04T05:06:07Z");
const wanted = ["BMC", "NVOS"].map((component) => ({ component, version: "2" }));
const SILENT = { problem: "it is unreachable", isSilent: true };

function check(reading, seconds = 0, before: object = { BMC: "1", NVOS: "1" }) {
  const earlier = { since: new Date(NOW.getTime() - seconds * 1000).toISOString() };
  return checkVersions(reading, { wanted, before, earlier, now: NOW, timeoutMs: 300_000 });
}

test.each([
  ["the target", { versions: { BMC: "2", NVOS: "2" } }, 0, "verified"],
  ["the old version, at first", { versions: { BMC: "1", NVOS: "2" } }, 29, "planned"],
  ["the old version, later", { versions: { BMC: "1", NVOS: "2" } }, 30, "differs"],
  ["silence, at first", { versions: {}, ...SILENT }, 299, "planned"],
  ["silence, later", { versions: {}, ...SILENT }, 300, "unverified"],
  ["the BMC's old version while NVOS restarts", { versions: { BMC: "1" }, ...SILENT }, 299, "planned"],
  ["the BMC's old version for good", { versions: { BMC: "1" }, ...SILENT }, 300, "differs"],
  ["a refused login", { versions: { BMC: "2" }, problem: "401" }, 0, "unverified"],
  ["a version that is not given", { versions: { BMC: null, NVOS: "2" } }, 0, "unverified"],
])("X40: an update after which there is %s", (_, reading, seconds, result) => {
  expect(updateResult({ checks: { all: check(reading, seconds) } }, 1, false)).toBe(result);
});

test("X40: what was out of reach before the update is not waited for", () => {
  expect(check({ versions: { BMC: "2" }, ...SILENT }, 0, { BMC: "1" }).isFinal).toBe(true);
});

test("X40: the BMC's old version fails no update while NVOS is silent, though nothing was known before", () => {
  expect(check({ versions: { BMC: "1" }, ...SILENT }, 30, {}).isFinal).toBe(false);
});

test("X40: a tray that has been silent gets its 30 s from then on", () => {
  const earlier = check({ versions: {}, ...SILENT }, 100);
  const isFinalAfter = (ms: number) =>
    checkVersions(
      { versions: { BMC: "1", NVOS: "2" } },
      { wanted, before: {}, earlier, now: new Date(NOW.getTime() + ms), timeoutMs: 300_000 },
    ).isFinal;
  expect([29_000, 30_000].map(isFinalAfter)).toEqual([false, true]);
});

test("X40: an outage of Signalbox's own is waited for, and not for ever", () => {
  expect([299, 300].map((seconds) => check({ versions: {}, isUnasked: true }, seconds, {}).isFinal)).toEqual([
    false,
    true,
  ]);
});

test("X40: an update that ended before its last check is not verified", () => {
  const checks = { firmware: check({ versions: { BMC: "2", NVOS: "2" } }) };
  expect([updateResult({ checks }, 2, false), updateResult({ checks }, 2, true)]).toEqual(["planned", "unchecked"]);
});

test("only a check that has ended can fail, and switches that lack the same share a note", () => {
  expect(whyCheckFails(check({ versions: { BMC: "1" } }))).toBeUndefined();
  const update = (name: string, versions) => ({ name, checks: { all: check({ versions, ...SILENT }, 300) } });
  expect(
    describeUnverified([update("a", { BMC: "2" }), update("b", { BMC: "2", NVOS: "2" }), update("c", { BMC: "2" })]),
  ).toBe("unverified: NVOS of a, c (it is unreachable)");
});
