// A scheduler that keeps racks busy under holds, and asks the simulator whether each of its jobs was left in peace.
import { setTimeout as sleep } from "node:timers/promises";
import { status } from "@grpc/grpc-js";
import type { Client } from "@signalbox/client";
import { ListHoldsRequest, ReleaseHoldsRequest, TakeHoldsRequest } from "@signalbox/proto/api";
import type { SimulatorClient } from "@signalbox/simulator";

const TICK_MS = 200;
const SHORT_JOB_MS = 700;
/** A job takes this long to save its work, during which a rollout that ignored holds would strike. */
const CHECKPOINT_MS = 2_500;

export interface Job {
  rackId: string;
  /** It ended because its rack was waited for. */
  wasDrained: boolean;
  /** What the simulator had recorded of the rack once the hold was granted, and just before it was released. */
  before: string;
  after: string;
}

interface Running extends Pick<Job, "before" | "wasDrained"> {
  endsAt: number;
}

/** Jobs on the racks of `endless` run until they are drained. The other racks get one short job after another. */
export function startScheduler(client: Client, simulator: SimulatorClient, rackIds: string[], endless: string[]) {
  const holder = "scheduler";
  const jobs: Job[] = [];
  const running = new Map<string, Running>();
  const counts = { refused: 0 };
  let isStopping = false;

  async function disruptions(rackId: string) {
    const switches = (await simulator.listSwitches()).filter(({ spec }) => spec.rackId === rackId);
    return JSON.stringify(
      switches.map(({ jobsSubmitted, flashes, restarts, powerOffs, nvosResets, bmcResets, versions }) => {
        const { firmware, image, fabric, factoryReset } = jobsSubmitted;
        return { firmware, image, fabric, factoryReset, flashes, restarts, powerOffs, nvosResets, bmcResets, versions };
      }),
    );
  }

  async function begin(rackId: string) {
    try {
      await client.holds.takeHolds(
        TakeHoldsRequest.create({ rackIds: [rackId], holder, reason: "training", unlessDraining: true }),
      );
    } catch (error) {
      if (error.code !== status.FAILED_PRECONDITION) throw error;
      counts.refused++;
      return;
    }
    const endsAt = endless.includes(rackId) ? Number.POSITIVE_INFINITY : Date.now() + SHORT_JOB_MS;
    running.set(rackId, { before: await disruptions(rackId), wasDrained: false, endsAt });
  }

  const unreleased = new Set<string>();
  async function release() {
    if (unreleased.size > 0)
      await client.holds.releaseHolds(ReleaseHoldsRequest.create({ rackIds: [...unreleased], holder }));
    unreleased.clear();
  }

  async function tick(turn: number) {
    const { racks } = await client.holds.listHolds(ListHoldsRequest.create());
    for (const { rackId, holds, drainRequests } of racks) {
      const job = running.get(rackId);
      // A hold without a job is one whose grant was lost with the API.
      if (!job && holds.length > 0) unreleased.add(rackId);
      if (job && !job.wasDrained && drainRequests.length > 0)
        Object.assign(job, { wasDrained: true, endsAt: Date.now() + CHECKPOINT_MS });
    }
    for (const [rackId, { before, wasDrained, endsAt }] of running) {
      if (endsAt > Date.now() && !isStopping) continue;
      jobs.push({ rackId, wasDrained, before, after: await disruptions(rackId) });
      running.delete(rackId);
      unreleased.add(rackId);
    }
    await release();
    const due = [...endless, rackIds[(2 * turn) % rackIds.length], rackIds[(2 * turn + 1) % rackIds.length]];
    for (const rackId of due) if (!isStopping && !running.has(rackId)) await begin(rackId);
  }

  async function run() {
    for (let turn = 0; !isStopping || running.size + unreleased.size > 0; turn++) {
      await tick(turn).catch((error) => {
        // The test kills the API.
        if (error.code !== status.UNAVAILABLE) throw error;
      });
      await sleep(TICK_MS);
    }
  }
  const ended = run();
  ended.catch(() => {});

  return {
    jobs,
    counts,
    holdsEndless: () => endless.every((rackId) => running.has(rackId)),
    async [Symbol.asyncDispose]() {
      isStopping = true;
      await ended;
    },
  };
}
