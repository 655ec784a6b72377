import { BRING_UP, configureCertificateState, formatVersion } from "@signalbox/model";
import { expect, test } from "vitest";
import { explainMissing, explainSwitch } from "./explain.ts";

const ENTERED = new Date("2026-12-25T10:00:00Z");
const LATER = new Date("2026-12-25T10:01:00Z");
const SLA_END = new Date("2026-12-25T10:05:00Z");
const PAST_SLA = new Date(SLA_END.getTime() + 1);
const PINNED = "the BMC's certificate is not trusted: it is AB, but CD is pinned";
const FAILURE = { step: "FetchInfo", cause: "it broke", jobId: "j1", backendMessage: "no space" };

const explain = (...parts: object[]) =>
  explainSwitch(
    Object.assign(
      {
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
        findings: [],
        skippedSteps: [],
      },
      ...parts,
    ),
  );
const waiting = (state: object, reason?: string) => ({
  state,
  slaEndsAt: SLA_END,
  outcome: reason ? { outcome: "wait", reason } : null,
});
const onJob = waiting(configureCertificateState({ WaitForComplete: { job_id: "j1" } }), "the job has not ended");
const troubled = (problem: string, needsOperator: boolean) => ({ problem, needsOperator, problemSince: LATER });
const saying = (text: string) => expect.stringContaining(text);

test.each([
  ["Ready", {}, { summary: "Ready", advice: "", failure: undefined }],
  ["powered off", { reading: { powerState: "off" } }, { summary: "Ready, and powered off" }],
  [
    "out of reach",
    { reading: troubled("it is silent", false) },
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
    { summary: "Configuring/DisableMtls/Start: RMS is down", advice: saying("by itself") },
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
      advice: saying("from FetchInfo"),
      failure: { step: "FetchInfo", jobId: "j1", backendMessage: "no space" },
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
  ["behind a new BMC certificate", { reading: troubled(PINNED, true) }, { command: "signalbox switch trust-bmc sw1" }],
  ["behind a refused login", { reading: troubled("it refused the login", true) }, { command: "signalbox import FILE" }],
])("a switch that is %s needs an operator, and names the command", (_, view, wanted) => {
  expect(explain(view)).toMatchObject({ needsOperator: true, command: "signalbox switch resume sw1", ...wanted });
});

test.each([
  ["a job", onJob, "the job j1"],
  ["the controller", waiting({ state: "created" }), "are running"],
  ["a port", waiting(BRING_UP.Initializing, "no address"), "cable"],
])("a wait for %s is overdue just after its limit, and not before", (_, view, advice) => {
  expect(explain(view, { now: SLA_END }).overdue).toBe(false);
  expect(explain(view, { now: PAST_SLA })).toMatchObject({ overdue: true, advice: saying(advice) });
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
  [troubled("it is silent", false), { summary: saying("has not appeared: it is silent"), since: LATER, command: "" }],
  [troubled(PINNED, true), { needsOperator: true, command: "signalbox switch trust-bmc MAC" }],
])("an expected switch that has not appeared says why: $problem", (exploration, wanted) => {
  expect(explainMissing({ bmcMac: "MAC", exploration })).toMatchObject(wanted);
});
