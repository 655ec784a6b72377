// How long it takes until the API says that a tray which has died, hangs or leaks needs attention.
import { setTimeout as sleep } from "node:timers/promises";
import { listSwitches } from "@signalbox/client";
import { FaultKind, Observer, type SimulatorClient } from "@signalbox/simulator";
import { type Benchmark, FULL_SITE_RACKS, rounded, target } from "../benchmark.ts";
import { type ReadySite, settledSite } from "./ready-site.ts";

const MOST_SECONDS = 120;
/** The default `health.interval`. */
const SPREAD_MS = 90_000;
/** Trays for each trouble. The first few get it at the worst moment, just after they have been read. */
const TRAYS = { all: 20, atWorstMoment: 4 };
const POLL_MS = 500;
const GIVE_UP_MS = 10 * 60_000;

interface Trouble {
  attention: string;
  begin(simulator: SimulatorClient, bmcMac: string): Promise<unknown>;
}

const TROUBLES: Record<string, Trouble> = {
  dead: { attention: "unreachable", begin: (sim, bmcMac) => sim.injectFault({ kind: FaultKind.TRAY_DEAD, bmcMac }) },
  hanging: { attention: "unreachable", begin: (sim, bmcMac) => sim.injectFault({ kind: FaultKind.BMC_HANGS, bmcMac }) },
  // NVOS does not see it, so that it is the BMC's probes that are measured.
  leaking: { attention: "leak", begin: (sim, bmcMac) => sim.changeHealth({ bmcMac, wet: true, seenBy: Observer.BMC }) },
};

interface Victim {
  bmcMac: string;
  name: string;
  trouble: Trouble;
  /** Its place among those with the same trouble. */
  turn: number;
  struckAt?: number;
  seconds?: number;
}

/** From all over the site. */
function chooseVictims({ site, figures }: ReadySite): Victim[] {
  const troubles = Object.entries(TROUBLES);
  const step = Math.max(1, Math.floor(figures.switches / (TRAYS.all * troubles.length)));
  return site.inventory.switches
    .slice(0, figures.switches)
    .filter((_, index) => index % step === 0)
    .slice(0, TRAYS.all * troubles.length)
    .map(({ bmcMac }, index) => {
      const [name, trouble] = troubles[index % troubles.length] as [string, Trouble];
      return { bmcMac: bmcMac.toUpperCase(), name, trouble, turn: Math.floor(index / troubles.length) };
    });
}

async function until(what: string, isDone: () => Promise<boolean>): Promise<void> {
  const giveUpAt = performance.now() + GIVE_UP_MS;
  while (!(await isDone())) {
    if (performance.now() > giveUpAt) throw new Error(`gave up waiting until ${what}`);
    await sleep(POLL_MS);
  }
}

async function strike(simulator: SimulatorClient, victim: Victim): Promise<void> {
  const { bmcMac, trouble, turn } = victim;
  if (turn < TRAYS.atWorstMoment) {
    const counts: number[] = [];
    await until("a BMC has been read", async () => {
      counts.push((await simulator.getSwitch(bmcMac)).bmcRequests);
      return counts.at(-1) !== counts[0] && counts.at(-1) === counts.at(-2);
    });
  } else await sleep((SPREAD_MS * turn) / TRAYS.all);
  victim.struckAt = performance.now();
  await trouble.begin(simulator, bmcMac);
}

function timesOf(victims: Victim[]): { trays: number; medianSeconds: number; longestSeconds: number } {
  const seconds = victims.map((victim) => rounded(victim.seconds ?? Number.NaN, 1)).sort((a, b) => a - b);
  const at = (index: number): number => seconds.at(index) ?? Number.NaN;
  return { trays: seconds.length, medianSeconds: at(Math.floor(seconds.length / 2)), longestSeconds: at(-1) };
}

export const detect: Benchmark = async (run) => {
  const ready = await settledSite(run, run.racks ?? FULL_SITE_RACKS);
  const { simulator } = ready.site;
  const victims = chooseVictims(ready);
  const needy = async (switches: string[] = []): Promise<Map<string, string | undefined>> => {
    const listed = await Array.fromAsync(listSwitches(ready.running.client, { needsAttention: true, switches }));
    return new Map(listed.map(({ bmcMac, attention }) => [bmcMac, attention]));
  };
  const macs = victims.map(({ bmcMac }) => bmcMac);
  if ((await needy()).size > 0) throw new Error("switches need attention before anything has happened to them");

  const noticing = until("every trouble is known", async () => {
    const attention = await needy(macs);
    for (const victim of victims) {
      if (victim.struckAt && attention.get(victim.bmcMac) === victim.trouble.attention)
        victim.seconds ??= (performance.now() - victim.struckAt) / 1000;
    }
    return victims.every(({ seconds }) => seconds !== undefined);
  });
  await Promise.all([noticing, ...victims.map((victim) => strike(simulator, victim))]);
  const others = (await needy()).size - victims.length;
  if (others > 0) throw new Error(`${others} switches that are well are said to need attention`);

  // The site runs on, for the benchmarks that follow.
  for (const bmcMac of macs)
    await Promise.all([simulator.clearFaults({ bmcMac }), simulator.changeHealth({ bmcMac, wet: false })]);
  await until("every tray is well again", async () => (await needy(macs)).size === 0);

  const byTrouble = Array.from(
    Map.groupBy(victims, ({ name }) => name),
    ([name, some]) => [name, timesOf(some)] as const,
  );
  const all = timesOf(victims);
  const { switches } = ready.figures;
  return {
    figures: { switches, ...all, ...Object.fromEntries(byTrouble) },
    lines: [
      `  among ${switches} Ready switches, until the API says that a tray needs attention:`,
      ...byTrouble.map(
        ([name, { trays, medianSeconds, longestSeconds }]) =>
          `  ${trays} ${name} trays: ${medianSeconds} s in the median, and ${longestSeconds} s at the longest`,
      ),
      target(`every one within ${MOST_SECONDS} s (${all.longestSeconds})`, all.longestSeconds <= MOST_SECONDS),
    ],
  };
};
