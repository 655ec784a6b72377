import { firmwareState, firmwareTokenPath } from "@signalbox/model";
import { describe, expect, test } from "vitest";
import {
  answer,
  aPlan,
  aRack,
  each,
  FAILS,
  failsWith,
  held,
  IDS,
  IN_ERROR,
  jobs,
  MANIFEST,
  NO_MANAGER,
  NOW,
  OVERDUE,
  PAUSED,
  PROFILE,
  pass,
  scenarios,
} from "../scenario.fixture.ts";

const shows = (status) => ({ firmwareUpgradeStatus: { status, cycle_id: "c2" } });
const failed = (cause: string) => shows({ failed: { cause: expect.stringContaining(cause) } });

describe("planning a rack's ingestion", () => {
  const profile = { ...PROFILE, firmware_object: { url: "http://files/m.json", access_token_credential: "vendor" } };
  const base = { record: { state: firmwareState("Start") }, cycle: { plan: null, scope: null }, profile };
  scenarios(base, {
    "R17 the profile gives the manifest and names the token": {
      calls: ["profileManifest"],
      dueInMs: 0,
      record: { cycle: { plan: { firmware: { manifest: MANIFEST }, tokenPath: firmwareTokenPath("vendor") } } },
    },
    "R17 a manifest that cannot be fetched is a retry, and no switch is asked": {
      replies: { profileManifest: new Error("it answered 503") },
      ends: "retry",
      switches: each({ reprovisioningRequested: null }),
    },
    "R17 X23 until the deadline": {
      given: { record: OVERDUE },
      replies: { profileManifest: new Error("it answered 503") },
      ...FAILS,
      says: "it answered 503",
    },
  });

  test("R18 R27 without a firmware_object, no switch is asked until the fabric's turn", () => {
    const planned = pass(aRack({ ...base, profile: PROFILE }));
    const firmware = pass(planned.next);
    const nvos = pass(firmware.next);
    expect([firmware.ends, nvos.ends]).toEqual(["NVOSUpdate/Start", "ConfigureNmxCluster/Start"]);
    expect(nvos.switches).toMatchObject(each({ reprovisioningRequested: null }));
    expect(pass(nvos.next).switches.a.reprovisioningRequested.activities).toEqual(["ConfigureNmxCluster"]);
  });

  test.each([
    ["nsm", "the nsm backend does not support it"],
    ["mock", "the mock backend does not support it"],
    [undefined, "the site has no component manager"],
  ])("X25 on the backend %s everything is skipped and recorded", (backend, why) => {
    const passes = [pass(aRack({ ...base, policy: { backend } }))];
    while (passes.at(-1).ends !== "Ready" && passes.length < 10) passes.push(pass(passes.at(-1).next));
    expect(passes.flatMap(({ calls, effects }) => [...calls, ...Object.keys(effects.writes ?? {})])).toEqual([]);
    expect(passes.at(-1)).toMatchObject({
      operation: { state: "succeeded", message: expect.stringContaining(`ConfigureNmxCluster is skipped: ${why}`) },
      record: { cycle: { plan: { skipped: { FirmwareUpgrade: why, NvosUpdate: why } } } },
    });
  });
});

