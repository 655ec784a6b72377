// Adopts a site that is in service, from the start of `import --adopt --wait` until it returns (X41).
import { SWITCHES_PER_RACK } from "@signalbox/simulator";
import { simulatedSite } from "@signalbox/testing/site";
import { type Benchmark, FULL_SITE_RACKS, rounded, target } from "../benchmark.ts";
import { untilEveryBmcIsRead } from "./readings.ts";
import { meter, usageLines } from "./usage.ts";

interface Status {
  key: string;
  outcome: string;
  primary: string;
  findings: string[];
}

const MAX_SHOWN = 5;

/** The most frequent first. Findings that differ only in their numbers, such as an address, are counted as one. */
function countFindings(statuses: Status[]): [string, number][] {
  const all = statuses.flatMap(({ findings }) => findings);
  return [...Map.groupBy(all, (text) => text.replaceAll(/\d+/g, "")).values()]
    .map((same): [string, number] => [same[0] ?? "", same.length])
    .toSorted(([, a], [, b]) => b - a);
}

export const adopt: Benchmark = async ({ racks = FULL_SITE_RACKS }) => {
  await using site = await simulatedSite({ racks, inService: true });
  const running = await site.up();
  const switches = racks * SWITCHES_PER_RACK;
  const timed = async (...flags: string[]): Promise<[string, number]> => {
    const startedAt = performance.now();
    const output = await site.importRacks(undefined, "--json", ...flags);
    return [output, rounded((performance.now() - startedAt) / 1000, 2)];
  };

  const [dryRun, surveySeconds] = await timed("--dry-run");
  const { in_service: warned, not_looked_at: notLookedAt } = JSON.parse(dryRun).survey;
  const usage = await meter({ ...(await running.describe()).pids, simulator: [site.simulatorPid] });
  const [output, seconds] = await timed("--adopt", "--wait");
  const processes = await usage();

  // What follows an adoption by itself must change nothing either.
  await untilEveryBmcIsRead(site.simulator);
  const { changingCalls } = await site.simulator.getStats();
  const trays = await site.simulator.listSwitches();
  const names = new Map(
    site.inventory.expectedSwitches.expected_switches.map((one) => [one.bmc_mac_address, one.metadata.name]),
  );
  const primaries = new Map(
    trays.flatMap(({ spec, clusterEnabled }) =>
      spec && clusterEnabled ? [[spec.rackId, names.get(spec.bmcMac)]] : [],
    ),
  );
  const adoptions: Record<"racks" | "switches", Status[]> = JSON.parse(output).adoptions;
  const statuses = [...adoptions.racks, ...adoptions.switches];
  const cpuSeconds = Object.values(processes).reduce((sum, use) => sum + use.cpuSeconds, 0);
  const figures = {
    switches,
    seconds,
    switchesPerSecond: rounded(switches / seconds, 1),
    cpuMsPerSwitch: rounded((cpuSeconds * 1000) / switches, 2),
    changingCalls: Object.values(changingCalls).reduce((sum, calls) => sum + calls, 0),
    primariesKept: adoptions.racks.filter(({ key, primary }) => primary === primaries.get(key)).length,
    withFindings: statuses.filter(({ findings }) => findings.length > 0).length,
    survey: { seconds: surveySeconds, inService: warned.length, notLookedAt },
    processes,
  };
  const isUntouched = figures.changingCalls === 0;
  const arePrimariesKept = figures.primariesKept === racks;
  // The trays are sound, so a finding would be of our own making.
  const isClean = figures.withFindings === 0;
  return {
    figures,
    failed: !isUntouched || !arePrimariesKept || !isClean,
    lines: [
      `  a plain dry run took ${surveySeconds} s, warned of ${warned.length} trays, and had no time for ${notLookedAt}`,
      `  ${switches} switches and ${racks} racks adopted in ${seconds} s: ${figures.switchesPerSecond} a second`,
      `  per switch: ${figures.cpuMsPerSwitch} ms of CPU`,
      ...usageLines(processes),
      target(`no changing call${isUntouched ? "" : ` (${JSON.stringify(changingCalls)})`}`, isUntouched),
      target(`every rack has the primary that it had (${figures.primariesKept} of ${racks})`, arePrimariesKept),
      target(`no finding${isClean ? "" : ` (${figures.withFindings} switches and racks have one)`}`, isClean),
      ...countFindings(statuses)
        .slice(0, MAX_SHOWN)
        .map(([text, times]) => `    ${times} like: ${text}`),
    ],
  };
};
