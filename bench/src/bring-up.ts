// From the start of `import` until an outside subscriber has seen every switch Ready, with jobs that take no time.
import { type Subscription, subscribe } from "@signalbox/client";
import { RackManagerService } from "@signalbox/proto/rms";
import type { SimulatorClient } from "@signalbox/simulator";
import { simulatedSite } from "@signalbox/testing/site";
import { type Benchmark, rounded } from "./benchmark.ts";
import { meter, usageLines } from "./usage.ts";

const SILENCE_LIMIT_MS = 120_000;
const RMS_CALLS = Object.values(RackManagerService).map(({ path }) => path.slice(path.lastIndexOf("/") + 1));

/** Returns how many transitions it took. */
async function untilAllReady(events: Subscription, switches: number): Promise<number> {
  const ready = new Set<string>();
  let transitions = 0;
  using silence = setTimeout(events.close, SILENCE_LIMIT_MS);
  for await (const { kind, event } of events) {
    if (kind !== "switch.state") continue;
    silence.refresh();
    transitions++;
    if (event.state.state === "error") throw new Error(`${event.switch_id} is in Error: ${event.state.cause}`);
    if (event.usable && ready.add(event.switch_id).size === switches) return transitions;
  }
  throw new Error(`progress stopped with ${ready.size} of ${switches} switches Ready`);
}

async function checkWorkWasDone(simulator: SimulatorClient): Promise<void> {
  for (const { spec, jobsSubmitted: jobs, boundServices } of await simulator.listSwitches()) {
    if (jobs?.disableMtls === 1 && jobs.certificate === 1 && boundServices.length > 0) continue;
    throw new Error(`${spec?.serial} did not get each job once and end with a certificate: ${JSON.stringify(jobs)}`);
  }
}

export const bringUp: Benchmark = async ({ racks }) => {
  await using site = await simulatedSite({ racks });
  const { events: login, pids } = await (await site.up()).describe();
  const switches = site.inventory.switches.length;
  await using stops = new AsyncDisposableStack();
  const events = stops.adopt(await subscribe(login), ({ close }) => close());

  const usage = await meter({ ...pids, simulator: [site.simulatorPid], subscriber: [process.pid] });
  const startedAt = performance.now();
  const elapsed = (): number => (performance.now() - startedAt) / 1000;
  const importSeconds = await site.importRacks().then(elapsed);
  const transitions = await untilAllReady(events, switches);
  const seconds = elapsed();
  const processes = await usage();

  await checkWorkWasDone(site.simulator);
  const calls = Object.entries((await site.simulator.getStats()).calls);
  const rmsCalls = calls.filter(([name]) => RMS_CALLS.includes(name));
  const bmcRequests = calls.filter(([name]) => !RMS_CALLS.includes(name));
  const perSwitch = (counts: typeof calls): number => rounded(counts.reduce((sum, [, n]) => sum + n, 0) / switches, 2);
  const figures = {
    switches,
    transitions,
    seconds: rounded(seconds, 2),
    importSeconds: rounded(importSeconds, 2),
    switchesPerSecond: rounded(switches / seconds, 1),
    rmsCallsPerSwitch: perSwitch(rmsCalls),
    rmsCalls: Object.fromEntries(rmsCalls),
    bmcRequestsPerSwitch: perSwitch(bmcRequests),
    processes,
  };
  const lines = [
    `  ${switches} switches Ready in ${figures.seconds} s (the import took ${figures.importSeconds} s)`,
    `  ${figures.switchesPerSecond} switches a second, ${transitions} transitions`,
    `  ${figures.rmsCallsPerSwitch} RMS calls per switch (${rmsCalls.map(([name, n]) => `${n} ${name}`).join(", ")})`,
    `  ${figures.bmcRequestsPerSwitch} BMC requests per switch`,
    ...usageLines(processes),
  ];
  return { figures, lines };
};
