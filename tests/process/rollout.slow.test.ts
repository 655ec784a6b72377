// Twenty racks of two switches, on two replicas of every service.
import { subscribe } from "@signalbox/client";
import { Activity, RackWork, StartRolloutRequest, SwitchFilter } from "@signalbox/proto/api";
import { FaultKind, firmwareManifest, JobKind } from "@signalbox/simulator";
import { simulatedSite } from "@signalbox/testing/site";
import { afterAll, beforeAll, expect, test, vi } from "vitest";

const RACKS = 20;
const LIMIT = 3;
const SLOWLY = { interval: 200, timeout: 110_000 };

const overrides = { rack_profiles: { NVL72: { rack_capabilities: { switch: { count: 2 } } } } };
const site = await simulatedSite({ racks: RACKS, overrides });
afterAll(() => site[Symbol.asyncDispose]());
const running = await site.up("--replicas", "2");
const { client } = running;
const { simulator, inventory } = site;
const rackIds = inventory.expectedRacks.expected_racks.map(({ rack_id }) => rack_id);
const specs = inventory.switches.filter(({ tray }) => tray < 2);

async function untilAllReady() {
  const ready = { filter: { rackIds: [], labelSelector: "", states: ["ready"] }, pageSize: RACKS, pageToken: "" };
  const isUp = async () =>
    (await client.racks.listRacks(ready)).racks.length === RACKS &&
    (await client.switches.getSiteStatus({})).usable === specs.length;
  await vi.waitUntil(isUp, SLOWLY);
}

beforeAll(async () => {
  const { expectedSwitches } = inventory;
  expectedSwitches.expected_switches = expectedSwitches.expected_switches.filter((_, index) =>
    specs.includes(inventory.switches[index]),
  );
  await site.importRacks();
  await untilAllReady();
});

async function rollOut(version: string, maxFailures: number, filter = {}) {
  // With `force`, a job that was sent twice would flash twice.
  const work = RackWork.create({
    activities: [Activity.FIRMWARE],
    manifest: firmwareManifest(version, { bmc: version }),
    force: true,
  });
  const request = StartRolloutRequest.create({ filter, work, maxConcurrent: LIMIT, maxFailures });
  const { id } = (await client.rollouts.startRollout(request)).rollout;
  return async () => (await client.rollouts.getRollout({ id })).rollout;
}

const firstOf = (rack: number) => specs[2 * (rack - 1)].bmcMac;
const firmwareFault = (kind: FaultKind, rack: number) =>
  simulator.injectFault({ kind, bmcMac: firstOf(rack), jobKind: JobKind.FIRMWARE });
const struck = async () => (await simulator.listFaults()).filter(({ hits }) => hits > 0).length;
const killBoth = () => Promise.all([0, 1].map((replica) => running.replace("rack-controller", "SIGKILL", replica)));

async function flashes() {
  const devices = (await simulator.listSwitches()).filter(({ spec }) => spec.tray < 2);
  return devices.map(({ jobsSubmitted, flashes }) => [jobsSubmitted.firmware, flashes]);
}

/** The most racks that were in Maintenance at one time, by their own events, from this version's time on. */
async function mostAtOnce(since: string) {
  const messages = await Array.fromAsync(await subscribe({ ...(await running.describe()).events, follow: false }));
  const events = messages
    .filter(({ kind, event }) => kind === "rack.state" && event.timestamp > since)
    .map(({ event }) => event);
  const busy = new Set();
  let most = 0;
  for (const { rack_id, state } of events.sort((a, b) => a.timestamp.localeCompare(b.timestamp))) {
    busy[state.state === "maintenance" ? "add" : "delete"](rack_id);
    most = Math.max(most, busy.size);
  }
  return most;
}

test("X27 a rollout keeps to its limit, and flashes each switch once, through kills of both rack controllers", async () => {
  const before = await flashes();
  const since = new Date().toISOString();
  // The first kill comes while a call has no answer yet, and the second while jobs are running.
  await firmwareFault(FaultKind.REPLY_HANGS, 2);
  for (const rack of [9, 10, 11]) await firmwareFault(FaultKind.JOB_STUCK, rack);
  const read = await rollOut("a", 1);
  await expect.poll(struck).toBeGreaterThan(0);
  await Promise.all([killBoth(), simulator.clearFaults({ kind: FaultKind.REPLY_HANGS })]);

  await expect.poll(struck, SLOWLY).toBe(3);
  await expect.poll(read, SLOWLY).toMatchObject({ counts: { succeeded: 8, running: 3, waiting: 9 } });
  await Promise.all([killBoth(), simulator.clearFaults()]);

  await expect.poll(read, SLOWLY).toMatchObject({ state: "succeeded", counts: { succeeded: RACKS } });
  expect(await flashes()).toEqual(before.map(([jobs, flashed]) => [jobs + 1, flashed + 1]));
  expect(await mostAtOnce(since)).toBe(LIMIT);
}, 240_000);

test("X27 a rollout starts no more racks at its limit of failures, and lets those under way finish", async () => {
  const before = await flashes();
  for (const rack of [1, 4]) await firmwareFault(FaultKind.JOB_FAILS, rack);
  // So that the fourth rack has the only free place.
  for (const rack of [2, 3]) await firmwareFault(FaultKind.JOB_STUCK, rack);
  const read = await rollOut("b", 2);
  await expect.poll(read, SLOWLY).toMatchObject({ state: "running", counts: { failed: 2, running: 2, skipped: 16 } });
  await simulator.clearFaults();

  await expect
    .poll(read, SLOWLY)
    .toMatchObject({ state: "failed", message: expect.stringContaining("limit of 2 failed racks") });
  const ends = ["failed", "succeeded", "succeeded", "failed"];
  expect((await read()).racks).toMatchObject(
    rackIds.map((rackId, index) => ({ rackId, state: ends[index] ?? "skipped" })),
  );
  expect((await flashes()).slice(8)).toEqual(before.slice(8));

  // A failed rack stays in Error until its switches are resumed and its upgrade is repeated.
  await client.switches.resumeSwitches({ filter: SwitchFilter.create(), dryRun: false });
  await expect.poll(() => client.switches.getSiteStatus({})).toMatchObject({ usable: specs.length });
  await rollOut("b", 1, { rackIds: [rackIds[0], rackIds[3]] });
  await untilAllReady();
});
