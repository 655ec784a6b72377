import { OWN_SOURCES, withReport } from "@signalbox/model";
import { main as rackController } from "@signalbox/rack-controller";
import { createSwitches, editHealth, inTransaction } from "@signalbox/store";
import { main as switchController } from "@signalbox/switch-controller";
import { gaugeReaders } from "@signalbox/telemetry";
import { startServers } from "@signalbox/testing";
import { afterAll, beforeEach, expect, test } from "vitest";
import { anAlert, aReport } from "../../packages/model/src/health.fixture.ts";

const servers = await startServers();
afterAll(() => servers.stop());
const { db } = servers;

const IDS = ["unseen", "well", "silent", "hot", "also-hot", "hidden"];
const found = IDS.map((id) => ({
  id,
  name: id,
  description: "",
  labels: {},
  serialNumber: id,
  bmcMac: null,
  rackId: "r",
}));
await inTransaction(db, (tx) => createSwitches(tx, found));
// Nothing is left that would wake them, so the controllers only report.
await db.$client.query(
  "delete from site.outbox; delete from site.rack_wake_ups; update site.switches set due_at = null; update site.racks set due_at = null",
);
await servers.start("switch-controller", switchController);
await servers.start("rack-controller", rackController);
beforeEach(() => db.$client.query("delete from site.switch_health; delete from site.rack_health"));

const insert = (ids: string[], report, mode = "merge", kind = "switch") =>
  inTransaction(db, (tx) => editHealth(tx, kind, ids, (reports, _id, now) => withReport(reports, report, mode, now)));

/** The samples of a gauge, by the values of their labels. */
async function scrape() {
  const gauges = (await Promise.all(gaugeReaders().map((read) => read()))).flat();
  return (name: string) =>
    Object.fromEntries(
      gauges
        .find((one) => one.name === name)
        .samples.map(([value, labels]) => [Object.entries(labels).flat().join(" "), value]),
    );
}

test("H15: the gauges count aggregates, and tell the unknown from the healthy", async () => {
  const fine = aReport("a", [], [{ id: "Fan" }]);
  await insert(["well"], fine);
  await insert(["silent"], { ...fine, observed_at: new Date(Date.now() - 660_000).toISOString() });
  await insert(["hot", "also-hot"], aReport("a", [anAlert("Heat", "1"), anAlert("Heat", "2")]));
  await insert(
    ["hot"],
    aReport("b", [anAlert("Repair", undefined, { classifications: ["SuppressExternalAlerting"] })]),
  );
  await insert(["hidden"], aReport("a", [anAlert("Water", undefined, { classifications: ["Leak"] })]));
  await insert(["hidden"], aReport("b"), "replace");
  await insert(
    ["r"],
    aReport("a", [anAlert("Door", undefined, { classifications: ["SuppressExternalAlerting"] })]),
    "merge",
    "rack",
  );

  const read = await scrape();
  expect(read("carbide_switches_health_status_count")).toEqual({ "healthy true": 4, "healthy false": 2 });
  expect(read("signalbox_switches_per_health")).toEqual({
    "status leaking": 1,
    "status unhealthy": 2,
    "status healthy": 1,
    "status unknown": 2,
  });
  expect(read("carbide_switches_health_overrides_count")).toEqual({
    "override_type merge": 6,
    "override_type replace": 1,
  });
  expect(read("carbide_switches_unhealthy_by_probe_id_count")).toEqual({
    "probe_id Heat probe_target 1": 2,
    "probe_id Heat probe_target 2": 2,
    "probe_id Repair probe_target ": 1,
  });
  expect(read("carbide_switches_unhealthy_by_classification_count")).toEqual({
    "classification Hardware": 2,
    "classification SuppressExternalAlerting": 1,
  });
  expect(read("carbide_switches_alerts_suppressed_count")).toEqual({ "switch_id hot": 1 });
  expect(read("carbide_racks_health_status_count")).toEqual({ "healthy true": 0, "healthy false": 1 });
  expect(read("carbide_racks_alerts_suppressed_count")).toEqual({ "rack_id r": 1 });
});

test("H15: of many probes the most frequent are named, and the rest are one series", async () => {
  await insert(
    ["hot"],
    aReport(
      "a",
      Array.from({ length: 300 }, (_, n) => anAlert("Port", String(n))),
    ),
  );
  await insert(["hot", "well"], aReport("b", [anAlert("Zone")]));
  const series = (await scrape())("carbide_switches_unhealthy_by_probe_id_count");
  expect(Object.keys(series)).toHaveLength(201);
  expect(series).toMatchObject({ "probe_id Zone probe_target ": 2, "probe_id other probe_target other": 101 });
});

test.for([
  [119, "healthy"],
  [121, "unknown"],
])("H05: with sensors that were read %i minutes ago, a switch is %s", async ([minutes, status]) => {
  const observed_at = new Date(Date.now() - minutes * 60_000).toISOString();
  await insert(IDS, { ...aReport(OWN_SOURCES.sensors, [], [{ id: "BmcSensor" }]), observed_at });
  expect((await scrape())("signalbox_switches_per_health")[`status ${status}`]).toBe(IDS.length);
});
