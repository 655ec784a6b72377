import { expect, test } from "vitest";
import { anAlert, aReport, at, detectors } from "./health.fixture.ts";
import { NO_REPORTS, withReport } from "./health.ts";
import { OWN_SOURCES } from "./health-sources.ts";
import { afterRemoval, leakAlerts, withOwnReport } from "./leaks.ts";

const bmc = (readings) => detectors(OWN_SOURCES.bmcLeaks, readings);
const nvue = (readings) => detectors(OWN_SOURCES.nvueLeaks, readings);
const after = (...found) =>
  found.reduce((reports, report, minute) => withOwnReport(reports, report, at(minute)), NO_REPORTS);

function verdict({ merges }) {
  const report = merges[OWN_SOURCES.trayLeak];
  return report ? (report.alerts.length > 0 ? "leaks" : "dry") : "none";
}

test.for([
  ["all are dry", [bmc({ a: "dry" }), nvue({ b: "dry" })], "dry"],
  ["the BMC's is wet", [bmc({ a: "wet" }), nvue({ b: "dry" })], "leaks"],
  ["NVUE's is wet", [nvue({ b: "wet" }), bmc({ a: "dry" })], "leaks"],
  ["a wet one has dried", [bmc({ a: "wet" }), bmc({ a: "dry" })], "dry"],
  ["there are none", [bmc({})], "none"],
  ["one is unreadable", [bmc({ a: "dry", b: "unreadable" })], "none"],
  ["a wet one becomes unreadable", [bmc({ a: "wet" }), bmc({ a: "unreadable" })], "leaks"],
  ["a wet one is no longer listed", [bmc({ a: "wet", b: "dry" }), bmc({ b: "dry" })], "leaks"],
  ["a wet one has dried, and another is unreadable", [bmc({ a: "wet" }), bmc({ a: "dry", b: "unreadable" })], "leaks"],
])("H21, X39: the tray's verdict when, of its detectors, %s", ([, found, expected]) => {
  expect(verdict(after(...found))).toBe(expected);
});

test("H21: the verdict is one alert without a target, which dates from the first wet reading", () => {
  const { merges } = after(bmc({ a: "dry" }), bmc({ a: "wet" }), nvue({ b: "wet" }));
  expect(merges[OWN_SOURCES.trayLeak].alerts).toEqual([
    {
      id: "BmcLeakDetection",
      message: "the tray leaks, according to a, b",
      classifications: ["Hardware", "PreventAllocations", "SensorCritical", "TrayLeak"],
      in_alert_since: at(1).toISOString(),
    },
  ]);
});

test("H24 X39: a replacement hides no leak, and the building's leak is one too", () => {
  expect(leakAlerts(withReport(after(bmc({ a: "wet" })), aReport("repair"), "replace", at(5)))).toHaveLength(2);
  const building = aReport("dsx-exchange-consumer", [anAlert("BmsLeakDetectRack"), anAlert("BmsLeakSensorFaultRack")]);
  expect(leakAlerts(after(building)).map(({ id }) => id)).toEqual(["BmsLeakDetectRack"]);
});

test.for([OWN_SOURCES.trayLeak, OWN_SOURCES.bmcLeaks])(
  "X39: removing %s ends a leak whose detector has died",
  (source) => {
    const removed = afterRemoval(after(bmc({ a: "wet" }), bmc({ a: "unreadable" })), source, at(5));
    expect(leakAlerts(withOwnReport(removed, bmc({ a: "unreadable" }), at(6)))).toEqual([]);
    expect(verdict(withOwnReport(removed, bmc({ a: "wet" }), at(6)))).toBe("leaks");
  },
);

test("X39: removing one source's readings leaves the leak that the other reads", () => {
  expect(verdict(afterRemoval(after(bmc({ a: "wet" }), nvue({ b: "wet" })), OWN_SOURCES.bmcLeaks, at(5)))).toBe(
    "leaks",
  );
});
