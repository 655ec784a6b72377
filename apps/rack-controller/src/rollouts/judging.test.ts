import { OWN_SOURCES } from "@signalbox/model";
import { expect, test } from "vitest";
import { turnOf } from "./turn.ts";
import { alertKeys, judgeRack } from "./verdict.ts";

const NOW = Date.parse("2026-06-01T12:00:00Z");
const ago = (seconds: number) => new Date(NOW - seconds * 1000);
const plan = { selected: ["NvosUpdate"], skipped: {}, nvos: { wanted: [{ component: "NVOS", version: "2" }] } };
const members = ["a", "b"].map((id) => ({ id, name: id }));
const rackIn = (state: string) => ({ record: { id: "r", state: { state } }, members, now: ago(0) });
const rack = rackIn("ready");
const each = (value) => new Map(members.map(({ id }) => [id, value]));
const reading = (version: string | null, age: number, askedAge = age) =>
  each({ askedAt: ago(askedAge), observed: { NVOS: { version, at: ago(age).toISOString() } } });
const row = (askedAge: number | null, wave = 1) => ({ plan, wave, askedAt: askedAge === null ? null : ago(askedAge) });

test.each([
  ["is read first, however well it seems to match", { row: row(null) }, "ask"],
  ["waits for that reading", { read: reading("2", 20) }, "reading"],
  ["is left in service if it matches", {}, "current"],
  ["also while it is held", { standing: { reason: "held" } }, "current"],
  ["is updated if that is forced", { skipsCurrent: false }, "start"],
  ["or it differs", { read: reading("1", 5) }, "start"],
  ["or it is unknown", { read: reading(null, 5) }, "start"],
  ["or only an older reading matches", { read: reading("2", 900, 5) }, "start"],
  ["or no reading comes", { row: row(61), read: reading("2", 900) }, "start"],
  ["or it is in Error", { rack: rackIn("error") }, "start"],
  ["is read again if its match is old", { row: row(900), read: reading("2", 899) }, "ask"],
  ["is drained if it is held", { read: reading("1", 5), standing: { reason: "held" } }, "drain"],
  ["is waited for if it is paused", { read: reading("1", 5), standing: { reason: "paused" } }, "wait"],
  ["joins the waves if it only seemed to match", { row: row(10, 0), read: reading("1", 5) }, "enlist"],
])("X44 a rack %s", (_, facts, turn) => {
  expect(turnOf({ row: row(10), rack, read: reading("2", 5), skipsCurrent: true, ...facts })).toBe(turn);
});

const good = (source: string, age = 5) => ({
  source,
  observed_at: ago(age).toISOString(),
  successes: [{ id: "Up" }],
  alerts: [],
});
const alerting = (source: string, id: string, age = 5) => ({ ...good(source, age), successes: [], alerts: [{ id }] });
const reportsOf = (all) => ({ merges: Object.fromEntries(all.map((one) => [one.source, one])), replace: null });
const healthOf = (ofSwitch, ofRack = []) => ({
  ofSwitches: each(reportsOf(ofSwitch)),
  ofRacks: new Map([["r", reportsOf(ofRack)]]),
});
const BMC = good(OWN_SOURCES.bmc);
const TICKET = alerting("ticket", "BadCable", 9000);

test.each([
  ["fresh and good readings", {}, "well", ""],
  ["an alert from before, however stale", { health: healthOf([BMC, TICKET]) }, "well", ""],
  ["a new alert", { health: healthOf([BMC, alerting("fans", "Fan")]) }, "bad", "a, b: the new alert Fan"],
  [
    "a new alert on the rack",
    { health: healthOf([BMC], [alerting("nccl", "Slow")]) },
    "bad",
    "the rack: the new alert Slow",
  ],
  ["another version", { read: reading("1", 5) }, "bad", "a, b: NVOS is 1, not 2"],
  ["a rack in Error", { rack: rackIn("error") }, "bad", "the rack: it is in Error"],
  ["versions from before the check", { read: reading("2", 20) }, "unknown", "a, b: its versions have not been read"],
  [
    "health from before the check",
    { health: healthOf([good(OWN_SOURCES.bmc, 20)]) },
    "unknown",
    "a, b: its BMC has not been read",
  ],
  ["no health at all", { health: healthOf([]) }, "unknown", "a, b: its BMC has not been read"],
  [
    "a silent BMC",
    { health: healthOf([alerting(OWN_SOURCES.bmc, "BmcUnreachable")]) },
    "unknown",
    "a, b: its BMC has not been read",
  ],
  [
    "a silent NVOS",
    { health: healthOf([BMC, good(OWN_SOURCES.reachability, 20)]) },
    "unknown",
    "a, b: NVOS has not answered",
  ],
  [
    "good news that is stale",
    { health: healthOf([BMC, good("other", 9000)]) },
    "unknown",
    "a, b: the health source other is stale",
  ],
])("X44 the check of a wave, on %s", (_, facts, kind, message) => {
  const before = { alerts: alertKeys(rack, healthOf([BMC, TICKET])) };
  const usual = { row: { plan, before }, rack, read: reading("2", 5), health: healthOf([BMC]), since: ago(10) };
  expect(judgeRack({ ...usual, ...facts })).toEqual({ kind, message });
});
