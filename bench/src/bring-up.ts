// From the start of `import` until an outside subscriber has seen every switch and rack Ready, with jobs that take no time.
import { connect } from "@nats-io/transport-node";
import { RackManagerService } from "@signalbox/proto/rms";
import { RackManagerV2Service } from "@signalbox/proto/rms-v2";
import type { SimulatorClient } from "@signalbox/simulator";
import { simulatedSite } from "@signalbox/testing/site";
import { type Benchmark, rounded } from "./benchmark.ts";
import { follow } from "./milestones.ts";
import { meter, usageLines } from "./usage.ts";

const RMS_CALLS = [...Object.values(RackManagerService), ...Object.values(RackManagerV2Service)].map(({ path }) =>
  path.slice(path.lastIndexOf("/") + 1),
);

async function checkWorkWasDone(simulator: SimulatorClient): Promise<void> {
  for (const { spec, jobsSubmitted: jobs, boundServices } of await simulator.listSwitches()) {
    if (jobs?.disableMtls === 1 && boundServices.length > 0) continue;
    throw new Error(
      `${spec?.serial} did not have mTLS disabled once and end with a certificate: ${JSON.stringify(jobs)}`,
    );
  }
}

export const bringUp: Benchmark = async ({ racks }) => {
  await using site = await simulatedSite({ racks });
  const { events: login, pids } = await (await site.up()).describe();
  const switches = site.inventory.switches.length;
  await using stops = new AsyncDisposableStack();
  const nats = await connect({ servers: login.url, user: login.user, pass: login.password });
  stops.defer(() => nats.close());

  const usage = await meter({ ...pids, simulator: [site.simulatorPid], subscriber: [process.pid] });
  const startedAt = performance.now();
  const secondsTo = (time: number): number => (time - startedAt) / 1000;
  const [{ switchesReadyAt, racksReadyAt, transitions }, importSeconds] = await Promise.all([
    follow(nats, { switches, racks }),
    site.importRacks().then(() => secondsTo(performance.now())),
  ]);
  const seconds = secondsTo(switchesReadyAt);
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
    racksSeconds: rounded(secondsTo(racksReadyAt), 2),
    importSeconds: rounded(importSeconds, 2),
    switchesPerSecond: rounded(switches / seconds, 1),
    rmsCallsPerSwitch: perSwitch(rmsCalls),
    rmsCalls: Object.fromEntries(rmsCalls),
    bmcRequestsPerSwitch: perSwitch(bmcRequests),
    processes,
  };
  const lines = [
    `  ${switches} switches Ready in ${figures.seconds} s (the import took ${figures.importSeconds} s)`,
    `  ${figures.switchesPerSecond} switches a second`,
    `  ${racks} racks Ready, fabric included, in ${figures.racksSeconds} s and ${transitions} transitions`,
    `  ${figures.rmsCallsPerSwitch} RMS calls per switch (${rmsCalls.map(([name, n]) => `${n} ${name}`).join(", ")})`,
    `  ${figures.bmcRequestsPerSwitch} BMC requests per switch`,
    ...usageLines(processes),
  ];
  return { figures, lines };
};
