// A scheduler whose jobs hold their racks, and that asks the simulator what reached each rack meanwhile (guarantee H).
import { setTimeout as sleep } from "node:timers/promises";
import { type Client, listHolds } from "@signalbox/client";
import { TakeHoldsRequest } from "@signalbox/proto/api";
import type { SwitchState as Device } from "@signalbox/simulator";
import type { SimulatedSite } from "@signalbox/testing/site";
import type { HeldRack } from "./guarantees.ts";
import type { SeededRandom } from "./random.ts";
import { ignoreRefusal, type Workload } from "./workload.ts";

const JOB_MS = { least: 300, most: 2_000 };
const GAP_MS = { least: 100, most: 1_500 };
const RACKS_FOR_EACH_SLOT = 8;
/** Longer than a job and the wait for its answer together. It ends a hold that was granted after its caller gave up. */
const LEASE = { seconds: 120n, nanos: 0 };
const RELEASE_TRIES = 120;

export interface Schedule {
  jobs: HeldRack[];
  /** How many holds were refused, or got no answer. */
  refused: number;
}

export interface SchedulerOptions {
  site: SimulatedSite;
  client: Client;
  random: SeededRandom;
  workload: Workload;
  isOver(): boolean;
}

/** Resolves when the last job has ended, and nothing is held. */
export async function runScheduler({ site, client, random, workload, isOver }: SchedulerOptions): Promise<Schedule> {
  const switchesIn = Map.groupBy(site.inventory.switches, ({ rackId }) => rackId);
  const devicesIn = (rackId: string): Promise<Device[]> =>
    Promise.all((switchesIn.get(rackId) ?? []).map(({ bmcMac }) => site.simulator.getSwitch(bmcMac)));
  const schedule: Schedule = { jobs: [], refused: 0 };
  const succeeds = (call: Promise<unknown>): Promise<boolean> =>
    call.then(
      () => true,
      (error: unknown) => ignoreRefusal(error).length > 0,
    );

  async function release(holder: string): Promise<void> {
    const request = { holder, rackIds: [], allRacks: true, dryRun: false };
    for (let tries = 0; tries < RELEASE_TRIES && !(await succeeds(client.holds.releaseHolds(request))); tries++)
      await sleep(500);
  }

  async function runJob(holder: string, rackId: string): Promise<void> {
    const request = TakeHoldsRequest.create({
      rackIds: [rackId],
      holder,
      reason: "training",
      duration: LEASE,
      unlessDraining: true,
    });
    if (await succeeds(client.holds.takeHolds(request))) {
      const before = await devicesIn(rackId);
      // The other requests seldom come to this very rack in so short a time.
      workload.disrupt(rackId);
      await sleep(random.between(JOB_MS.least, JOB_MS.most));
      schedule.jobs.push({ rackId, holder, before, after: await devicesIn(rackId) });
    } else schedule.refused++;
    await release(holder);
  }

  let started = 0;
  async function fillSlot(): Promise<void> {
    while (!isOver()) {
      if (workload.imported.length > 0) await runJob(`job-${++started}`, random.pick(workload.imported));
      await sleep(random.between(GAP_MS.least, GAP_MS.most));
    }
  }

  await Promise.all(Array.from({ length: Math.ceil(switchesIn.size / RACKS_FOR_EACH_SLOT) }, fillSlot));
  const left = await Array.fromAsync(listHolds(client)).catch(ignoreRefusal);
  for (const { holder } of left.flatMap(({ holds }) => holds)) await release(holder);
  return schedule;
}
