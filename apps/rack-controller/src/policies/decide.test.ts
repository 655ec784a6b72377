import { describe, expect, test } from "vitest";
import { compareRack } from "./compare.ts";
import { judgePolicy } from "./decide.ts";
import { MAX_UPDATES } from "./racks.ts";

const now = new Date("2026-03-01T12:00:00Z");
const OWN = "FirmwarePolicy/fleet";
const PAUSE = { by: "ann", reason: "freeze", at: now.toISOString() };
const rack = (id: string, match = "differs", more = {}) => ({ id, match, detail: "BMC is 1, not 2", ...more });
const specOf = (digest: string, more = {}) => ({ mode: "enforce", manifest: { digest }, ...more });

function judge(racks, { policy = {}, ...rest } = {}) {
  const stored = { name: "fleet", spec: specOf("new"), pause: null, stop: null, checkedDigest: "new", seenRollback: 0 };
  const rollout = "rollout" in rest ? { id: "r1", digest: "new", source: "new" } : null;
  return judgePolicy({ policy: { ...stored, rollout, ...policy }, racks, now, ...rest });
}

function rolloutOf(state: string, racks: Record<string, string>, more = {}, cycle = "cycle") {
  const entries = Object.entries(racks).map(([id, own]) => [
    id,
    { state: own, operationId: own === "waiting" || own === "skipped" ? null : `${cycle}-${id}` },
  ]);
  const endedAt = state === "running" ? null : now;
  return {
    id: "r1",
    state,
    message: "",
    endedAt,
    cancelledBy: null,
    pause: null,
    stop: null,
    racks: new Map(entries),
    ...more,
  };
}

const standings = ({ racks }) => racks.map(({ standing, problem }) => [standing, problem]);

test("X45: report shows drift and starts nothing", () => {
  const racks = [rack("a"), rack("b", "matches"), rack("c", "unknown"), rack("d", "differs", { rival: "other" })];
  const verdict = judge(racks, { policy: { spec: specOf("new", { mode: "report" }) } });
  expect(verdict).toMatchObject({ start: [], readiness: { status: "False", reason: "Drift" } });
  expect(standings(verdict)).toEqual([
    ["differs", "drift"],
    ["matches", null],
    ["unknown", null],
    ["differs", "drift"],
  ]);
});

test("X45: enforce takes the racks that differ and are free, in order", () => {
  const verdict = judge([
    rack("z"),
    rack("b", "matches"),
    rack("c", "unknown"),
    rack("d", "differs", { otherWork: "a rollout" }),
    rack("e", "differs", { obstacle: "a switch is in Error" }),
    rack("f", "differs", { rival: "other" }),
    rack("g", "differs", { failedCycleId: "somebody's" }),
    rack("a"),
  ]);
  expect(verdict).toMatchObject({ start: ["z", "a"], readiness: { reason: "Updating", isFinal: false } });
  expect(standings(verdict).slice(2, 7)).toEqual([
    ["unknown", null],
    ["busy", null],
    ["unavailable", "drift"],
    ["conflict", "policyConflict"],
    ["unavailable", "drift"],
  ]);
});

test.for([
  [[rack("a", "matches")], "True", "Matches"],
  [[rack("a", "matches"), rack("b", "unknown")], "Unknown", "Unverified"],
  [[], "Unknown", "NoRacks"],
  [[rack("a", "differs", { isUnderRepair: true })], "False", "Waiting"],
  [[rack("a", "matches", { rival: "other" })], "False", "Conflict"],
  [[rack("a", "differs", { otherWork: "a cycle" })], "False", "Waiting"],
])("X45: only racks that all match are Ready (%#)", ([racks, status, reason]) => {
  expect(judge(racks)).toMatchObject({ start: [], readiness: { status, reason } });
});

test("X45: nothing is started beside its own rollout, or while it is paused", () => {
  const rollout = rolloutOf("running", { a: "running", b: "waiting" });
  const verdict = judge([rack("a", "unknown"), rack("b"), rack("new")], { rollout });
  expect(verdict).toMatchObject({ start: [], withdraw: false, stop: null });
  expect(standings(verdict)).toEqual([
    ["updating", null],
    ["queued", null],
    ["differs", null],
  ]);
  expect(judge([rack("a")], { policy: { pause: PAUSE } })).toMatchObject({
    start: [],
    readiness: { reason: "Paused" },
  });
});

test.for([
  ["has left it", []],
  ["gets a new tray", [rack("b", "differs", { isUnderRepair: true })]],
  ["has come under another", [rack("b", "differs", { rival: "other" })]],
])("X45: its rollout is withdrawn when a rack that waits %s", ([, others]) => {
  const rollout = rolloutOf("running", { a: "running", b: "waiting" });
  expect(judge([rack("a"), ...others], { rollout }).withdraw).toBe(true);
});

