import { expect, test } from "vitest";
import { anAlert, aReport, at } from "./health.fixture.ts";
import {
  aggregateHealth,
  healthSignature,
  listReports,
  NO_REPORTS,
  reportOf,
  saySame,
  withoutSource,
  withReport,
} from "./health.ts";
import { eventAlerts } from "./health-events.ts";
import { healthStatus, NO_HEALTH, NO_SUMMARY } from "./health-summary.ts";

/** Inserts each report a minute after the one before. */
const after = (...inserts) =>
  inserts.reduce(
    (reports, [report, mode = "merge"], minute) => withReport(reports, report, mode, at(minute)),
    NO_REPORTS,
  );
const listed = (reports) => listReports(reports).map(({ mode, report }) => `${mode} ${report.source}`);

test("H01: a source has one report in either mode, and there is one replacement", () => {
  expect(listed(after([aReport("a")], [aReport("a"), "replace"]))).toEqual(["replace a"]);
  expect(listed(after([aReport("a"), "replace"], [aReport("a")]))).toEqual(["merge a"]);
  expect(listed(after([aReport("a"), "replace"], [aReport("c")], [aReport("b"), "replace"]))).toEqual([
    "merge c",
    "replace b",
  ]);
});

test("H02: an alert keeps its time for as long as its source repeats it", () => {
  const [fan, psu] = [anAlert("Fan"), anAlert("Psu")];
  const reports = after([aReport("a", [fan, psu])], [aReport("a", [fan])], [aReport("a", [fan, psu]), "replace"]);
  expect(reports.replace.alerts.map((alert) => new Date(alert.in_alert_since))).toEqual([at(0), at(2)]);
});

test("H02: a report keeps the time of its observation, unless that is in the future", () => {
  const observed = (time: Date) => after([{ ...aReport("a"), observed_at: time.toISOString() }]).merges.a.observed_at;
  expect([observed(at(-5)), observed(at(5))]).toEqual([at(-5).toISOString(), at(0).toISOString()]);
});

test.for(["__proto__", "constructor", "toString", `a,"b"'{}`])("H04: the source %s is like any other", (source) => {
  expect(reportOf(NO_REPORTS, source)).toBeUndefined();
  const reports = after([aReport(source, [anAlert("Fan")])], [aReport("z")]);
  expect(listed(reports)).toEqual([`merge ${source}`, "merge z"]);
  expect(listed(withoutSource(reports, source))).toEqual(["merge z"]);
});

test("H06: a replacement is the aggregate, and so an empty one hides every alert", () => {
  const reports = after([aReport("a", [anAlert("Fan")])], [aReport("repair"), "replace"]);
  expect(aggregateHealth("switch", reports, at(9))).toEqual({ ...aReport("repair"), observed_at: at(1).toISOString() });
  expect(aggregateHealth("rack", NO_REPORTS, at(9))).toEqual({
    ...aReport("rack-aggregate-health"),
    observed_at: at(9).toISOString(),
  });
});

test("H07: reports are folded by probe", () => {
  const reports = after(
    [
      aReport(
        "b",
        [anAlert("Fan", "2", { message: "slow", classifications: ["Z", "A"], tenant_message: "t" })],
        [{ id: "Psu" }],
      ),
    ],
    [aReport("a", [anAlert("Fan", "2", { message: "loud", classifications: ["A", "B"] }), anAlert("Fan", "1")])],
    [aReport("c", [], [{ id: "Psu" }, { id: "Fan", target: "1" }, { id: "Fan" }])],
  );
  const { alerts, successes } = aggregateHealth("switch", reports, at(9));
  expect(successes).toEqual([{ id: "Fan" }, { id: "Psu" }]);
  expect(alerts).toEqual([
    anAlert("Fan", "1", { in_alert_since: at(1).toISOString() }),
    anAlert("Fan", "2", {
      message: "loud\nslow",
      tenant_message: "t",
      classifications: ["A", "B", "Z"],
      in_alert_since: at(0).toISOString(),
    }),
  ]);
});

test("H10: the history compares probes and classifications, but not messages", () => {
  const signature = (rest) => healthSignature(after([aReport("a", [anAlert("Fan", "1", rest)])]).merges.a);
  expect(signature({ message: "91 degrees" })).toBe(signature({ message: "92 degrees" }));
  expect(signature({ classifications: ["A", "B"] })).toBe(signature({ classifications: ["B", "A"] }));
  expect(signature({ classifications: ["A", "B"] })).not.toBe(signature({ classifications: ["A,B"] }));
  expect(signature({ target: "2" })).not.toBe(signature({}));
});

test("a repeat says the same, and a new message does not", () => {
  const first = [aReport("a", [anAlert("Fan")])];
  expect(saySame(after(first), after(first, first))).toBe(true);
  expect(saySame(after(first), after(first, [aReport("a", [anAlert("Fan", undefined, { message: "new" })])]))).toBe(
    false,
  );
});

test("an event has as many alerts as fit, with leaks first", () => {
  const many = Array.from({ length: 100 }, (_, n) => anAlert("Fan", String(n), { message: "x".repeat(2000) }));
  const leak = anAlert("Water", undefined, { classifications: ["Leak"] });
  const { alerts, alerts_omitted } = eventAlerts([...many, leak]);
  expect([alerts[0], alerts.length, alerts_omitted]).toEqual([leak, 32, 69]);
});

const summary = { ...NO_SUMMARY, successes: 1 };
const [fresh, old] = [at(55).toISOString(), at(49).toISOString()];

test.for([
  ["nothing has looked", {}, "unknown"],
  ["a report names no probe", { confirmed: { a: fresh } }, "unknown"],
  ["every source is fresh", { summary, confirmed: { a: fresh } }, "healthy"],
  ["one source is silent", { summary, confirmed: { a: fresh, b: old } }, "unknown"],
  [
    "a replacement hides the silent one",
    { summary: { ...summary, replacedBy: "a" }, confirmed: { a: fresh, b: old } },
    "healthy",
  ],
  ["an alert is old", { confirmed: { a: old }, summary: { ...summary, alerts: [anAlert("Fan")] } }, "unhealthy"],
  ["a replacement hides a leak", { summary, leakSince: at(0) }, "leaking"],
])("H05: the status when %s", ([, facts, status]) => {
  expect(healthStatus({ ...NO_HEALTH, ...facts }, at(60))).toBe(status);
});
