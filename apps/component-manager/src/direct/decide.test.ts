import {
  leavesPasswordUnsent,
  newPlan,
  newSwitchUpdate,
  nvosSteps,
  passwordPlan,
  stepKey,
  updateSteps,
} from "@signalbox/model";
import { playPass } from "@signalbox/reconciler/testing";
import { expect, test } from "vitest";
import { afterResult, decide } from "./decide.ts";

const MAC = "02:00:00:01:00:01";
const [IMAGE, PASSWORD, FIRMWARE] = [0, 1, 2];
const update = (at: number, rest = {}) => newPlan(MAC, updateSteps("d", [], false), { at, ...rest });
const restart = newPlan(MAC, [{ kind: "power", action: "restart" }]);
const call = (outcome: string, rest = {}) => ({ outcome, message: "why", ...rest });
const job = (outcome: string, message = "") => ({ outcome, jobId: "j1", message });
const after = (plan, result) => afterResult(plan, result).patch;

test.each([
  ["in_flight", "running", "the restart call has no answer yet", undefined],
  ["completed", "succeeded", "the backend accepted restart", undefined],
  ["unknown", "failed", "the outcome of the restart call is unknown: why", "outcomeUnknown"],
  ["failed", "failed", "the restart call failed: why", "callFailed"],
  ["rejected", "failed", "the restart call was not sent: why", "rejected"],
  ["invalid", "failed", "the restart call was not sent: why", "rejected"],
  ["unsupported", "failed", "the restart call was not sent: why", "unsupported"],
  ["incomplete", "failed", "the restart call was not sent: why", "incomplete"],
])("a call that is %s leaves its operation %s", (outcome, state, message, code) => {
  const progress = after(restart, call(outcome));
  expect([progress.state, progress.message, progress.code]).toEqual([state, message, code]);
});

test.each(["queued", "running", "verifying"])("a job that is %s is looked at again later", (jobStatus) => {
  expect(afterResult(update(FIRMWARE), job(jobStatus))).toMatchObject({
    kind: "wait",
    patch: { state: "running", plan: { at: FIRMWARE, jobStatus } },
  });
});

test("X48 each step follows at once, under a key of its own, and only the last one ends the update", () => {
  const second = afterResult(update(IMAGE, { refusals: 3 }), job("completed"));
  expect(second).toMatchObject({ kind: "continue", patch: { state: "running", plan: { at: PASSWORD, refusals: 0 } } });
  const third = after(second.patch.plan, job("completed"));
  expect([update(IMAGE), second.patch.plan, third.plan].map((plan) => stepKey("op", plan))).toEqual([
    "op/1/image",
    "op/2/password",
    "op/3/firmware",
  ]);
  expect(after(third.plan, job("completed"))).toMatchObject({ state: "succeeded", message: "the update is complete" });
});

test("X48 a plan that was stored with the firmware first keeps that order", () => {
  const steps = [{ kind: "firmware", digest: "d", components: [], force: false }, ...nvosSteps("d")];
  const walk = [0, 1, 2].map((at) => after(newPlan(MAC, steps, { at }), job("completed")));
  expect(walk.map(({ state, plan }) => `${state} ${stepKey("op", plan)}`)).toEqual([
    "running op/2/image",
    "running op/3/password",
    "succeeded op/3/password",
  ]);
});

test.each([
  ["is new", { versions: { NVOS: "2" } }, { state: "running", plan: { at: FIRMWARE } }],
  ["cannot be read at all", { versions: {} }, { state: "running", plan: { at: FIRMWARE } }],
  ["is silent", { versions: {}, isSilent: true }, { state: "running", plan: { at: PASSWORD } }],
  ["stays old", { versions: { NVOS: "1" } }, { code: "versionMismatch", plan: { at: PASSWORD } }, 0],
])("X48 X40 the firmware follows only once NVOS has been checked: it %s", (_, reading, wanted, timeoutMs = 60_000) => {
  const both = ["NVOS", "BMC"].map((component) => ({ component, version: "2" }));
  const old = { NVOS: "1", BMC: "1" };
  const plan = update(PASSWORD, { update: { wanted: both, versions: newSwitchUpdate("sw", old, both) } });
  const read = { reading: { ...reading, versions: { BMC: old.BMC, ...reading.versions } }, now: new Date(), timeoutMs };
  const { decision } = playPass({ decide }, { id: "op", plan }, (name) =>
    name === "getCall" ? job("completed") : read,
  );
  expect(decision.patch).toMatchObject(wanted);
});

