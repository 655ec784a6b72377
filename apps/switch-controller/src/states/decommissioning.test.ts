import { ResetKind } from "@signalbox/proto/internal";
import { describe, expect, test } from "vitest";
import {
  answer,
  aSwitch,
  BMC_MAC,
  edited,
  job,
  NO_MANAGER,
  NOW,
  PRIMARY_MAC,
  pass,
  scenarios,
  settle,
} from "../scenario.fixture.ts";

const at = (step: string, rest = {}) => ({
  state: { state: "decommissioning", decommissioning_state: { state: step.toLowerCase(), ...rest } },
});
const to = (step: string) => ({ ends: `Decommissioning/${step}`, record: { resolution: null } });
const resolved = (choice: string) => ({ record: { resolution: { choice, by: "ops" } } });
const known = (facts) => ({ readSuppressions: { addresses: [], ...facts } });
const bmcAnswer = (outcome: string) => ({ resetBmc: { outcome: outcome, message: "" } });

describe("SuppressingSiteExplorer", () => {
  const suppress = [{ mac: BMC_MAC, subsystem: "site_explorer" }];
  scenarios(at("SuppressingSiteExplorer"), {
    "S58 the suppression is recorded, and waited for": { replies: known({}), ends: "wait", suppress },
    "S58 acknowledged": to("FactoryResetNvos"),
    "S58 what is missing is retried, and is no Error": { given: { expected: null }, ends: "retry" },
    "X06 waived": { given: resolved("waive"), replies: known({}), ...to("FactoryResetNvos"), suppress },
  });
});

describe("FactoryResetNvos", () => {
  scenarios(at("FactoryResetNvos"), {
    "S59 the job's id is kept": {
      requests: { submit: { action: { kind: "factory-reset" } } },
      record: at("WaitingForNvosFactoryReset", { job_id: "job-7" }),
    },
    "S60 an unknown outcome": {
      replies: answer("unknown", "timed out"),
      record: at("NvosFactoryResetOutcomeUnknown", { error: "timed out" }),
    },
    "S60 a rejection": { replies: answer("rejected"), ends: "retry" },
    "S60 a missing login": { replies: answer("incomplete"), ends: "retry" },
    "S60 no component manager": { given: { policy: NO_MANAGER }, ends: "retry", calls: [] },
  });
});

describe("WaitingForNvosFactoryReset", () => {
  scenarios(at("WaitingForNvosFactoryReset", { job_id: "job-7" }), {
    "S61 a running job": { replies: job("running"), ends: "wait", says: "job-7" },
    "S61 no answer": { replies: { getCall: new Error("no answer") }, ends: "retry" },
    "S62 a failed job": { replies: job("failed"), ends: "manual", record: { failure: { jobId: "job-7" } } },
    "S63 a completed job": to("SuppressingNvosDhcp"),
    "X32 an abandoned job waits for an operator's word": { replies: job("abandoned"), ends: "manual" },
    "X06 a lost job": { replies: job("unknown"), ends: "manual" },
    "X06 it happened": { given: resolved("happened"), replies: job("failed"), ...to("SuppressingNvosDhcp") },
    "X06 do it again": { given: resolved("again"), replies: job("unknown"), ...to("FactoryResetNvos") },
  });
});

describe("NvosFactoryResetOutcomeUnknown", () => {
  scenarios(at("NvosFactoryResetOutcomeUnknown", { error: "timed out" }), {
    "S64 nothing is sent again, not even on Resume": {
      given: { record: { resumeRequested: { started: false } } },
      ends: "manual",
      says: "timed out",
      calls: [],
    },
    "X06 it happened": { given: resolved("happened"), ...to("SuppressingNvosDhcp") },
    "X06 do it again": { given: resolved("again"), ...to("FactoryResetNvos") },
  });
});

describe.each([
  { step: "SuppressingNvosDhcp", mac: PRIMARY_MAC, next: "RebootingSwitch" },
  { step: "SuppressingBmcDhcp", mac: BMC_MAC, next: "FactoryResetBmc" },
])("$step", ({ step, mac, next }) => {
  const followed = (agoMs: number, loadedAt = null) =>
    known({ hasFollower: true, dhcp: { requestedAt: new Date(NOW.getTime() - agoMs), loadedAt } });
  scenarios(at(step), {
    "S65 S69 the suppression is recorded": { replies: known({}), ...to(next), suppress: [{ mac, subsystem: "dhcp" }] },
    "S65 S69 a DHCP server is given time to load it": { replies: followed(9_999), ends: "wait", dueInMs: 1 },
    "S65 S69 but no more than ten seconds": { replies: followed(10_000), ...to(next) },
    "S65 S69 loaded": { replies: followed(0, NOW), ...to(next) },
  });
});

