import { expect, test } from "vitest";
import { afterEntry, afterRefusal, keyOf, type Plan, type Step } from "./plan.ts";

const UPDATE: Step[] = [
  { kind: "firmware", digest: "d", components: [], force: false },
  { kind: "image", digest: "d" },
  { kind: "password" },
];
const [FIRMWARE, IMAGE, PASSWORD] = [0, 1, 2];

const update = (at: number, rest = {}): Plan => ({
  bmcMac: "02:00:00:01:00:01",
  steps: UPDATE,
  at,
  refusals: 0,
  secrets: [],
  ...rest,
});
const restart = update(0, { steps: [{ kind: "power", action: "restart" }] });
const call = (status: string, message = "why") => ({ status, message, jobId: null, jobStatus: null });
const job = (jobStatus: string, message = "") => ({ status: "accepted", jobId: "j1", jobStatus, message });

test.each([
  ["in_flight", "running", "the restart call has no answer yet"],
  ["accepted", "succeeded", "the backend accepted restart"],
  ["unknown", "failed", "the outcome of restart is unknown: why"],
  ["failed", "failed", "restart failed: why"],
  ["rejected", "failed", "restart was not sent: why"],
  ["invalid", "failed", "restart was not sent: why"],
  ["unsupported", "failed", "restart was not sent: why"],
  ["withdrawn", "failed", "restart was not sent: why"],
])("a call that is %s leaves its operation %s", (status, state, message) => {
  expect(afterEntry(restart, call(status))).toMatchObject({ state, message, plan: { at: 0 } });
});

test.each(["queued", "running", "verifying"])("a job that is %s is looked at again later", (jobStatus) => {
  const progress = afterEntry(update(FIRMWARE), job(jobStatus));
  expect(progress).toMatchObject({ state: "running", plan: { at: FIRMWARE, jobStatus } });
  expect(progress.dueInMs).toBeGreaterThan(0);
});

test("each step follows at once, under a key of its own, and only the last one ends the update", () => {
  const second = afterEntry(update(FIRMWARE, { refusals: 3 }), job("completed"));
  expect(second).toMatchObject({ state: "running", dueInMs: 0, plan: { at: IMAGE, refusals: 0 } });
  const third = afterEntry(second.plan, job("completed"));
  expect([update(FIRMWARE), second.plan, third.plan].map((plan) => keyOf("op", plan))).toEqual([
    "op/1/firmware",
    "op/2/image",
    "op/3/password",
  ]);
  expect(afterEntry(third.plan, job("completed"))).toMatchObject({
    state: "succeeded",
    message: "the update is complete",
  });
});

const MISHAPS = [
  ["fails", job("failed", "no space"), "job j1 failed: no space"],
  ["is forgotten", job("lost", "not found"), "is unknown: not found"],
  ["has an unknown outcome", call("unknown"), "is unknown: why"],
] as const;

test.each(MISHAPS)("firmware that %s ends the update, and is not sent again", (_, entry, text) => {
  expect(afterEntry(update(FIRMWARE), entry)).toMatchObject({
    state: "failed",
    message: expect.stringContaining(text),
  });
});

test.each(MISHAPS)("an image that %s is reported after the password step, however that ends", (_, entry, text) => {
  const { state, plan } = afterEntry(update(IMAGE), entry);
  expect([state, plan.at]).toEqual(["running", PASSWORD]);
  expect(afterEntry(plan, job("completed"))).toMatchObject({ state: "failed", message: expect.stringContaining(text) });
  expect(afterEntry(plan, job("failed", "refused")).message).toContain(
    `${text}; then the password job j1 failed: refused`,
  );
});

test("X14: a later step is tried again after a pause for 30 rejections, and fails at the next", () => {
  const last = afterEntry(update(IMAGE, { refusals: 29 }), call("rejected", "busy"));
  expect(last).toMatchObject({ state: "running", dueInMs: 10_000, plan: { at: IMAGE } });
  expect(afterEntry(last.plan, call("rejected", "busy"))).toMatchObject({
    state: "failed",
    message: "the image step was not sent: busy",
  });
});

test("P07: a pause uses up no tries, and is forgotten once the step is sent", () => {
  const { state, plan } = afterRefusal(update(IMAGE, { refusals: 30 }), "the switch is paused", true);
  expect({ state, plan }).toMatchObject({ state: "running", plan: { refusals: 30, awaitsUnpause: true } });
  expect(afterEntry(plan, job("queued")).plan.awaitsUnpause).toBe(false);
});
