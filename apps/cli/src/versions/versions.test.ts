import { expect, test } from "vitest";
import { csvCell, csvLines } from "./csv.ts";
import { updateLines } from "./describe.ts";
import { groupByMatch, groupByVersion } from "./fleet.ts";

const aSwitch = (switchName: string, versions: object, comparison = undefined) => ({
  switchName,
  switchId: `id-${switchName}`,
  rackId: "r1",
  versions: {
    problem: "",
    components: Object.entries(versions).map(([component, version]) => ({
      component,
      version,
      source: "rms",
      observedAt: new Date(0),
    })),
  },
  comparison,
});

test.each([
  ["=cmd()", "'=cmd()"],
  [" +1", "' +1"],
  ["@a", "'@a"],
  ["-a", "'-a"],
  ["0.10", "'0.10"],
  ["1E5", "'1E5"],
  ["25.02.2344", "25.02.2344"],
  ['a,"b"', '"a,""b"""'],
  ["a;=1", '"a;=1"'],
  ["a\n=1", "a\\u000a=1"],
])("the cell %j stays text in a spreadsheet", (value, cell) => {
  expect(csvCell(value)).toBe(cell);
});

test("X40: a switch that has not been read has a row, and a group", () => {
  const switches = [aSwitch("a", { NVOS: "n", SSD: undefined }), aSwitch("b", {})];
  expect(csvLines(switches, undefined).at(-1)).toBe("b,id-b,r1,,,,,");
  expect(
    groupByVersion(switches).map(({ component, version, switchNames }) => [component, version, ...switchNames]),
  ).toEqual([
    ["NVOS", "n", "a"],
    ["NVOS", undefined, "b"],
    ["BMC", undefined, "a", "b"],
    ["BIOS", undefined, "a", "b"],
  ]);
});

test("X40: switches that differ alike are one group, and come first", () => {
  const compared = (match: string, observed: string) => ({
    match,
    components: [{ component: "BMC", wanted: "2", observed, match }],
  });
  const switches = [
    aSwitch("a", {}, compared("matches", "2")),
    ...["b", "c"].map((name) => aSwitch(name, {}, compared("differs", "1"))),
  ];
  expect(groupByMatch(switches)).toEqual([
    { match: "differs", switchNames: ["b", "c"], detail: "BMC 1 -> 2" },
    { match: "matches", switchNames: ["a"], detail: "" },
  ]);
});

test("X40: the reports of separate operations are merged, and an unknown version is called that", () => {
  const report = (name: string, from?: string) => ({
    manifests: [{ name: "P_1", digest: "0123456789abcdef" }],
    groups: [{ switchNames: [name], result: "planned", changes: [{ component: "BMC", from, to: "2" }] }],
  });
  expect(updateLines([report("s10", "1"), report("s9", "1"), report("s1"), undefined])).toEqual([
    "",
    "Manifest:  P_1 (sha256 0123456789ab)",
    "SWITCHES       RESULT   VERSIONS",
    "s9 and 1 more  planned  BMC 1 -> 2",
    "s1             planned  BMC unknown -> 2",
  ]);
});
