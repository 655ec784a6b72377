import { firmwareState, nvosState } from "@signalbox/model";
import { describe, expect } from "vitest";
import { aPlan, each, failsWith, held, IDS, jobs, MANIFEST, NOW, OVERDUE, scenarios } from "../scenario.fixture.ts";

const plan = aPlan(undefined, {
  firmware: { manifest: MANIFEST, components: [], force: false, wanted: [{ component: "BMC", version: "2" }] },
  nvos: { manifest: MANIFEST, wanted: [{ component: "NVOS", version: "2" }] },
});
const runs = (version: string) => ({ versions: { BMC: version, NVOS: version } });
const SILENT = { versions: {}, problem: "it is unreachable", isSilent: true };
const reads = (usual: object, others = {}) => ({
  readVersions: (ids) => Object.fromEntries(ids.map((id) => [id, others[id] ?? usual])),
});
const versions = (checks = {}) => each({ name: "tray", before: { BMC: "1", NVOS: "1" }, checks });
const openFor = (ms: number) => ({ since: new Date(NOW.getTime() - ms).toISOString(), isFinal: false, components: [] });
const RUNNING = each({ status: "in_progress", jobId: "j", message: "" });
const shows = (status) => ({ firmwareUpgradeStatus: { status } });

describe("before an update", () => {
  scenarios(
    { record: { state: firmwareState("Start") }, cycle: { plan, members: IDS } },
    {
      "X40 the versions are stored before anything is sent": {
        replies: reads(runs("1"), { b: SILENT }),
        calls: ["readVersions"],
        dueInMs: 0,
        record: { cycle: { versions: { a: { name: "tray-a", before: { BMC: "1", NVOS: "1" } }, b: { before: {} } } } },
      },
      "X40 they are read once": { given: { cycle: { versions: versions() } }, calls: ["submit"] },
      "X40 a call that may have been sent is not preceded by a reading": {
        given: { record: { callKey: "c2/firmware/1" } },
        calls: ["submit"],
      },
    },
  );
});

describe("after a firmware job", () => {
  const cycle = { plan, members: IDS, firmwareJobs: RUNNING, versions: versions() };
  scenarios(
    { record: { state: firmwareState("WaitForComplete"), slaEndsAt: null }, cycle },
    {
      "X40 the cycle goes on when every switch runs the target": {
        replies: reads(runs("2")),
        ends: "NVOSUpdate/Start",
      },
      "X40 only switches whose job has completed are read": {
        replies: { ...jobs("running", { b: "completed", c: "failed" }), ...reads(runs("2")) },
        requests: { readVersions: ["b"] },
      },
      "X40 a switch that is silent, or still gives the old version, is waited for": {
        replies: reads(runs("2"), { b: SILENT, c: runs("1") }),
        ends: "wait",
        says: "checking its versions: it is unreachable",
        switches: { a: shows("completed"), b: shows("inprogress"), c: shows("inprogress") },
      },
      "X40 the old version fails the cycle once it has lasted": {
        given: { cycle: { versions: versions({ firmware: openFor(30_000) }) } },
        replies: reads(runs("2"), { c: runs("1") }),
        ...failsWith("versionMismatch"),
        says: "BMC is 1, not 2",
      },
      "X40 silence that has lasted leaves the update unverified": {
        given: { cycle: { versions: versions({ firmware: openFor(300_000) }) } },
        replies: reads(SILENT),
        ends: "NVOSUpdate/Start",
        record: { cycle: { versions: { a: { checks: { firmware: { components: [{ match: "unknown" }] } } } } } },
      },
      "X40 the step's deadline ends the waiting, and does not fail jobs that have completed": {
        given: { record: OVERDUE },
        replies: reads(SILENT),
        ends: "NVOSUpdate/Start",
      },
      "X40 a check that has ended is not made again": {
        given: { cycle: { versions: versions({ firmware: { ...openFor(0), isFinal: true } }) } },
        calls: ["getCall"],
      },
    },
  );
});

describe("after an image", () => {
  const cycle = { plan, members: IDS, imageJobs: RUNNING, versions: versions({ nvos: openFor(30_000) }) };
  scenarios(
    { record: { state: nvosState("WaitForComplete"), slaEndsAt: null }, cycle, switches: { all: held() } },
    {
      "X40 NVOS is read after its password job": {
        replies: reads(runs("1")),
        calls: ["getCall", "submitEach", "readVersions"],
        ...failsWith("versionMismatch"),
        switches: { a: { nvosUpdateStatus: { status: { failed: { cause: expect.stringContaining("NVOS is 1") } } } } },
      },
    },
  );
});
