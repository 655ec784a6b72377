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
      "R28 the token is missing": { replies: answer("INCOMPLETE"), ...FAILS },
      "R28 RMS finds the request invalid": { replies: answer("FAILED"), ...FAILS, says: "RMS said so" },
      "R29 a call that never left is tried again": {
        replies: answer("REJECTED"),
        ends: "retry",
        record: { callKey: null },
      },
      "R29 X24 one whose outcome is unknown is not, and goes on to the passwords": {
        replies: answer("UNKNOWN"),
        ends: WAITS,
        switches: each(shows("inprogress")),
      },
      "R30 accepted": {
        ends: WAITS,
        requests: { submitRack: { key: "c2/image/1", action: { $case: "image", value: { manifestDigest: "d1" } } } },
        switches: each(shows("started")),
      },
    },
  );
});

describe("WaitForComplete", () => {
  const keys = (table) => ({ recoverPasswords: expect.objectContaining({ keys: table }) });
  const done = { status: "completed", jobId: "p", message: "", attempt: 1 };
  scenarios(
    { record: { state: nvosState("WaitForComplete") }, cycle: { members: IDS, imageJobs: each({}) } },
    {
      "R31 no password is touched while an image is unfinished, and no result is shown": {
        replies: jobs("COMPLETED", { a: "RUNNING", b: "FAILED" }),
        ends: "wait",
        calls: ["getRackCall"],
        switches: each(shows("inprogress")),
      },
      "R31 no component manager": { given: { policy: NO_MANAGER }, ...FAILS },
      "R32 every password is recovered, even after an image that failed": {
        replies: { ...jobs("COMPLETED", { b: "FAILED" }), ...passwords("RUNNING", { c: "COMPLETED" }) },
        ends: "wait",
        requests: keys({ a: "c2/password/a/1", b: "c2/password/b/1", c: "c2/password/c/1" }),
        switches: { a: shows("inprogress"), b: shows("inprogress"), c: shows("completed") },
      },
      "R32 a lost password job gets a new attempt": {
        replies: passwords("COMPLETED", { b: "LOST" }),
        ends: "retry",
        record: { cycle: { passwordJobs: { a: { status: "completed" }, b: { status: "pending", attempt: 2 } } } },
      },
      "R32 which alone is sent, under a new key": {
        given: { cycle: { passwordJobs: { a: done, b: { status: "pending", attempt: 2 }, c: done } } },
        requests: keys({ b: "c2/password/b/2" }),
      },
      "R32 a refusal is a retry under the same key": {
        replies: passwords("COMPLETED", { b: "REJECTED" }),
        ends: "retry",
        record: { cycle: { passwordJobs: { b: { attempt: 1 } } } },
      },
      "R32 a switch that has left the rack is not waited for": {
        given: { switches: { c: null } },
        ...FAILS,
        says: "c: the switch is no longer in the rack",
      },
      "R33 a password job failed": {
        replies: passwords("COMPLETED", { b: "FAILED" }),
        ...FAILS,
        says: "1/3 switches: tray-b (b): the password job failed",
      },
      "R34 an image failed": {
        replies: jobs("COMPLETED", { b: "FAILED" }),
        ...FAILS,
        says: "1/3 switches: tray-b (b): the image job failed",
        switches: { a: shows("completed"), b: failed("RMS said so") },
      },
      "R34 X22 the failed switch gets to see that before the rack fails": {
        given: { switches: { b: held("WaitingForNVOSUpgrade") } },
        replies: jobs("COMPLETED", { b: "FAILED" }),
        ends: "wait",
        switches: { b: failed("RMS said so") },
      },
      "R34 X24 the outcome of the image call was unknown": {
        replies: jobs("UNKNOWN"),
        ...FAILS,
        calls: ["getRackCall", "recoverPasswords"],
        says: "the outcome of the image call is unknown",
      },
      "R35 all completed": { ends: "ConfigureNmxCluster/Start", switches: each(shows("completed")) },
    },
  );
});