describe("X45: it waits for a person", () => {
  const failed = rolloutOf("failed", { a: "failed", b: "skipped" });
  const withdrawn = (more, racks = { a: "skipped" }) => rolloutOf("cancelled", racks, { cancelledBy: OWN, ...more });
  const { stop } = judge([rack("b")], { rollout: failed });

  test.for([
    ["failed", { rollout: failed }],
    ["failed", { rollout: withdrawn({}, { a: "failed" }) }],
    ["failed", { rollout: withdrawn({ stop: { code: "check" } }) }],
    ["cancelled", { rollout: withdrawn({ cancelledBy: "ann" }) }],
    ["paused", { rollout: withdrawn({ pause: PAUSE }) }],
    ["rolledBack", { rollback: { id: "r2", sequence: 2, requester: "ann" } }],
  ])("after a rollout that was %s (%#)", ([cause, facts]) => {
    const verdict = judge([rack("b")], facts);
    expect(verdict).toMatchObject({ start: [], stop: { cause }, readiness: { reason: "Stopped", isFinal: true } });
    expect(standings(verdict)).toEqual([["differs", "policyStopped"]]);
  });

  test("but not after it has withdrawn a rollout itself", () => {
    expect(judge([rack("b")], { rollout: withdrawn({ pause: { by: OWN } }) })).toMatchObject({
      start: ["b"],
      stop: null,
    });
  });

  test("also once the rollout has been forgotten, and whatever else of the spec changes", () => {
    const spec = specOf("new", { rollout: { max_failures: 9 } });
    expect(judge([rack("b")], { policy: { stop, spec } })).toMatchObject({ start: [], stop });
  });

  test("until another manifest is applied, or a person resumes the rollout", () => {
    expect(judge([rack("b")], { rollout: failed, policy: { stop, spec: specOf("newer") } }).start).toEqual(["b"]);
    const resumed = rolloutOf("running", { a: "failed", b: "waiting" });
    expect(judge([rack("b")], { rollout: resumed, policy: { stop } })).toMatchObject({ start: [], stop: null });
  });

  test("though the content at the manifest's address changes", () => {
    const url = "https://example.com/latest.json";
    const policy = {
      spec: specOf("", { manifest: { url, digest: "newer" } }),
      rollout: { digest: "new", source: url },
    };
    expect(judge([rack("b")], { rollout: failed, policy }).start).toEqual([]);
  });

  test("after a rollback, for which it withdraws a later rollout, and which it counts once", () => {
    const facts = {
      rollout: rolloutOf("running", { b: "waiting" }),
      rollback: { id: "r0", sequence: 2, requester: "ann" },
    };
    const first = judge([rack("b")], facts);
    expect(first.withdraw).toBe(true);
    expect(judge([rack("b")], { ...facts, policy: { seenRollback: 2, stop: first.stop } }).stop).toEqual(first.stop);
    expect(judge([rack("b")], { rollback: facts.rollback, policy: { seenRollback: 2 } }).start).toEqual(["b"]);
  });

  test("after a failover, whatever is applied", () => {
    const policy = { stop: { cause: "failover", message: "", at: "" }, spec: specOf("newer") };
    expect(judge([rack("b")], { policy })).toMatchObject({ start: [], stop: policy.stop });
  });
});

describe("X45: no rack is flashed without end", () => {
  const done = (cycle: string) => rolloutOf("succeeded", { a: "succeeded" }, {}, cycle);
  const pass = (match: string, earlier, rollout, policy = {}) =>
    judge([rack("a", match, { earlier })], { rollout, policy });

  test("one that differs after its update is left, however late that is read, until the manifest changes", () => {
    const [unread] = pass("unknown", undefined, done("first")).racks;
    const verdict = pass("differs", unread, done("first"));
    expect(verdict).toMatchObject({ start: [], racks: [{ updates: 1, problem: "notCured" }] });
    expect(pass("differs", verdict.racks[0], done("first"), { spec: specOf("newer") }).start).toEqual(["a"]);
  });

  test("one that keeps falling back is updated only so often", () => {
    let earlier: object | undefined;
    const started = [];
    for (let round = 1; round <= MAX_UPDATES; round++) {
      [earlier] = pass("matches", earlier, done(`cycle${round}`)).racks;
      started.push(pass("differs", earlier, done(`cycle${round}`)).start.length);
    }
    expect(started).toEqual([1, 1, 0]);
  });

  test("one that its own cycle left in Error is taken again once a person has resumed the policy", () => {
    const earlier = { operationId: "own", updates: 0, isUnproven: false };
    expect(judge([rack("a", "differs", { earlier, failedCycleId: "own" })]).start).toEqual(["a"]);
  });
});

test.for([
  [["2", "2"], [], "matches", ""],
  [["2", null], [], "unknown", "BMC has not been read (s1)"],
  [["1", null, "1"], [], "differs", "BMC is 1, not 2 (2 of 3 switches)"],
  [["2"], ["s9"], "unknown", "s9 has not appeared"],
])("X45: a rack with the versions %j, and without %j, %s", ([versions, missing, match, detail]) => {
  const switches = versions.map((BMC, index) => ({ name: `s${index}`, versions: { BMC } }));
  expect(compareRack(switches, missing, [{ component: "BMC", version: "2" }])).toEqual({ match, detail });
});
