// A bring-up, from the start of `import` until an outside subscriber has seen every switch and rack Ready.
import { connect } from "@nats-io/transport-node";
import { RackManagerService } from "@signalbox/proto/rms";
import { RackManagerV2Service } from "@signalbox/proto/rms-v2";
import { type SimulatorClient, SWITCHES_PER_RACK } from "@signalbox/simulator";
import { type RunningSite, type SimulatedSite, simulatedSite } from "@signalbox/testing/site";
import { type Run, rounded } from "../benchmark.ts";
import { follow } from "./milestones.ts";
import { untilEveryBmcIsRead } from "./readings.ts";
import { meter, type Usage } from "./usage.ts";

const RMS_CALLS = [...Object.values(RackManagerService), ...Object.values(RackManagerV2Service)].map(({ path }) =>
  path.slice(path.lastIndexOf("/") + 1),
);
/** RMS keeps 10,000 job records unless told otherwise, and a full site makes some 35,000. */
const LARGE_JOB_TABLE = { maxJobRecords: 1_000_000 };
const SPARE_RACKS = 5;

export interface BringUpFigures {
  switches: number;
  transitions: number;
  seconds: number;
  secondsToEachTwentieth: number[];
  racksSeconds: number;
  importSeconds: number;
  switchesPerSecond: number;
  cpuMsPerSwitch: number;
  rmsCallsPerSwitch: number;
  rmsCalls: Record<string, number>;
  bmcRequestsPerSwitch: number;
  processes: Record<string, Usage>;
}

export interface ReadySite extends AsyncDisposable {
  site: SimulatedSite;
  running: RunningSite;
  figures: BringUpFigures;
  /** Simulated, and not imported. */
  spareRacks: string[];
}

async function checkWorkWasDone(simulator: SimulatorClient, switches: number): Promise<void> {
  const done = (await simulator.listSwitches()).filter(
    ({ jobsSubmitted, boundServices }) => jobsSubmitted?.disableMtls === 1 && boundServices.length > 0,
  );
  if (done.length !== switches)
    throw new Error(`${done.length} of ${switches} switches had mTLS disabled once, and ended with a certificate`);
}

export async function bringUpSite(
  racks: number,
  rms: Parameters<SimulatorClient["configure"]>[0] = {},
  repair?: (running: RunningSite, rackId: string, cause: string) => boolean,
): Promise<ReadySite> {
  await using owned = new AsyncDisposableStack();
  const site = owned.use(await simulatedSite({ racks: racks + SPARE_RACKS }));
  const rackIds = site.inventory.expectedRacks.expected_racks.map(({ rack_id }) => rack_id);
  const spareRacks = rackIds.splice(racks);
  await site.simulator.configure({ ...LARGE_JOB_TABLE, ...rms });
  const running = await site.up();
  const { events: login, pids } = await running.describe();
  const switches = racks * SWITCHES_PER_RACK;
  await using subscriber = new AsyncDisposableStack();
  const nats = await connect({ servers: login.url, user: login.user, pass: login.password });
  subscriber.defer(() => nats.close());

  const usage = await meter({ ...pids, simulator: [site.simulatorPid], subscriber: [process.pid] });
  const startedAt = performance.now();
  const secondsTo = (time: number): number => (time - startedAt) / 1000;
  const [{ switchesReadyAt, racksReadyAt, transitions }, importSeconds] = await Promise.all([
    follow(nats, { switches, racks }, repair?.bind(null, running)),
    site.importRacks(rackIds).then(() => secondsTo(performance.now())),
  ]);
  const secondsToShare = (share: number): number => secondsTo(switchesReadyAt[Math.ceil(share * switches) - 1] ?? 0);
  const seconds = secondsToShare(1);
  const processes = await usage();

  await checkWorkWasDone(site.simulator, switches);
  const calls = Object.entries((await site.simulator.getStats()).calls);
  const rmsCalls = calls.filter(([name]) => RMS_CALLS.includes(name));
  const perSwitch = (counts: [string, number][]): number =>
    rounded(counts.reduce((sum, [, n]) => sum + n, 0) / switches, 2);
  const figures = {
    switches,
    transitions,
    seconds: rounded(seconds, 2),
    secondsToEachTwentieth: Array.from({ length: 20 }, (_, index) => rounded(secondsToShare((index + 1) / 20), 1)),
    racksSeconds: rounded(secondsTo(racksReadyAt), 2),
    importSeconds: rounded(importSeconds, 2),
    switchesPerSecond: rounded(switches / seconds, 1),
    cpuMsPerSwitch: perSwitch(Object.entries(processes).map(([name, use]) => [name, use.cpuSeconds * 1000])),
    rmsCallsPerSwitch: perSwitch(rmsCalls),
    rmsCalls: Object.fromEntries(rmsCalls),
    bmcRequestsPerSwitch: perSwitch(calls.filter(([name]) => !RMS_CALLS.includes(name))),
    processes,
  };
  const held = owned.move();
  return { site, running, figures, spareRacks, [Symbol.asyncDispose]: () => held.disposeAsync() };
}

/** It runs on, for the benchmarks that follow. */
export function sharedSite(run: Run, racks: number): Promise<ReadySite> {
  return run.once(`site of ${racks}`, () => bringUpSite(racks));
}

/** The shared site, once it has come to rest. */
export async function settledSite(run: Run, racks: number): Promise<ReadySite> {
  const ready = await sharedSite(run, racks);
  await run.once(`rest of ${racks}`, () => untilEveryBmcIsRead(ready.site.simulator));
  return ready;
}

export function bringUpLines(figures: BringUpFigures): string[] {
  const rmsCalls = Object.entries(figures.rmsCalls).map(([name, n]) => `${n} ${name}`);
  return [
    `  ${figures.switches} switches Ready in ${figures.seconds} s (the import took ${figures.importSeconds} s): ${figures.switchesPerSecond} a second`,
    `  all racks Ready, fabric included, in ${figures.racksSeconds} s and ${figures.transitions} transitions`,
    `  per switch: ${figures.cpuMsPerSwitch} ms of CPU, ${figures.bmcRequestsPerSwitch} BMC requests, ${figures.rmsCallsPerSwitch} RMS calls (${rmsCalls.join(", ")})`,
  ];
}
