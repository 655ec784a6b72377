import { main as configController } from "@signalbox/config-controller";
import { createSwitches, inTransaction } from "@signalbox/store";
import { main as switchController } from "@signalbox/switch-controller";
import { gaugeReaders } from "@signalbox/telemetry";
import { startServers } from "@signalbox/testing";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { RELEASES, readRecorded } from "../release/releases.fixture.ts";

const servers = await startServers();
afterAll(() => servers.stop());
const query = (text: string, ...values: unknown[]) => servers.db.$client.query(text, values);

const MAC = "02:00:00:00:00:01";
await query(
  `insert into site.expected_switches (bmc_mac, id, serial_number, name, description, labels, nvos_macs, bmc_login_path)
   values ($1, gen_random_uuid(), 'S1', '', '', '{}', '{}', '')`,
  MAC,
);
await query("insert into site.explorations (bmc_mac) values ($1)", MAC);
const identity = { id: "one", name: "", description: "", labels: {}, serialNumber: "S1", bmcMac: MAC, rackId: "r" };
await inTransaction(servers.db, (tx) => createSwitches(tx, [identity]));
// Nothing is left that would wake it, so the controller only reports.
await query("delete from site.outbox; update site.switches set due_at = null");
await servers.start("switch-controller", switchController, { signalbox: { metrics: { per_object: true } } });

const PAUSE = { by: "ops", reason: "spare", at: "2026-01-01T00:00:00Z" };
const MANUAL = { outcome: "error", err: "unknown", manual: true };
const FLASHING = { state: "reprovisioning", reprovisioning_state: "WaitingForNVOSUpgrade" };
const decommissioning = (state: string) => ({ state: "decommissioning", decommissioning_state: { state } });

/** Every sample that is not zero. */
async function report({ state = { state: "ready" }, outcome, pause, rackPause, isLate, reachable = true, owed }) {
  await query(
    "update site.switches set state = $1, outcome = $2, pause = $3, sla_ends_at = $4, password_owed = $5",
    state,
    outcome,
    pause,
    isLate && new Date(0),
    owed,
  );
  await query("update site.racks set pause = $1", rackPause);
  await query("update site.explorations set reachable = $1", reachable);
  const gauges = (await Promise.all(gaugeReaders().map((read) => read()))).flat();
  return gauges.flatMap(({ name, samples }) =>
    samples.flatMap(([value, labels = {}]) =>
      value ? [name, ...Object.values(labels)].filter(Boolean).join(" ") : [],
    ),
  );
}

test.each([
  ["Ready", {}, undefined],
  ["in Error", { state: { state: "error", cause: "no" } }, "error"],
  ["in Error and paused", { state: { state: "error", cause: "no" }, pause: PAUSE }, undefined],
  ["held after a failover", { pause: { ...PAUSE, after: "failover" } }, "may_repeat"],
  ["unreachable", { reachable: false }, "unreachable"],
  ["unreachable in a paused rack", { reachable: false, rackPause: PAUSE }, undefined],
  ["decommissioned and unplugged", { state: decommissioning("decommissioned"), reachable: false }, undefined],
  ["waiting for an operator", { state: decommissioning("rebootingswitch"), outcome: MANUAL, isLate: true }, "manual"],
  ["overdue", { state: { state: "fetchinfo" }, isLate: true }, "overdue"],
  ["in a long flash", { state: FLASHING, isLate: true, reachable: false }, undefined],
  ["left without its password", { owed: "key" }, "password_owed"],
  ["in an unknown state", { state: { state: "maintenance", operation: "later" } }, "unknown_state"],
])("the trouble of a switch that is %s", async (_, facts, reason) => {
  const troubles = (await report(facts)).filter((line) => line.startsWith("signalbox_switches_in_trouble"));
  expect(troubles).toEqual(reason ? [`signalbox_switches_in_trouble ${reason}`] : []);
});

