// Guarantee F. Each stop comes while RMS holds back its answer to a submission, which a crash would make unknown.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { FaultKind, JobKind } from "@signalbox/simulator";
import { type RunningSite, type SimulatedSite, simulatedSite } from "@signalbox/testing/site";
import { afterAll, beforeAll, expect, test } from "vitest";
import {
  BRING_UP_ONLY,
  BRING_UP_PATH,
  expectEveryTransitionPublished,
  historyOf,
  isAlive,
  jobsOf,
  SERVICES,
  switchesOf,
  untilAllIn,
} from "./site.fixture.ts";

let site: SimulatedSite;
let running: RunningSite;

beforeAll(async () => {
  site = await simulatedSite({ racks: 3, jobMs: 200, overrides: BRING_UP_ONLY });
  running = await site.up();
});
afterAll(() => site?.[Symbol.asyncDispose]());

/** Imports a rack, stops something in mid call, and lets RMS answer once `service` has begun to drain. */
async function stopInMidCall(rack, service, stop) {
  await site.simulator.injectFault({ kind: FaultKind.REPLY_HANGS, jobKind: JobKind.DISABLE_MTLS });
  await site.importRacks([rack]);
  await expect.poll(async () => (await site.simulator.listFaults())[0].hits).toBeGreaterThan(0);
  const [pid] = (await running.describe()).pids[service];
  const stopped = stop();
  await expect.poll(() => running.supervisor.output.stdout).toContain(`"pid":${pid},"msg":"stopping"`);
  await site.simulator.clearFaults();
  return stopped;
}

async function expectUndisturbed(rack) {
  for (const each of await untilAllIn(running, ["Ready", "Error"], 9, rack)) {
    expect((await historyOf(running, each)).map(({ state }) => state)).toEqual(BRING_UP_PATH);
    expect(await jobsOf(site, each)).toEqual({ disableMtls: 1, certificate: 1 });
  }
}

test("SIGTERM to component-manager drains its call, and causes no Error", async () => {
  await stopInMidCall("rack-01", "component-manager", () => running.replace("component-manager", "SIGTERM"));
  await expectUndisturbed("rack-01");
});

test("SIGHUP, which people send after renewing a certificate, ends no service", async () => {
  const { pids } = await running.describe();
  for (const pid of SERVICES.flatMap((name) => pids[name])) {
    process.kill(pid, "SIGHUP");
    await expect.poll(() => running.supervisor.output.stdout).toContain(`"pid":${pid},"msg":"SIGHUP is ignored`);
  }
  expect((await running.describe()).pids).toEqual(pids);
});

test("SIGTERM to every service at once causes no Error", async () => {
  const stopAll = () => Promise.all(SERVICES.map((name) => running.replace(name, "SIGTERM")));
  await stopInMidCall("rack-02", "component-manager", stopAll);
  await expectUndisturbed("rack-02");
});

test("SIGTERM to the site stops everything, and a new start on its folder finishes the bring-up", async () => {
  const { pids, events } = await running.describe();
  const earlier = (await switchesOf(running)).length;
  const { status, stdout } = await stopInMidCall("rack-03", "switch-controller", () => running.stop());
  expect(status).toBe(0);
  expect(stdout.slice(stdout.indexOf("stopping the site"))).not.toContain('"level":"error"');
  expect(Object.values(pids).flat().filter(isAlive)).toEqual([]);
  expect(existsSync(join(site.data, "site.json"))).toBe(false);

  running = await site.up();
  await expectUndisturbed("rack-03");
  await untilAllIn(running, ["Ready"], earlier + 9);
  expect((await running.describe()).events).toEqual(events);
  await expectEveryTransitionPublished(running);
});
