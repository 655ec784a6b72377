import { expect, test } from "vitest";
import { planCycle } from "./cycle.ts";
import { joiningUnlevel } from "./cycle-request.ts";
import { noObstacles } from "./gate.ts";
import { gapsOf, rackVersions, whyDisagrees } from "./level.ts";
import { isRetired } from "./rack-record.ts";
import { nextMove } from "./replacement.ts";
import { retirementResult } from "./retirement.ts";

const now = new Date("2026-01-01T12:00:00Z");
const LEVEL = { NVOS: "2.0", BMC: "20", SSD: "one make" };
const member = (id: string, more = {}) => ({
  ...{ id, name: id, bmcMac: id, state: { state: "ready" }, pause: null, outcome: null, bringUpFailure: null },
  ...{ maintenanceRequested: null, fabricManagerStatus: null, ...more },
});
const update = (component: string, version: string) => ({ manifest: {}, wanted: [{ component, version }] });
const PLANS = {
  nvos: planCycle({ selected: ["NvosUpdate"], nvos: update("NVOS", "2.0") }),
  firmware: planCycle({ selected: ["FirmwareUpgrade"], firmware: update("BMC", "20") }),
  fabric: planCycle({ selected: ["ConfigureNmxCluster"] }),
};
const done = { id: "c", state: "succeeded" };
const HELD = { ...noObstacles(now), holds: new Map([["new", [{ rackId: "r", holder: "job", reason: "training" }]]]) };

function moveOf({ runs = {}, peerRuns = LEVEL, plan = {}, rack = {}, tray = member("new"), others = [], ...rest }) {
  return nextMove({
    plan: { bmcMac: "new", old: {}, plans: PLANS, step: "versions", since: now.toISOString(), ...plan },
    expected: {},
    tray,
    rack: { id: "r", state: { state: "ready" }, fabricMembers: ["peer", "old"], ...rack },
    members: [member("peer"), ...(tray ? [tray] : []), ...others],
    versions: new Map(Object.entries({ peer: peerRuns, new: { ...LEVEL, ...runs }, other: { ...LEVEL, BMC: "1" } })),
    reading: { isOwed: false, problem: null },
    cycles: {},
    missingMacs: [],
    replacingMacs: ["new"],
    obstacles: noObstacles(now),
    now,
    ...rest,
  });
}

const requests = (step: string) => ({ kind: "request", step });
const fails = (code: string) => ({ kind: "end", state: "failed", code });
const unread = { runs: { BMC: null }, reading: { isOwed: false, problem: "silent" } };
const taken = { tray: member("new", { fabricManagerStatus: { cycle_id: "c" } }), cycles: { nvos: done } };
const takenBy = (state: string) => ({ fabricMembers: ["peer", "new"], cycle: { id: "c" }, state: { state } });

