import { NO_REPORTS, OWN_SOURCES, trayLeakVerdict, withReport } from "@signalbox/model";
import { BmcFailureKind, DetectorReading, SensorReading, TrayHealth } from "@signalbox/proto/internal";
import { EndpointExplorationReport } from "@signalbox/proto/site-explorer";
import { describe, expect, test } from "vitest";
import { after, anExploration, BMC, delayOf, discovered, failing, NOW, seeing } from "./findings.fixture.ts";
import { healthQuery, writeFor } from "./findings.ts";
import { bmcReport, leakReport, sensorReport } from "./health-reports.ts";

const POLICY = { intervalMs: 90_000 };
const DRY = { link: "/d/1", label: "front", state: "Enabled", detectorState: "OK" };
const WET = { ...DRY, detectorState: "Critical" };
const WELL = { parts: [{ name: "system", health: "OK" }], detectors: [DRY] };
const FLASH = { action: "firmware", outcome: "running" };

/** A report's one finding, in a word. */
const verdictOf = ({ successes, alerts }) =>
  [...successes.map(() => "success"), ...alerts.map(({ classifications }) => classifications.at(-1))].join();

describe("judging", () => {
  const limits = { range: { lower: -40, upper: 150 }, fatal: { upper: 120 }, critical: { lower: 0, upper: 105 } };
  const SENSOR = { id: "TEMP", state: "Enabled", health: "Critical", ...limits, caution: { upper: 95 } };

  test.each([
    [{ reading: 94.9, health: "" }, "success"],
    [{ reading: 95 }, "SensorWarning"],
    [{ reading: 105 }, "SensorCritical"],
    [{ reading: 0 }, "SensorCritical"],
    [{ reading: 150 }, "SensorFatal"],
    [{ reading: 151 }, "SensorFailure"],
    [{ reading: -41 }, "SensorFailure"],
    [{ reading: 200, health: "OK" }, "success"],
    [{ reading: 50 }, "SensorCritical"],
    [{ health: "" }, "SensorFailure"],
    [{ state: "", health: "", problem: "500" }, "SensorFailure"],
    [{ state: "UnavailableOffline", health: "OK" }, ""],
    [{ state: "Absent" }, ""],
  ])("H18 a sensor with %o is: %s", (changes, wanted) => {
    const sensors = [SensorReading.create({ ...SENSOR, ...changes })];
    expect(verdictOf(sensorReport({ sensors, chassis: [] }, true))).toBe(wanted);
  });

  test("H18 while the tray is off, only a sensor that has a reading is judged", () => {
    const sensors = [SENSOR, { ...SENSOR, id: "BMC", reading: 99 }].map((one) => SensorReading.create(one));
    expect(sensorReport({ sensors, chassis: [] }, false).alerts).toMatchObject([{ id: "BmcSensor", target: "BMC" }]);
  });

  test.each([
    [{}, "success"],
    [{ detectorState: "Warning" }, "LeakDetector"],
    [{ detectorState: "Critical" }, "LeakDetector"],
    [{ detectorState: "Critical", state: "Disabled" }, "SensorFailure"],
    [{ state: "Disabled" }, "SensorFailure"],
    [{ state: "" }, "SensorFailure"],
    [{ detectorState: "Unavailable" }, "SensorFailure"],
    [{ problem: "500" }, "SensorFailure"],
    [{ state: "Absent" }, ""],
  ])("H19 X39 a detector with %o is: %s", (changes, wanted) => {
    expect(verdictOf(leakReport(TrayHealth.create({ detectors: [{ ...DRY, ...changes }] })))).toBe(wanted);
  });

  test("H19 a detector goes by its link if it has no label, or shares it", () => {
    const detectors = ["a", "a", "", "b"].map((label, index) =>
      DetectorReading.create({ ...DRY, label, link: `/${index}` }),
    );
    expect(leakReport(TrayHealth.create({ detectors })).successes.map(({ target }) => target)).toEqual([
      "/0",
      "/1",
      "/2",
      "b",
    ]);
  });

  test("H19 a tray without detectors has an empty report, unlike one whose detectors cannot be listed", () => {
    expect(verdictOf(leakReport(TrayHealth.create()))).toBe("");
    expect(verdictOf(leakReport(TrayHealth.create({ detectorsProblem: "500" })))).toBe("SensorFailure");
  });

  test.each([
    [{ health: "OK" }, "success,success"],
    [{ health: "Warning" }, "success,SensorWarning"],
    [{ health: "Critical" }, "success,SensorCritical"],
    [{ problem: "500" }, "success,SensorFailure"],
    [{}, "success"],
  ])("X38 a BMC that answers, and gives its system %o, is: %s", (part, wanted) => {
    expect(verdictOf(bmcReport(TrayHealth.create({ parts: [{ name: "system", ...part }] })))).toBe(wanted);
  });
});

