import { attentionOf, BRING_UP, configureCertificateState, formatVersion, isManualWait } from "@signalbox/model";
import { expect, test } from "vitest";
import { explainMissing, explainSwitch } from "./explain.ts";

const ENTERED = new Date("2026-12-25T10:00:00Z");
const LATER = new Date("2026-12-25T10:01:00Z");
const SLA_END = new Date("2026-12-25T10:05:00Z");
const PAST_SLA = new Date(SLA_END.getTime() + 1);
const FAILURE = { step: "FetchInfo", code: "callFailed", cause: "it broke", jobId: "j1", backendMessage: "no space" };

const PLAIN = {
  id: "sw1",
  state: { state: "ready" },
  stateVersion: formatVersion(3, ENTERED.getTime() * 1000),
  slaEndsAt: null,
  now: LATER,
  outcome: null,
  retries: 0,
  pause: null,
  deleted: null,
  failure: null,
  bringUpFailure: null,
  reading: null,
  claim: null,
  findings: [],
  skippedSteps: [],
};

/** With the attention that the store's facts for such a switch would lead to. */
function explain(...parts: object[]) {
  const view = Object.assign({}, PLAIN, ...parts);
  const facts = {
    kind: "switch",
    stateSince: ENTERED,
    isManualWait: isManualWait(view.outcome),
    nvosPassword: view.passwordOwed ? (view.passwordSetter ? "setting" : "owed") : "set",
    identity: { doubts: [] },
    bmc: view.reading ?? {},
    call: view.claim?.call,
    recent: {},
    alerts: [],
    ...view,
  };
  return explainSwitch({ ...view, facts, attention: attentionOf(facts) });
}
const waiting = (state: object, reason?: string) => ({
  state,
  slaEndsAt: SLA_END,
  outcome: reason ? { outcome: "wait", reason } : null,
});
const onJob = waiting(configureCertificateState({ WaitForComplete: { job_id: "j1" } }), "the job has not ended");
const troubled = (problemCode: string, needsOperator: boolean) => ({
  problem: "it is silent",
  problemCode,
  needsOperator,
  problemSince: LATER,
});
const held = (call: object, kind = "firmware") => ({
  claim: {
    holder: { id: "op1", kind, requester: "ana", owner: { kind: "operation", id: "op1" } },
    isOpen: kind === "firmware",
    call: { action: "image", outcome: "running", jobId: "j1", sentAt: ENTERED.toISOString(), ...call },
  },
});
const UNKNOWN = { outcome: "unknown", heldUntil: SLA_END.toISOString() };
const HOURS_LATER = new Date("2026-12-25T12:00:01Z");
const OWED = { passwordOwed: "key" };
const ABANDON = {
  nextAction: { kind: "abandon-operation", operationId: "op1" },
  command: "signalbox operation abandon op1 --reason TEXT",
};
const saying = (text: string) => expect.stringContaining(text);

test.each([
  ["Ready", {}, { summary: "Ready", advice: "", failure: undefined, code: undefined }],
  [
    "powered off on purpose",
    { reading: { powerState: "off" }, recent: { power: "off" } },
    { summary: "Ready, and powered off" },
  ],
  [
    "slow to answer",
    { reading: troubled("bmcBusy", false) },
    { summary: "Ready, but it is silent", since: LATER, advice: saying("by itself") },
  ],
  ["new", waiting({ state: "created" }), { summary: "Created: waiting for the switch controller" }],
  [
    "waiting for a job",
    onJob,
    { summary: "Configuring/ConfigureCertificate/WaitForComplete: the job has not ended", advice: "" },
  ],
  [
    "waiting for its port",
    waiting(BRING_UP.Initializing, "no address"),
    { advice: saying("cable"), command: "signalbox import FILE" },
  ],
  [
    "X14: backing off",
    { ...waiting(BRING_UP.DisableMtls), outcome: { outcome: "error", err: "RMS is down" }, retries: 2 },
    { summary: "Configuring/DisableMtls/Start: RMS is down", code: "retrying", advice: saying("by itself") },
  ],
  [
    "X41: queueing to be read",
    { ...waiting(BRING_UP.Initializing), outcome: { outcome: "error", err: "too many are waiting" }, retries: 1 },
    { code: "retrying", advice: saying("by itself") },
  ],
  ["marked for deletion, but busy", { ...onJob, deleted: LATER }, { command: "signalbox switch delete sw1 --force" }],
])("a switch that is %s needs nobody", (_, view, wanted) => {
  expect(explain(view)).toMatchObject({ since: ENTERED, overdue: false, needsOperator: false, command: "", ...wanted });
});

test.each([
  [
    "X05: in Error during bring-up",
    { state: { state: "error", cause: "it broke" }, failure: FAILURE, bringUpFailure: FAILURE },
    {
      summary: "Error: it broke",
      code: "callFailed",
      nextAction: { kind: "resume", switchId: "sw1" },
      advice: saying("from FetchInfo"),
      failure: { step: "FetchInfo", code: "callFailed", jobId: "j1", backendMessage: "no space" },
    },
  ],
  [
    "X05: in Error after bring-up",
    { state: { state: "error", cause: "it broke" }, failure: { step: "Reset", cause: "it broke" } },
    { advice: saying("return to Ready"), failure: { step: "Reset", jobId: "", backendMessage: "" } },
  ],
  [
    "X03: in a manual wait",
    {
      ...onJob,
      outcome: { outcome: "error", err: "unknown", manual: true },
      failure: { ...FAILURE, step: "ConfigureCertificate" },
    },
    { summary: saying("WaitForComplete: unknown"), advice: saying("start ConfigureCertificate again") },
  ],
  [
    "X07: Ready but not usable",
    { bringUpFailure: FAILURE },
    { summary: saying("Not done: FetchInfo, Validating, BomValidating") },
  ],
  [
    "behind a new BMC certificate",
    { reading: troubled("bmcCertificateChanged", true) },
    { command: "signalbox switch trust-bmc sw1" },
  ],
  [
    "behind a certificate that no CA signed",
    { reading: troubled("bmcUntrusted", true) },
    { command: "signalbox import FILE" },
  ],
  ["owed a password that nobody will set", OWED, { code: "passwordOwed", summary: saying("not usable") }],
  [
    "behind a refused login",
    { reading: troubled("bmcLoginRefused", true) },
    { command: "signalbox credential set bmc sw1" },
  ],
])("a switch that is %s needs an operator, and names the command", (_, view, wanted) => {
  expect(explain(view)).toMatchObject({ needsOperator: true, command: "signalbox switch resume sw1", ...wanted });
});