describe("Start", () => {
  const plan = aPlan(undefined, { firmware: { manifest: MANIFEST, components: ["BMC"], force: true }, tokenPath: "t" });
  scenarios(
    { record: { state: firmwareState("Start") }, cycle: { members: IDS, plan } },
    {
      "R18 a rack with no switch": {
        given: { cycle: { members: null, scope: [] }, switches: { all: null } },
        ends: "NVOSUpdate/Start",
      },
      "R19 no component manager": { given: { policy: NO_MANAGER }, ...FAILS, calls: [] },
      "R19 the token is missing": {
        replies: answer("incomplete"),
        ...failsWith("incomplete"),
        says: "changed nothing: RMS said so",
      },
      "R19 the backend cannot do it": { replies: answer("unsupported"), ...failsWith("unsupported") },
      "R20 a refusal for good names the switches, and leaves them unharmed": {
        replies: answer("invalid"),
        ...failsWith("rejected"),
        says: "tray-a, tray-b, tray-c",
        switches: each({ firmwareUpgradeStatus: null }),
      },
      "R20 X24 an unknown outcome fails the cycle and its switches": {
        replies: answer("unknown"),
        ...FAILS,
        switches: each(failed("the outcome of the firmware call is unknown")),
      },
      "R20 X24 a call that provably never left is tried again": {
        replies: answer("rejected"),
        ends: "retry",
        record: { callKey: null },
      },
      "X24 a call that may have left is asked about under the same key, though a switch has been paused since": {
        given: { record: { callKey: "c2/firmware/1" }, switches: { b: PAUSED } },
        replies: answer("in_flight"),
        ends: "wait",
        requests: { submit: { key: "c2/firmware/1" } },
      },
      "R21 accepted, for the switches in scope": {
        given: { cycle: { scope: ["a", "c"] } },
        ends: "FirmwareUpgrade/WaitForComplete",
        requests: {
          submit: {
            switchIds: ["a", "c"],
            action: { kind: "firmware", digest: "d1", components: ["BMC"], force: true },
            tokenPath: "t",
          },
        },
        switches: {
          a: { firmwareUpgradeStatus: { status: "started", task_id: "job-a" } },
          b: { firmwareUpgradeStatus: null },
        },
      },
      "R21 a switch that RMS did not admit starts as failed": {
        replies: answer("queued", { b: "rejected" }),
        ends: "FirmwareUpgrade/WaitForComplete",
        switches: { a: shows("started"), b: failed("was not sent") },
      },
    },
  );
});

describe("WaitForComplete", () => {
  const earlier = "2026-03-04T05:00:00.000Z";
  const waiting = held("WaitingForRackFirmwareUpgrade");
  scenarios(
    { record: { state: firmwareState("WaitForComplete") }, cycle: { members: IDS, firmwareJobs: each({}) } },
    {
      "R22 each switch shows its own job": {
        given: { switches: { c: { firmwareUpgradeStatus: { cycle_id: "c2", started_at: earlier } } } },
        replies: jobs("completed", { a: "queued", b: "running" }),
        ends: "wait",
        says: "2/3 switches: tray-a, tray-b",
        switches: {
          a: shows("started"),
          b: { firmwareUpgradeStatus: { status: "inprogress", ended_at: null } },
          c: { firmwareUpgradeStatus: { status: "completed", started_at: earlier, ended_at: NOW.toISOString() } },
        },
      },
      "R22 no component manager": { given: { policy: NO_MANAGER }, ...FAILS },
      "R23 a failure does not end the wait for the others": {
        replies: jobs("running", { a: "failed" }),
        ends: "wait",
        switches: { a: failed("RMS said so") },
      },
      "R23 it waits for a switch to take up its result": {
        given: { switches: { b: waiting } },
        ends: "wait",
        says: "tray-b",
      },
      "R23 but not for one that is paused": {
        given: { switches: { b: { ...waiting, ...PAUSED } } },
        ends: "NVOSUpdate/Start",
      },
      "R24 the failed switches are counted and named": {
        given: { switches: { a: IN_ERROR, c: IN_ERROR } },
        replies: jobs("completed", { c: "failed", a: "failed" }),
        ...failsWith("callFailed"),
        switches: { a: { firmwareUpgradeStatus: { code: "callFailed" } } },
        says: "failed on 2/3 switches: tray-a (a), tray-c (c): the firmware job failed: RMS said so",
      },
      "R25 all completed": { ends: "NVOSUpdate/Start", switches: each(shows("completed")) },
      "R25 with nothing more selected": { given: { cycle: { plan: aPlan(["FirmwareUpgrade"]) } }, ends: "Completed" },
      "X23 a lost job is an unknown outcome, and is not sent again": {
        replies: jobs("completed", { b: "lost" }),
        ...FAILS,
        calls: ["getCall"],
        says: "tray-b (b): the outcome of the firmware job is unknown",
      },
      "an unknown outcome beside a failure gives the cycle its code": {
        replies: jobs("completed", { a: "failed", b: "lost" }),
        ...failsWith("outcomeUnknown"),
      },
      "X23 the deadline names the switch that is not done": {
        given: { record: OVERDUE },
        replies: jobs("completed", { b: "running" }),
        ...FAILS,
        says: "1/3 switches: tray-b",
      },
    },
  );
});
