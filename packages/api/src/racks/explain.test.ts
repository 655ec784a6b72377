import { attentionOf } from "@signalbox/model";
import { expect, test } from "vitest";
import { explainRack, explainRackWork } from "./explain.ts";

const now = new Date("2026-12-25T10:00:00Z");
const record = {
  id: "rack-01",
  state: { state: "error", cause: "a switch failed", recovery_policy: "components_ready" },
  stateVersion: "V3-T1772600767000000",
};

test.for([
  ["error", { needsOperator: true, command: "signalbox switch resume --rack=rack-01" }],
  ["fetchinfo", { needsOperator: false, advice: "See what a waits for.", command: "signalbox explain a" }],
  ["ready", { needsOperator: false, advice: expect.stringMatching(/^Wait/), command: "" }],
])("a rack in Error says what to do while its switch is in %s", ([state, expected]) => {
  const members = [{ id: "a", name: "a", state: { state }, bringUpFailure: null }];
  const stuckMembers = Number(state === "error");
  const facts = { kind: "rack", ...record, alerts: [], slaEndsAt: null, members: 1, stuckMembers, unseen: [], now };
  expect(
    explainRack({ record, members, claims: { byMac: new Map(), now }, attention: attentionOf(facts) }),
  ).toMatchObject({
    code: "switchUnusable",
    ...expected,
  });
});

const READY = { state: { state: "ready" }, fabricMembers: ["a"] };
const FAILED = {
  state: { ...record.state, recovery_policy: "maintenance_request_required" },
  failureCode: "terminated",
};
const RUNNING = { outcome: "running" };
const UNKNOWN = { outcome: "unknown", heldUntil: "2026-12-25T11:00:00Z" };

test.for([
  ["Ready", "is sound", READY, null, null, undefined, undefined],
  ["Ready", "is owed a password", READY, "key", null, "switchUnusable", "resume-switches"],
  ["Ready", "is taking an image", READY, "key", RUNNING, "switchUnusable", "explain"],
  ["Ready", "has lost a flash's reply", READY, null, UNKNOWN, "outcomeUnknown", "abandon-operation"],
  ["terminated", "is sound", FAILED, null, null, "terminated", "upgrade-rack"],
  ["terminated", "is owed a password", FAILED, "key", null, "terminated", "resume-switches"],
  ["terminated", "is taking an image", FAILED, "key", RUNNING, "terminated", "explain"],
  ["terminated", "has lost a flash's reply", FAILED, "key", UNKNOWN, "terminated", "abandon-operation"],
])("a rack that is %s, and whose switch %s, advises what would work", ([, , own, passwordOwed, call, code, kind]) => {
  const members = [
    { id: "a", name: "a", bmcMac: "MAC", state: { state: "ready" }, bringUpFailure: null, passwordOwed },
  ];
  const holder = { id: "op1", kind: "firmware", requester: "ana", owner: { kind: "operation", id: "op1" } };
  const claim = { holder, isOpen: true, call: { action: "image", sentAt: now.toISOString(), ...call } };
  const claims = { byMac: new Map(call ? [["MAC", claim]] : []), now };
  const passwordSetters = new Map(call ? [["a", "op1"]] : []);
  const explanation = explainRackWork({
    record: { ...record, ...own },
    members,
    claims,
    unlevel: [],
    replacementIds: [],
    passwordSetters,
  });
  expect([explanation.code, explanation.nextAction?.kind]).toEqual([code, kind]);
});