test("NICo's gauges name the state, the substate and the error, and follow a switch that moves on", async () => {
  const nicos = async (facts) => (await report(facts)).filter((line) => line.startsWith("carbide_"));
  const where = "decommissioning rebooting_switch";
  expect(await nicos({ state: decommissioning("rebootingswitch"), outcome: MANUAL, isLate: true })).toEqual([
    "carbide_switches_total",
    `carbide_switches_per_state ${where}`,
    `carbide_switches_per_state_above_sla ${where}`,
    `carbide_switches_with_state_handling_errors_per_state ${where} any`,
    `carbide_switches_with_state_handling_errors_per_state ${where} manual_intervention_required`,
    `carbide_object_state_entered_timestamp_seconds switch one ${where}`,
    `carbide_object_state_sla_seconds switch one ${where}`,
    `carbide_object_manual_intervention_required switch one ${where} manual_intervention_required`,
    "carbide_switches_health_status_count true",
  ]);
  expect(await nicos({})).toEqual([
    "carbide_switches_total",
    "carbide_switches_per_state ready",
    "carbide_object_state_entered_timestamp_seconds switch one ready",
    "carbide_switches_health_status_count true",
  ]);
});

test.each([
  ["overdue", "time_in_state_above_sla"],
  ["timeout", "timeout"],
  ["unstorable", "db_error"],
  ["noEdge", "invalid_state"],
  [undefined, "generic_error"],
])("a pass that failed with the kind %s is counted as %s, whatever its sentence says", async (kind, label) => {
  expect(await report({ outcome: { outcome: "error", err: "overdue: reworded", kind } })).toContain(
    `carbide_switches_with_state_handling_errors_per_state ready ${label}`,
  );
});

test.for(RELEASES)("the series for each object have the names and labels of %s", async (release) => {
  await report({ state: decommissioning("rebootingswitch"), outcome: MANUAL, isLate: true });
  const gauges = (await Promise.all(gaugeReaders().map((read) => read()))).flat();
  const facts = gauges.flatMap(({ name, samples }) =>
    samples.flatMap(([, labels = {}]) => [name, ...Object.keys(labels).map((key) => `${name} has the label ${key}`)]),
  );
  const promised = readRecorded(release, "metrics.json").filter((fact) => fact.startsWith("carbide_object_"));
  expect(promised).not.toEqual([]);
  expect(facts).toEqual(expect.arrayContaining(promised));
});

describe("a resource", () => {
  beforeAll(async () => {
    await query(
      `insert into site.resources (id, bmc_mac, kind, name, spec, generation, changed_by, changed_at, is_annotated, due_at)
       values (gen_random_uuid(), $1, 'CertificateRenewal', 'default', '{}', 1, '', now(), false, null)`,
      MAC,
    );
    await servers.start("config-controller", configController);
  });

  test.each([
    ["that holds", { status: "True", reason: "Valid" }, "True", false],
    ["whose renewals cure nothing", { status: "False", reason: "NotRenewed" }, "False", true],
    ["that waits for a lock", { status: "False", reason: "Locked" }, "False", false],
    ["that is held", { status: "Unknown", reason: "Paused" }, "Unknown", false],
    ["that failed before its spec changed", { status: "False", reason: "Rejected", observed: 0 }, "Unknown", false],
    ["that fails in a paused rack", { status: "False", reason: "Expired", rackPause: PAUSE }, "False", false],
  ])("%s is counted, and is trouble or not", async (_, { observed = 1, rackPause, ...ready }, counted, isTrouble) => {
    await query(
      "update site.resources set conditions = $1, observed_generation = $2",
      JSON.stringify([{ type: "Paused" }, { type: "Ready", ...ready }]),
      observed,
    );
    expect((await report({ rackPause })).filter((line) => line.startsWith("signalbox_resources"))).toEqual([
      `signalbox_resources CertificateRenewal ${counted}`,
      ...(isTrouble ? ["signalbox_resources_in_trouble CertificateRenewal"] : []),
    ]);
  });
});