test.for([
  ["has not appeared", { tray: null }, { kind: "wait", step: "discovery" }],
  ["is in Error", { tray: member("new", { state: { state: "error" } }) }, { step: "bring-up", needsOperator: true }],
  [
    "is busy for a moment after its first update",
    {
      tray: member("new", { state: { state: "maintenance", operation: { operation: "poweron" } } }),
      cycles: { nvos: done },
    },
    { kind: "wait", wantsRack: true },
  ],
  ["is no longer expected", { expected: null }, fails("removed")],
  ["is level, but for its disk", { runs: { SSD: "another make" } }, requests("fabric")],
  ["differs in everything", { runs: { NVOS: "1.0", BMC: "1" } }, { ...requests("nvos"), scope: ["new"] }],
  ["has newer firmware", { runs: { BMC: "30" } }, requests("firmware")],
  ["seems level, and owes a reading", { reading: { isOwed: true } }, { kind: "wait", step: "versions" }],
  ["cannot be read", unread, { kind: "wait", nextAction: { kind: "refresh" } }],
  ["has long been unread", { ...unread, plan: { since: "2026-01-01T11:00:00Z" } }, { needsOperator: true }],
  ["is in a rack that is unread", { peerRuns: {} }, { kind: "wait", nextAction: { switchId: "peer" } }],
  ["still differs after its update", { runs: { BMC: "1" }, cycles: { firmware: done } }, fails("versionMismatch")],
  ["gives no version after its update", { runs: { BMC: null }, cycles: { firmware: done } }, fails("unconfirmed")],
  ["differs, with no manifest", { runs: { BMC: "1" }, plan: { plans: {} } }, fails("versionMismatch")],
  ["is in a rack that was upgraded meanwhile", { peerRuns: { ...LEVEL, BMC: "30" } }, fails("badManifest")],
  ["is in a held rack", { obstacles: HELD }, { kind: "wait", code: "held", wantsRack: true, needsOperator: false }],
  ["is in a paused rack", { rack: { pause: { by: "ann" } } }, { code: "rackPaused", wantsRack: false }],
  [
    "has an unlevel neighbour that was added by hand",
    { others: [member("other")] },
    { step: "fabric", needsOperator: true },
  ],
  [
    "has a neighbour that is still to be put in",
    { missingMacs: ["other"], replacingMacs: ["new", "other"] },
    { kind: "wait", step: "fabric" },
  ],
  ["was taken in by another cycle", { ...taken, rack: takenBy("ready") }, { state: "succeeded" }],
  ["was taken in by a cycle that failed", { ...taken, rack: takenBy("error") }, requests("fabric")],
  ["was in this fabric in an earlier life", { rack: takenBy("ready") }, requests("fabric")],
])("X49 what comes next for a new tray that %s", ([, facts, move]) => {
  expect(moveOf(facts)).toMatchObject(move);
});

test("X49 a manifest agrees only with switches that were read to run it", () => {
  const wanted = [{ component: "BMC", version: "20" }];
  expect(whyDisagrees(wanted, [LEVEL, {}])).toBeUndefined();
  expect(whyDisagrees(wanted, [LEVEL, { BMC: "1" }])).toBe("has BMC 20, where a switch runs 1");
  expect(whyDisagrees(wanted, [{}])).toContain("no version that can be compared");
});

test("X49 a cycle that configures the fabric must have the update that a tray lacks", () => {
  const unlevel = [{ tray: member("new"), gaps: gapsOf({ ...LEVEL, NVOS: "1.0" }, rackVersions([LEVEL])) }];
  const joining = (selected: string[], scope = ["new"]) =>
    joiningUnlevel({ plan: { selected, skipped: {} }, scope }, unlevel).length;
  expect(joining(["FirmwareUpgrade", "ConfigureNmxCluster"])).toBe(1);
  expect(joining(["NvosUpdate", "ConfigureNmxCluster"], ["peer"])).toBe(1);
  expect(joining(["NvosUpdate", "ConfigureNmxCluster"])).toBe(0);
  expect(joining(["FirmwareUpgrade"])).toBe(0);
});

test("X26 a rack is retired when it has no switch, and awaits none that could appear", () => {
  expect(isRetired({ members: [], missing: [{ isSuppressed: true }] })).toBe(true);
  expect(isRetired({ members: [], missing: [{ isSuppressed: false }] })).toBe(false);
  expect(isRetired({ members: [{}], missing: [] })).toBe(false);
});

test("a rack's decommissioning ends with its last switch, and names those that were not wiped", () => {
  const wiped = { name: "a", state: null, operation: { state: "succeeded" } };
  const removed = {
    name: "b",
    state: null,
    operation: { state: "failed", code: "removed", message: "it was removed" },
  };
  const waiting = { name: "c", state: { state: "ready" }, operation: { state: "pending" } };
  expect(retirementResult([wiped, removed, waiting]).state).toBe("running");
  expect(retirementResult([wiped, removed])).toEqual({
    state: "failed",
    code: "removed",
    message: "1 of 2 switches are decommissioned; not b: it was removed",
  });
});
