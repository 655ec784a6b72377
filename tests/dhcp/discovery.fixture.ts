import { listExpectedSwitches, listSuppressions } from "@signalbox/client";
import { Lease } from "@signalbox/proto/api";
import { inTransaction, readSuppressionFacts, suppress, type WantedSuppression } from "@signalbox/store";
import { expect } from "vitest";
import type { TestSite, TestSwitch } from "../site.fixture.ts";

export const nvosMacOf = (one: TestSwitch) => one.spec.nvosMac.toUpperCase();

export async function expectedStatus(site: TestSite, one: TestSwitch) {
  return (await Array.fromAsync(listExpectedSwitches(site.api))).find(({ bmcMac }) => bmcMac === one.mac);
}

export async function untilProblem(site: TestSite, one: TestSwitch, text: string, rest: object = {}) {
  await expect.poll(() => expectedStatus(site, one)).toMatchObject({ problem: expect.stringContaining(text), ...rest });
}

/** A rack whose inventory gives no addresses. */
export async function rackWithoutAddresses(site: TestSite, size = 1) {
  const rack = await site.newRack(size);
  for (const { entry } of rack.switches) Object.assign(entry, { bmc_ip_address: "", nvos_ip_address: undefined });
  return { rack, one: rack.switches[0] as TestSwitch };
}

export function lease(site: TestSite, ...pairs: [mac: string, address: string][]) {
  const leases = pairs.map(([mac, address]) => Lease.create({ mac, address }));
  return site.api.dhcp.reportLeases({ server: "test", leases });
}

/** As decommissioning does. */
export function suppressMacs(site: TestSite, subsystem: WantedSuppression["subsystem"], ...macs: string[]) {
  const wanted = macs.map((mac) => ({ mac, subsystem, reason: "retired" }));
  return inTransaction(site.servers.db, (tx) => suppress(tx, wanted));
}

export const factsOf = async (site: TestSite, mac: string) =>
  (await readSuppressionFacts(site.servers.db, [mac])).get(mac);

export async function suppressionsOf(site: TestSite, which: string) {
  return (await Array.fromAsync(listSuppressions(site.api, which))).flatMap(({ suppressions }) => suppressions);
}

/** Has the explorer look at the BMC now. */
export const lookAgain = (site: TestSite, one: TestSwitch) => site.api.switches.trustBmc({ switch: one.mac });

/** How many of these BMCs have a request that a fault has struck. */
export async function struck(site: TestSite, ...switches: TestSwitch[]) {
  const macs = switches.map(({ spec }) => spec.bmcMac);
  return (await site.sim.listFaults()).filter(({ fault, hits }) => hits > 0 && macs.includes(fault?.bmcMac ?? ""))
    .length;
}
