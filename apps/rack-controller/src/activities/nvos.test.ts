import { nvosState } from "@signalbox/model";
import { describe, expect } from "vitest";
import { answer, aPlan, each, FAILS, held, IDS, jobs, NO_MANAGER, passwords, scenarios } from "../scenario.fixture.ts";

const shows = (status) => ({ nvosUpdateStatus: { status, cycle_id: "c2" } });
const failed = (cause: string) => shows({ failed: { cause: expect.stringContaining(cause) } });
const WAITS = "NVOSUpdate/WaitForComplete";

describe("Start", () => {
  scenarios(
    { record: { state: nvosState("Start") }, cycle: { members: IDS } },
    {
      "R27 no manifest": {
        given: { cycle: { plan: aPlan(undefined, { nvos: undefined }) } },
        ends: "ConfigureNmxCluster/Start",
        calls: [],
      },
      "R27 no switch in scope": { given: { cycle: { scope: [] } }, ends: "ConfigureNmxCluster/Start", calls: [] },
      "R28 no component manager": { given: { policy: NO_MANAGER }, ...FAILS },
      "R28 the token is missing": { replies: answer("incomplete"), ...FAILS },
      "R28 RMS finds the request invalid": { replies: answer("invalid"), ...FAILS, says: "RMS said so" },
      "R29 a call that never left is tried again": {
        replies: answer("rejected"),
        ends: "retry",
        record: { callKey: null },
      },
      "R29 X24 one whose outcome is unknown is not, and goes on to the passwords": {
        replies: answer("unknown"),
        ends: WAITS,
        switches: each(shows("inprogress")),
      },
      "R30 accepted": {
        ends: WAITS,
        requests: { submit: { key: "c2/image/1", action: { kind: "image", digest: "d1" } } },
        switches: each(shows("started")),
      },
    },
  );
});

describe("WaitForComplete", () => {
  const keys = (table) => ({ submitEach: Object.entries(table).map(([id, key]) => ({ key, switchIds: [id] })) });
  const done = { status: "completed", jobId: "p", message: "", attempt: 1 };
  scenarios(
    { record: { state: nvosState("WaitForComplete") }, cycle: { members: IDS, imageJobs: each({}) } },
    {
      "R31 no password is touched while its image is unfinished, and no result is shown": {
        replies: jobs("running"),
        ends: "wait",
        calls: ["getCall"],
        switches: each(shows("inprogress")),
      },
      "R31 X31 a slow image holds up no other switch's password, and only it is waited for": {
        replies: jobs("completed", { a: "running" }),
        ends: "wait",
        says: "has not ended on 1/3 switches: tray-a",
        requests: keys({ b: "c2/password/b/1", c: "c2/password/c/1" }),
        switches: { a: shows("inprogress"), b: shows("completed"), c: shows("completed") },
      },
      "X32 an image that may still be installing gets no password yet, and fails the cycle": {
        replies: jobs("completed", { a: "held" }),
        ...FAILS,
        requests: keys({ b: "c2/password/b/1", c: "c2/password/c/1" }),
        record: { cycle: { imageJobs: { a: { status: "failed", isHeld: true } } } },
      },
      "R32 an image that was never sent owes no password": {
        replies: jobs("completed", { a: "rejected" }),
        ...FAILS,
        requests: keys({ b: "c2/password/b/1", c: "c2/password/c/1" }),
      },
      "R31 no component manager": { given: { policy: NO_MANAGER }, ...FAILS },
      "R32 every password is recovered, even after an image that failed": {
        replies: { ...jobs("completed", { b: "failed" }), ...passwords("running", { c: "completed" }) },
        ends: "wait",
        requests: keys({ a: "c2/password/a/1", b: "c2/password/b/1", c: "c2/password/c/1" }),
        switches: { a: shows("inprogress"), b: shows("inprogress"), c: shows("completed") },
      },
      "R32 a lost password job gets a new attempt": {
        replies: passwords("completed", { b: "lost" }),
        ends: "retry",
        record: { cycle: { passwordJobs: { a: { status: "completed" }, b: { status: "pending", attempt: 2 } } } },
      },
      "R32 which alone is sent, under a new key": {
        given: { cycle: { passwordJobs: { a: done, b: { status: "pending", attempt: 2 }, c: done } } },
        requests: keys({ b: "c2/password/b/2" }),
      },
      "R32 a refusal is a retry under the same key": {
        replies: passwords("completed", { b: "rejected" }),
        ends: "retry",
        record: { cycle: { passwordJobs: { b: { attempt: 1 } } } },
      },
      "R32 a switch that has left the rack is not waited for": {
        given: { switches: { c: null } },
        ...FAILS,
        says: "c: the switch is no longer in the rack",
      },
      "R33 a password job failed": {
        replies: passwords("completed", { b: "failed" }),
        ...FAILS,
        says: "1/3 switches: tray-b (b): the password job failed",
      },
      "R34 an image failed": {
        replies: jobs("completed", { b: "failed" }),
        ...FAILS,
        says: "1/3 switches: tray-b (b): the image job failed",
        switches: { a: shows("completed"), b: failed("RMS said so") },
      },
      "R34 X22 the failed switch gets to see that before the rack fails": {
        given: { switches: { b: held("WaitingForNVOSUpgrade") } },
        replies: jobs("completed", { b: "failed" }),
        ends: "wait",
        switches: { b: failed("RMS said so") },
      },
      "R34 X24 the outcome of the image call was unknown": {
        replies: jobs("unknown"),
        ...FAILS,
        calls: ["getCall", "submitEach"],
        says: "the outcome of the image call is unknown",
      },
      "R35 all completed": { ends: "ConfigureNmxCluster/Start", switches: each(shows("completed")) },
    },
  );
});
