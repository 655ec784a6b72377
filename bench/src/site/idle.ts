// A Ready site that nobody asks for anything. It still probes the health of every tray, and is scraped.
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { type Benchmark, FULL_SITE_RACKS, rounded, target } from "../benchmark.ts";
import { bmcRequests, unreadSince } from "./readings.ts";
import { settledSite } from "./ready-site.ts";
import { meter, usageLines } from "./usage.ts";

const SERVERS = ["postgres", "nats"];
const SCRAPE_EVERY_MS = 30_000;
const MOST_CORES = 0.4;
const MOST_MIB = 250;

export const idle: Benchmark = async (run) => {
  const { racks = FULL_SITE_RACKS, seconds = 300 } = run;
  const { site, running, figures } = await settledSite(run, racks);
  const { pids, metrics } = await running.describe();
  const scrape = (address: string): Promise<string> => fetch(`http://${address}/metrics`).then((reply) => reply.text());
  const total = (counts: Map<string, number>): number => counts.values().reduce((sum, count) => sum + count, 0);

  const requestsBefore = await bmcRequests(site.simulator);
  const usage = await meter(pids);
  const startedAt = performance.now();
  for (let leftMs = seconds * 1000; leftMs > 0; leftMs -= SCRAPE_EVERY_MS) {
    await Promise.all([...Object.values(metrics).flat().map(scrape), sleep(Math.min(leftMs, SCRAPE_EVERY_MS))]);
  }
  const processes = await usage();
  const elapsed = (performance.now() - startedAt) / 1000;
  if (!isDeepStrictEqual((await running.describe()).pids, pids))
    throw new Error("a process ended while it was metered");
  const requests = await bmcRequests(site.simulator);
  const bmcRequestsPerSecond = rounded((total(requests) - total(requestsBefore)) / elapsed, 1);
  const bmcsRead = requestsBefore.size - unreadSince(requestsBefore, requests);

  const { ours = [], servers = [] } = Object.groupBy(Object.entries(processes), ([name]) =>
    SERVERS.includes(name) ? "servers" : "ours",
  );
  if (ours.length === 0) throw new Error("processes can be metered only on Linux");
  const coresOf = (some: typeof ours): number =>
    rounded(some.reduce((sum, [, { cpuSeconds }]) => sum + cpuSeconds, 0) / elapsed, 3);
  const [cores, serverCores] = [coresOf(ours), coresOf(servers)];
  const largestMiB = Math.max(...ours.map(([, { nowMiB }]) => nowMiB));
  return {
    figures: {
      switches: figures.switches,
      seconds,
      cores,
      serverCores,
      largestMiB,
      bmcRequestsPerSecond,
      bmcsRead,
      processes,
    },
    lines: [
      `  ${figures.switches} Ready switches for ${seconds} s, with ${bmcRequestsPerSecond} requests a second to ${bmcsRead} BMCs`,
      `  our services use ${cores} cores, and PostgreSQL and NATS ${serverCores}`,
      ...usageLines(processes),
      target(`under ${MOST_CORES} cores`, cores < MOST_CORES),
      target(`each service under ${MOST_MIB} MiB (${largestMiB})`, largestMiB < MOST_MIB),
    ],
  };
};