describe.each([
  { step: "RebootingSwitch", kind: ResetKind.RESTART_SYSTEM, next: "WaitingForNvosDhcpAcknowledgement" },
  { step: "FactoryResetBmc", kind: ResetKind.FACTORY_RESET_BMC, next: "WaitingForBmcDhcpAcknowledgement" },
])("$step", ({ step, kind, next }) => {
  scenarios(at(step), {
    "S66 S70 acceptance by the BMC is enough": {
      ...to(next),
      calls: ["claim", "resetBmc"],
      requests: { resetBmc: { kind } },
    },
    "X30 nothing is sent while the gate refuses": {
      replies: { claim: [{ code: "claimed", message: "op-1" }] },
      ends: "retry",
      calls: ["claim"],
    },
    "S66 S70 a rejection": { replies: bmcAnswer("rejected"), ends: "retry" },
    "S66 S70 no address": { given: { bmcIp: null }, ends: "retry", calls: [] },
    "X06 a failure": { replies: bmcAnswer("failed"), ends: "manual" },
    "X06 it happened": { given: resolved("happened"), ...to(next), calls: [] },
  });

  test("X30 X43 a try that got no answer is only looked up while the gate refuses, and later has the same key", () => {
    const unanswered = pass(aSwitch({ record: at(step) }), { resetBmc: new Error("no answer") });
    const { key } = unanswered.requests.resetBmc;
    const held = (outcome) =>
      pass(unanswered.next, { claim: [{ code: "held", message: "job-1" }], ...bmcAnswer(outcome) });
    const requests = { resetBmc: { key, withheldBecause: "job-1" } };
    expect(held("rejected")).toMatchObject({ ends: "retry", requests, record: { callKey: null } });
    expect(held("completed")).toMatchObject({ ...to(next), requests });
    expect(held("unknown")).toMatchObject({ ends: "manual", requests });
    expect(pass(held("rejected").next).requests.resetBmc).toMatchObject({ key, withheldBecause: "" });
  });

  test("X06 an unknown outcome keeps its key until an operator asks for it again, and then gets one new key", () => {
    const unknown = (facts) => pass(facts, bmcAnswer("unknown"));
    const first = unknown(aSwitch({ record: at(step) }));
    const woken = unknown(first.next);
    const again = unknown(unknown(edited(woken.next, resolved("again").record)).next);
    const passes = [first, woken, again, unknown(again.next)];
    const keys = passes.map(({ requests }) => requests.resetBmc.key);
    expect(passes.map(({ ends }) => ends)).toEqual(["manual", "manual", "manual", "manual"]);
    expect(keys.map((key) => keys.indexOf(key))).toEqual([0, 0, 2, 2]);
  });
});

describe.each([
  { step: "WaitingForNvosDhcpAcknowledgement", mac: PRIMARY_MAC, next: "SuppressingBmcDhcp" },
  { step: "WaitingForBmcDhcpAcknowledgement", mac: BMC_MAC, next: "DeletingManagedCredentials" },
])("$step", ({ step, mac, next }) => {
  const holding = (address: string, isStatic: boolean) => known({ addresses: [{ address, isStatic }] });
  scenarios(at(step), {
    "S67 S71 no known address": { replies: known({}), ends: "wait", says: mac, requests: { readSuppressions: mac } },
    "S67 S71 a leased address": { replies: holding("127.9.0.1", false), ends: "wait" },
    "S67 S71 a fixed address in a network that DHCP serves": { replies: holding("127.8.0.1", true), ends: "wait" },
    "S68 S72 a fixed address elsewhere needs no acknowledgement": { replies: holding("127.9.0.1", true), ...to(next) },
    "S68 S72 acknowledged": to(next),
    "X06 waived": { given: resolved("waive"), replies: known({}), ...to(next) },
  });
});

describe("the end", () => {
  scenarios(at("DeletingManagedCredentials"), {
    "S73 only the switch's own logins are deleted, and its BMC is forgotten": {
      ...to("Decommissioned"),
      requests: {
        deleteLogins: [
          `machines/bmc/${BMC_MAC}/root`,
          `switch_nvos/${BMC_MAC}/admin`,
          `signalbox/first-login/${BMC_MAC}`,
          `signalbox/gateway/new-login/${BMC_MAC}`,
        ],
        forgetBmc: { mac: BMC_MAC },
      },
      operations: [{ slot: "decommission", state: "succeeded" }],
    },
    "S73 a vault that does not answer": { replies: { deleteLogins: new Error("no answer") }, ends: "retry" },
    "S74 Decommissioned is idle": { given: { record: at("Decommissioned") }, ends: "idle", calls: [] },
    "X10 it can be deleted": { given: { record: { ...at("Decommissioned"), deleted: NOW } }, ends: "Deleting" },
  });
});

test("from Ready to Decommissioned, each reset is sent once and the phase stays", () => {
  const { passes, path, record } = settle(aSwitch({ record: { decommissionRequested: true } }));
  expect(path.slice(-2)).toEqual(["Decommissioning/Decommissioned", "idle"]);
  const sent = passes.flatMap(({ requests }) => requests.submit?.action.kind ?? requests.resetBmc?.kind ?? []);
  expect(sent).toEqual(["factory-reset", ResetKind.RESTART_SYSTEM, ResetKind.FACTORY_RESET_BMC]);
  expect(record.phase).toBe("Running");
});
