import { Operation, OperationState, Rack, Switch } from "@signalbox/proto/api";
import { SwitchState } from "@signalbox/proto/simulator";
import { expect, test } from "vitest";
import {
  harmed,
  lockouts,
  lostPasswords,
  misdirected,
  repeatedCalls,
  stranded,
  unexplained,
  unpublished,
  withoutResult,
} from "./guarantees.ts";

const MAC = "02:00:00:01:00:0a";
const since = new Date(0);
const aSwitch = (fields = {}) =>
  Switch.create({
    id: "s",
    name: "s",
    rackId: "r",
    bmcMac: MAC.toUpperCase(),
    state: "Ready",
    usable: true,
    ...fields,
  });
const anOperation = (fields = {}) =>
  Operation.create({ id: "o", state: OperationState.SUCCEEDED, endedAt: since, message: "done", ...fields });
const snapshot = (parts = {}) => ({ switches: [aSwitch()], racks: [], operations: [], lagging: [], ...parts });
const device = (counts = {}) => SwitchState.create({ spec: { bmcMac: MAC }, jobsSubmitted: {}, ...counts });

const restart = anOperation({ kind: "restart", switchId: "s" });
const upgrade = anOperation({ kind: "rack-maintenance", rackId: "r" });

test.for([
  ["one restart for one request", [restart], { restarts: 1 }, undefined],
  ["none for one that failed", [{ ...restart, state: OperationState.FAILED }], {}, undefined],
  ["two for one", [restart], { restarts: 2 }, "2 restarts for 1 requests"],
  ["none for one that succeeded", [restart], {}, "0 restarts"],
  ["a reset that nobody asked for", [], { nvosResets: 1 }, "1 NVOS resets for 0"],
  ["a second flash", [upgrade], { jobsSubmitted: { firmware: 2, image: 1 } }, "2 firmware jobs for 1"],
])("A: %s", ([, operations, counts, violation]) => {
  const found = repeatedCalls(snapshot({ operations }), [device(counts)], new Set());
  expect(found).toEqual(violation ? [expect.stringContaining(violation)] : []);
});

test("I X31: every switch that is not retired must take both of the vault's passwords", () => {
  const devices = [device({ nvosPassword: "n", bmcPassword: "b" })];
  const storing = (passwords) => new Map([["s", passwords]]);
  expect(lostPasswords(snapshot(), devices, storing({ nvos: "n", bmc: "b" }))).toEqual([]);
  expect(lostPasswords(snapshot(), devices, storing({ nvos: "n", bmc: "old" }))).toEqual([
    "I: s does not take the vault's BMC password",
  ]);
  expect(lostPasswords(snapshot(), devices, new Map())).toHaveLength(2);
  const switches = [aSwitch({ state: "Decommissioning/Decommissioned" })];
  expect(lostPasswords(snapshot({ switches }), devices, new Map())).toEqual([]);
});

test("I: an account that was locked is a violation, even if it is free again", () => {
  expect(lockouts([device(), device({ nvosLockouts: 1, nvosLocked: false }), device({ bmcLockouts: 2 })])).toEqual([
    `I: the NVOS account of ${MAC} was locked`,
    `I: the BMC account of ${MAC} was locked`,
  ]);
});

test("A: a repair of the fabric is no reason for a flash", () => {
  const flashed = device({ jobsSubmitted: { firmware: 1 } });
  expect(repeatedCalls(snapshot({ operations: [upgrade] }), [flashed], new Set(["o"]))).toHaveLength(1);
});

test.for([
  ["1 2 3", 0],
  ["1 2 1 2 3", 0],
  ["1 3", 1],
  ["1 3 2", 1],
  ["1 2", 1],
  ["1 2 3 4", 1],
  ["1 2 2:other 3", 1],
])("B: the events %s have %i violations", ([events, violations]) => {
  const seen = events.split(" ").map((messageId) => ({ subject: "s", version: messageId[0], messageId }));
  expect(unpublished(new Map([["s", ["1", "2", "3"]]]), seen, "the stream")).toHaveLength(violations);
});

test("C: an operation that is gone, or has not ended", () => {
  expect(withoutResult(snapshot({ operations: [restart] }), new Set(["o"]))).toEqual([]);
  const open = snapshot({ operations: [{ ...restart, endedAt: undefined }] });
  expect(withoutResult(open, new Set(["gone"]))).toHaveLength(2);
});

test("D: a wait needs a reason and a time, and a stuck one advice", () => {
  const waiting = (explanation) => unexplained(snapshot({ switches: [aSwitch({ state: "FetchInfo", explanation })] }));
  expect(waiting({ summary: "busy", since })).toEqual([]);
  expect(waiting({ summary: "busy" })).toHaveLength(1);
  expect(waiting({ summary: "busy", since, needsOperator: true })).toHaveLength(1);
});

test("E: a switch that is missing or not usable, and a full rack that is not Ready", () => {
  const racks = [Rack.create({ state: "Error", wantedSwitches: 1, switches: [{ state: "Ready" }] })];
  expect(stranded(snapshot(), 1)).toEqual([]);
  expect(stranded(snapshot({ switches: [aSwitch({ usable: false })], racks }), 2)).toHaveLength(3);
  expect(stranded(snapshot({ lagging: [{ switchName: "s", family: "bmc" }] }), 1)).toHaveLength(1);
});

test("F: an Error, an intervention or an unknown outcome", () => {
  const operations = [restart, { ...restart, message: "the outcome is unknown" }];
  expect(harmed(snapshot({ operations }), ["s: failed"], { resume: 1 })).toHaveLength(3);
});

test("G: a call that was meant for another tray is a violation", () => {
  expect(misdirected([device(), device({ callsForOthers: ["ForceRestart for other"] })])).toEqual([
    `G: ${MAC} got ForceRestart for other`,
  ]);
});