describe("storing", () => {
  const read = (health: object, tray = {}) =>
    seeing({ healthReadings: TrayHealth.create({ ...WELL, ...health }), ...tray });

  /** A switch whose last reading was this one. */
  function known(health: object = {}, changes = {}, exploration = {}) {
    const readings = TrayHealth.create({ ...WELL, ...health });
    const add = (sum, report) => (report ? withReport(sum, report, "merge", after(-1)) : sum);
    const own = [bmcReport(readings), leakReport(readings)].reduce(add, NO_REPORTS);
    const last = anExploration({ powerState: "on", sensorsDueAt: after(999_000), ...exploration });
    return discovered({ health: add(own, trayLeakVerdict(own)), exploration: last, ...changes });
  }
  const alertsOf = (before, probe) =>
    writeFor(before, probe, POLICY).health?.reports.flatMap(({ alerts }) => alerts.map(({ id }) => id));

  test("X38 a summary that finds nothing new is only confirmed, and the sensors wait", () => {
    const { health, exploration } = writeFor(known(), read({}), POLICY);
    expect(health).toEqual({ reports: [], confirmed: [OWN_SOURCES.bmc, OWN_SOURCES.bmcLeaks, OWN_SOURCES.trayLeak] });
    expect(healthQuery(discovered({ exploration }))).toEqual({
      known: { detectors: [{ link: "/d/1", label: "front" }] },
      withSensors: false,
    });
  });

  test.each([OWN_SOURCES.bmcLeaks, OWN_SOURCES.trayLeak])(
    "X39 a leak is stored again when %s was removed",
    (source) => {
      const before = known({ detectors: [WET] });
      expect(alertsOf(before, read({ detectors: [WET] }))).toEqual([]);
      delete before.health.merges[source];
      expect(alertsOf(before, read({ detectors: [WET] }))).toEqual(["BmcLeakDetection"]);
    },
  );

  test.each([
    ["a leak", read({ detectors: [WET] })],
    ["worse health", read({ parts: [{ name: "system", health: "Warning" }] })],
    ["another power state", read({}, { powerState: "off" })],
  ])("X38 %s has the details read at once", (_, probe) => {
    const { exploration } = writeFor(known(), probe, POLICY);
    expect(delayOf(exploration.dueAt)).toBe(0);
    expect(healthQuery(discovered({ exploration }))?.withSensors).toBe(true);
  });

  test("X38 an alert that stands does not have them read over and over", () => {
    const unreadable = read({ detectors: [{ ...DRY, problem: "500" }] });
    expect(delayOf(writeFor(known({ detectors: [WET] }), unreadable, POLICY).exploration.dueAt)).toBeGreaterThan(0);
  });

  test("X39 a leak that was not read again is left to the store, where somebody may have removed it", () => {
    const probe = read({ detectors: [{ ...DRY, problem: "500" }], sensors: { sensors: [] } });
    const { health } = writeFor(known({ detectors: [WET] }), probe, POLICY);
    expect(health?.reports.filter(({ source }) => source === OWN_SOURCES.bmcLeaks).map(verdictOf)).toEqual([
      "SensorFailure",
    ]);
  });

  test.each([
    ["none", [], ["/d/1", "/d/2"]],
    ["only some", [DRY], ["/d/1", "/d/2"]],
    ["others", [{ ...DRY, link: "/moved" }], ["/moved"]],
  ])("H19 the detectors that are asked for next, when a BMC lists %s", (_, detectors, links) => {
    const before = known({}, {}, { detectors: ["/d/1", "/d/2"].map((link) => ({ link, label: "" })) });
    const { exploration } = writeFor(before, read({ detectors }), POLICY);
    expect(healthQuery(discovered({ exploration }))?.known?.detectors.map(({ link }) => link)).toEqual(links);
  });

  test("H18 sensors that alert are read again within three intervals, and others within forty", () => {
    const nextAfter = (health: string) =>
      delayOf(
        writeFor(known(), read({ sensors: { sensors: [{ reading: 1, health }] } }), POLICY).exploration.sensorsDueAt,
      );
    expect(nextAfter("Warning")).toBe(180_000);
    expect(nextAfter("OK")).toBeGreaterThan(180_000);
    expect(nextAfter("OK")).toBeLessThanOrEqual(3_600_000);
  });

  test("X40 an inventory with a gap is read again after one interval, and then hourly", () => {
    const probe = seeing({ report: EndpointExplorationReport.create({ lastExplorationError: "500" }) }, true);
    const first = writeFor(known(), probe, POLICY).exploration;
    const second = writeFor(discovered({ exploration: first }), probe, POLICY).exploration;
    expect([first, second].map(({ inventoryDueAt }) => delayOf(inventoryDueAt))).toEqual([90_000, 3_600_000]);
  });

  test("X38 silence is an alert, and clears no other", () => {
    const before = known({ parts: [{ name: "system", health: "Critical" }] }, {}, { problemSince: after(-5_000) });
    expect(writeFor(before, failing(BmcFailureKind.UNREACHABLE), POLICY).health?.reports).toMatchObject([
      {
        source: OWN_SOURCES.bmc,
        successes: [],
        alerts: [{ id: "BmcUnreachable", in_alert_since: after(-5_000).toISOString() }, { id: "BmcHealth" }],
      },
    ]);
  });

  test.each([
    ["a refused login", failing(BmcFailureKind.LOGIN_REFUSED), ["BmcUnreadable"]],
    ["a BMC that is busy for a moment", failing(BmcFailureKind.BUSY), undefined],
    ["a probe that was not made", failing(BmcFailureKind.NOT_ASKED), undefined],
    ["X34 another tray's leak", read({ detectors: [WET] }, { serialNumber: "SN2" }), ["BmcUnreadable"]],
  ])("X38 what is stored for %s", (_, probe, wanted) => {
    expect(alertsOf(known(), probe)).toEqual(wanted);
  });

  test("X34 a tray without a serial number is believed only while the switch is not in doubt", () => {
    const probe = read({ detectors: [WET] }, { serialNumber: "" });
    expect(alertsOf(known(), probe)).toEqual(["BmcLeakDetection"]);
    expect(
      alertsOf(known({}, { identity: { bmcMac: BMC, bmcDoubt: { code: "wrongDevice" } } }), probe),
    ).toBeUndefined();
  });

  test.each([
    ["a flash", { call: FLASH }, {}],
    ["a power call", {}, { watchUntil: after(1) }],
  ])("X38 during %s of ours, what cannot be read is no alert, but a leak is", (_, changes, exploration) => {
    const before = known({}, changes, exploration);
    expect(alertsOf(before, failing(BmcFailureKind.UNREACHABLE))).toBeUndefined();
    const { health } = writeFor(before, read({ detectors: [{ ...DRY, problem: "503" }] }), POLICY);
    expect(health).toEqual({ reports: [], confirmed: [OWN_SOURCES.bmc] });
    expect(alertsOf(before, read({ detectors: [WET] }))).toEqual(["BmcLeakDetection"]);
  });

  test.each([
    ["a flash that has ended", { call: { ...FLASH, outcome: "completed" } }, {}],
    ["a certificate job", { call: { ...FLASH, action: "certificate" } }, {}],
    ["a power call long ago", {}, { watchUntil: NOW }],
  ])("X38 %s does not excuse silence", (_, changes, exploration) => {
    expect(alertsOf(known({}, changes, exploration), failing(BmcFailureKind.UNREACHABLE))).toEqual(["BmcUnreachable"]);
  });
});