test("X31 an update that is cut short owes a password job only between its image and that job", () => {
  const owes = (at: number, action: string) => leavesPasswordUnsent(update(at), { action });
  expect([owes(IMAGE, "image"), owes(PASSWORD, "image")]).toEqual([true, true]);
  expect([owes(PASSWORD, "password"), owes(FIRMWARE, "firmware")]).toEqual([false, false]);
});

const MISHAPS = [
  ["fails", job("failed", "no space"), "callFailed"],
  ["is forgotten", job("unknown", "not found"), "outcomeUnknown"],
  ["has an unknown outcome", call("unknown"), "outcomeUnknown"],
  ["is abandoned", job("abandoned", "abandoned by ada"), "abandoned"],
] as const;

test.each(MISHAPS)("firmware that %s ends the update, and is not sent again", (_, result, code) => {
  expect(after(update(FIRMWARE), result)).toMatchObject({ state: "failed", code, plan: { at: FIRMWARE } });
});

test.each(MISHAPS)("X31 an image that %s is reported after the password step, however that ends", (_, result, code) => {
  const { state, plan } = after(update(IMAGE), result);
  expect([state, plan.at]).toEqual(["running", PASSWORD]);
  expect(after(plan, job("completed"))).toMatchObject({
    state: "failed",
    code,
    message: expect.stringContaining(result.message),
  });
  expect(after(plan, job("failed", "refused")).message).toContain(
    `${result.message}; then the password job j1 failed: refused`,
  );
});

test.each([FIRMWARE, IMAGE])(
  "X32 flash %i, whose outcome is unknown, keeps its operation open until its deadline",
  (at) => {
    expect(after(update(at), call("unknown", { heldUntil: "2026-03-04T07:00:00.000Z" }))).toMatchObject({
      state: "running",
      plan: { at, blockedBy: "outcomeUnknown" },
    });
  },
);

test("X31 a password job that is lost is sent again under a new key", () => {
  const { state, plan } = after(update(PASSWORD), job("unknown"));
  expect([state, stepKey("op", plan)]).toEqual(["running", "op/2/password/2"]);
});

test("X14 a later step is tried again for 30 rejections, and fails at the next", () => {
  const last = after(update(FIRMWARE, { refusals: 29 }), call("rejected"));
  expect(last).toMatchObject({ state: "running", plan: { at: FIRMWARE } });
  expect(after(last.plan, call("rejected"))).toMatchObject({ state: "failed", code: "rejected" });
});

test.each([update(PASSWORD, { refusals: 30 }), passwordPlan(MAC)])(
  "X31 a password that is owed is never given up",
  (plan) => {
    expect(after(plan, call("rejected"))).toMatchObject({ state: "running", plan: { refusals: plan.refusals } });
  },
);

test("P07 a pause uses up no tries, and is forgotten once the step is sent", () => {
  const { state, plan } = after(update(FIRMWARE, { refusals: 30 }), call("rejected", { refusal: { code: "paused" } }));
  expect({ state, plan }).toMatchObject({ state: "running", plan: { refusals: 30, blockedBy: "paused" } });
  expect(after(plan, job("queued")).plan.blockedBy).toBeUndefined();
});

test.each([
  ["a first step is left to the API for a while", update(IMAGE), 0, ["getCall"]],
  ["and is then withdrawn, never sent", update(IMAGE), 120_000, ["getCall", "withdraw"]],
  ["a later step is sent", update(FIRMWARE), 0, ["getCall", "send"]],
  ["an owed password is sent", passwordPlan(MAC), 0, ["getCall", "send"]],
  ["a flash that a rack began is never sent", update(IMAGE, { sentAs: ["c/image/1"] }), 120_000, ["getCall"]],
])("with nothing in the ledger, %s", (_, plan, ageMs, calls) => {
  const { requests } = playPass({ decide }, { id: "op", plan, ageMs }, (name) =>
    name === "send" ? job("queued") : undefined,
  );
  expect(Object.keys(requests)).toEqual(calls);
});
