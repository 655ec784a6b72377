// What the simulated BMCs have been asked.
import { setTimeout as sleep } from "node:timers/promises";
import type { SimulatorClient } from "@signalbox/simulator";

const POLL_MS = 5_000;
const GIVE_UP_MS = 15 * 60_000;

/** The number of requests to each BMC that has had any, by its MAC. */
export async function bmcRequests(simulator: SimulatorClient): Promise<Map<string, number>> {
  const trays = await simulator.listSwitches();
  return new Map(trays.flatMap(({ spec, bmcRequests: count }) => (spec && count > 0 ? [[spec.bmcMac, count]] : [])));
}

export function unreadSince(before: Map<string, number>, now: Map<string, number>): number {
  return [...before].filter(([mac, count]) => now.get(mac) === count).length;
}

/** A tray's first summary also searches for its leak detectors, and is no part of a site at rest. */
export async function untilEveryBmcIsRead(simulator: SimulatorClient): Promise<void> {
  const before = await bmcRequests(simulator);
  const giveUpAt = performance.now() + GIVE_UP_MS;
  for (let unread = before.size; unread > 0; unread = unreadSince(before, await bmcRequests(simulator))) {
    if (performance.now() > giveUpAt) throw new Error(`${unread} BMCs are not being read`);
    await sleep(POLL_MS);
  }
}