test.each([
  ["a job", { ...onJob, ...held({}, "bring-up") }, "the job j1"],
  ["the controller", waiting({ state: "created" }), "are running"],
  ["a port", waiting(BRING_UP.Initializing, "no address"), "cable"],
])("a wait for %s is overdue just after its limit, and not before", (_, view, advice) => {
  expect(explain(view, { now: SLA_END }).overdue).toBe(false);
  expect(explain(view, { now: PAST_SLA })).toMatchObject({ overdue: true, code: "overdue", advice: saying(advice) });
});

const wiping = waiting({
  state: "decommissioning",
  decommissioning_state: { state: "waitingfornvosfactoryreset", job_id: "j1" },
});

test.each([
  ["an overdue job of its bring-up", [onJob, held({}, "bring-up"), { now: PAST_SLA }], "overdue"],
  [
    "an overdue job that delays its deletion",
    [onJob, held({}, "bring-up"), { now: PAST_SLA, deleted: LATER }],
    "overdue",
  ],
  ["an overdue factory reset", [wiping, held({}, "decommission"), { now: PAST_SLA }], "overdue"],
  ["a direct update that has run for hours", [held({}), OWED, { now: HOURS_LATER }], "overdue"],
  ["a flash whose outcome is unknown", [held(UNKNOWN), OWED, { passwordSetter: "op1" }], "outcomeUnknown"],
  ["such a flash, in Error", [held(UNKNOWN), { state: { state: "error", cause: "" }, failure: FAILURE }], "callFailed"],
])("a switch that is held by %s advises abandoning its holder", (_, parts, code) => {
  expect(explain(...parts)).toMatchObject({ code, ...ABANDON });
});

test.each([
  ["a job within its time", [onJob, held({}, "bring-up")]],
  ["a call that has no answer yet", [onJob, held({ outcome: "in_flight" }, "bring-up"), { now: PAST_SLA }]],
  ["a write of configuration", [held(UNKNOWN, "configuration")]],
])("nobody is advised to abandon %s", (_, parts) => {
  expect(explain(...parts).nextAction).toBeUndefined();
});

test("a password that a running update is about to set needs nobody", () => {
  expect(explain(OWED, { passwordSetter: "op1" })).toMatchObject({
    code: "passwordOwed",
    needsOperator: false,
    nextAction: { kind: "wait", operationId: "op1" },
  });
});

test.each([
  ["past its limit", { ...onJob, now: PAST_SLA }],
  ["in Error", { state: { state: "error", cause: "it broke" } }],
])("P07: a paused switch pages nobody, even %s", (_, view) => {
  expect(explain(view, { pause: { by: "ana", reason: "recabling", at: LATER.toISOString() } })).toMatchObject({
    summary: saying("paused by ana: recabling"),
    since: LATER,
    overdue: false,
    needsOperator: false,
    command: "signalbox switch unpause sw1",
  });
});

test.each([
  [{ problem: null }, { summary: saying("about to be asked"), needsOperator: false }],
  [troubled("bmcUnreachable", false), { summary: saying("has not appeared: it is silent"), since: LATER, command: "" }],
  [troubled("bmcCertificateChanged", true), { needsOperator: true, command: "signalbox switch trust-bmc MAC" }],
])("an expected switch that has not appeared says why: $problem", (exploration, wanted) => {
  const attention = attentionOf({ kind: "expected-switch", bmc: { problemSince: null, ...exploration }, now: LATER });
  expect(explainMissing({ bmcMac: "MAC", exploration }, attention)).toMatchObject(wanted);
});

const HOT = { source: "bmc", id: "Temp", message: "97 C", in_alert_since: LATER.toISOString(), classifications: [] };

test.each([
  ["silent", { reading: { ...troubled("bmcUnreachable", false), reachable: false } }, "Ready, but it is silent"],
  ["off unasked", { reading: { powerState: "off" } }, "Ready, but it is powered off, and nobody asked for that"],
  ["hot", { alerts: [HOT] }, "Ready, but it has the health alert Temp: 97 C (from bmc)"],
  [
    "hot during its bring-up",
    { ...waiting({ state: "created" }), alerts: [HOT] },
    "Created: waiting for the switch controller; and it has the health alert Temp: 97 C (from bmc)",
  ],
  [
    "wet and paused",
    { leakSince: LATER, pause: { by: "ana", reason: "recabling", at: ENTERED.toISOString() } },
    "Ready, paused by ana: recabling; and a leak is reported",
  ],
])("X37: a switch that is %s says so, and since when", (_, view, summary) => {
  expect(explain(view)).toMatchObject({ summary, since: LATER, needsOperator: true });
});
