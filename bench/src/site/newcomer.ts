// One more rack, imported into a site of one rack and into a full one.
import { connect } from "@nats-io/transport-node";
import { SWITCHES_PER_RACK } from "@signalbox/simulator";
import { type Benchmark, FULL_SITE_RACKS, type Run, rounded } from "../benchmark.ts";
import { follow } from "./milestones.ts";
import { bringUpSite, type ReadySite, sharedSite } from "./ready-site.ts";

async function medianSeconds({ site, running, spareRacks }: ReadySite): Promise<number> {
  const { url, user, password } = (await running.describe()).events;
  const times = await Array.fromAsync(spareRacks, async (rackId) => {
    await using owned = new AsyncDisposableStack();
    const nats = owned.adopt(await connect({ servers: url, user, pass: password }), (each) => each.close());
    const startedAt = performance.now();
    const [{ switchesReadyAt }] = await Promise.all([
      follow(nats, { switches: SWITCHES_PER_RACK, racks: 1 }),
      site.importRacks([rackId]),
    ]);
    return (Math.max(...switchesReadyAt) - startedAt) / 1000;
  });
  return rounded(times.sort((a, b) => a - b)[Math.floor(times.length / 2)] ?? Number.NaN, 2);
}

export function newcomerBaseline(run: Run): Promise<number> {
  return run.once("a newcomer to one rack", async () => {
    await using ready = await bringUpSite(1);
    return await medianSeconds(ready);
  });
}

export const newcomer: Benchmark = async (run) => {
  const smallSeconds = await newcomerBaseline(run);
  const ready = await sharedSite(run, run.racks ?? FULL_SITE_RACKS);
  const seconds = await medianSeconds(ready);
  const { switches } = ready.figures;
  return {
    figures: { switches, seconds, smallSeconds },
    lines: [
      `  a new rack's switches are Ready in ${seconds} s beside ${switches} others, and in ${smallSeconds} s beside 9`,
    ],
  };
};
