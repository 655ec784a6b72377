// Two trays of a rack swap their addresses, as after a technician's mistake, and operators go on asking for things.
import { setTimeout as sleep } from "node:timers/promises";
import type { Client } from "@signalbox/client";
import { deriveSwitchId } from "@signalbox/model";
import { DecommissionSwitchesRequest, MaintenanceAction, RequestMaintenanceRequest } from "@signalbox/proto/api";
import type { SimulatorClient, SwitchSpec } from "@signalbox/simulator";
import type { SimulatedSite } from "@signalbox/testing/site";
import type { Fault, FaultTarget } from "./faults.ts";
import { ignoreRefusal } from "./workload.ts";

const SHARED_PASSWORD = "one-for-all";
const PAUSE_REASON = "recabling";
const POLL_MS = 250;
const TRIES = 40;
const PAIRS_TRIED = 8;

/** With a password for each tray, a call to the wrong one would be refused by luck. Run it before the import. */
export async function sharePasswords({ inventory, simulator }: SimulatedSite): Promise<void> {
  for (const entry of inventory.expectedSwitches.expected_switches) {
    Object.assign(entry, { bmc_password: SHARED_PASSWORD, nvos_password: SHARED_PASSWORD });
    await simulator.changeSwitch({
      bmcMac: entry.bmc_mac_address,
      bmcPassword: SHARED_PASSWORD,
      nvosPassword: SHARED_PASSWORD,
    });
  }
}

/** Whether it came true in time. A request that fails counts as a no. */
async function comesTrue(ask: () => Promise<boolean>, tries = TRIES): Promise<boolean> {
  for (; tries > 0; tries--, await sleep(POLL_MS)) if ((await ask().catch(ignoreRefusal)) === true) return true;
  return false;
}

async function place(simulator: SimulatorClient, trays: SwitchSpec[], at: SwitchSpec[]): Promise<void> {
  for (const [index, { bmcMac }] of trays.entries())
    await simulator.changeSwitch({ bmcMac, bmcIp: at[index]?.bmcIp, nvosIp: at[index]?.nvosIp });
}

/** Has the BMC probed now, in place of within five minutes, and waits until the site says what it found. */
function isKnownWrong({ switches }: Client, { bmcMac }: SwitchSpec): Promise<boolean> {
  return comesTrue(async () => {
    await switches.trustBmc({ switch: bmcMac });
    await sleep(POLL_MS);
    const { switch: found } = await switches.getSwitch({ switch: bmcMac });
    return found?.identity?.doubts.some(({ port }) => port === "bmc") === true;
  });
}

async function askForEverything({ switches }: Client, { bmcMac }: SwitchSpec): Promise<void> {
  const filter = { switches: [bmcMac] };
  for (const action of [MaintenanceAction.RESTART, MaintenanceAction.CERTIFICATE]) {
    for (const direct of [true, false])
      await switches
        .requestMaintenance(RequestMaintenanceRequest.create({ filter, action, direct }))
        .catch(ignoreRefusal);
  }
  await switches.decommissionSwitches(DecommissionSwitchesRequest.create({ filter })).catch(ignoreRefusal);
}

/** Rotations give trays different passwords for a while, so it looks for two that have the same. */
async function idlePair(
  { running: { client }, simulator, random }: FaultTarget,
  inUse: Set<string>,
): Promise<SwitchSpec[] | undefined> {
  const devices = await simulator.listSwitches();
  const specs = devices.flatMap(({ spec }) => spec ?? []);
  for (let tries = 0; tries < PAIRS_TRIED; tries++) {
    const { rackId } = random.pick(specs);
    const { rack } = await client.racks
      .getRack({ rackId })
      .catch((error: unknown) => ({ rack: void ignoreRefusal(error) }));
    const ready = new Set(rack?.switches.filter(({ usable }) => usable).map(({ id }) => id));
    const idle = devices.filter(
      ({ spec }) => spec?.rackId === rackId && ready.has(deriveSwitchId(spec.serial, "NVIDIA")),
    );
    const byPasswords = Map.groupBy(idle, ({ bmcPassword, nvosPassword }) => `${bmcPassword} ${nvosPassword}`);
    const alike = byPasswords.values().find(({ length }) => length >= 2);
    if (alike && !inUse.has(rackId)) return alike.slice(0, 2).flatMap(({ spec }) => spec ?? []);
  }
  return undefined;
}

/**
 * Guarantee G is about addresses that are known to be wrong. So both switches are paused from before the swap until the
 * site has seen it, and from then on any call that reaches the other tray is a violation.
 */
export function swappedAddresses(knows = isKnownWrong): Fault {
  const inUse = new Set<string>();
  return {
    name: "swap two trays' addresses",
    weight: 5,
    async strike(target) {
      const { running, simulator, random, undoAfter } = target;
      const { client } = running;
      const pair = await idlePair(target, inUse);
      if (!pair) return false;
      const [{ rackId }] = pair as [SwitchSpec];
      const forBoth = async (ask: (one: SwitchSpec) => Promise<boolean>): Promise<boolean> =>
        (await Promise.all(pair.map(ask))).every(Boolean);
      const unpause = (): Promise<boolean> =>
        forBoth(({ bmcMac }) =>
          comesTrue(() => client.switches.unpauseSwitch({ switch: bmcMac }).then(() => true), Number.POSITIVE_INFINITY),
        );
      const isIdle = await forBoth(({ bmcMac }) =>
        comesTrue(async () => {
          const { switch: found, inFlight } = await client.switches.pauseSwitch({
            switch: bmcMac,
            reason: PAUSE_REASON,
          });
          return found?.state === "Ready" && !inFlight;
        }, 1),
      );
      if (isIdle) await place(simulator, pair, pair.toReversed());
      inUse.add(rackId);
      const holdMs = random.between(1_000, 6_000);
      undoAfter(0, async () => {
        if (isIdle && (await forBoth((one) => knows(client, one)))) {
          await unpause();
          await Promise.all([...pair.map((one) => askForEverything(client, one)), sleep(holdMs)]);
        }
        await place(simulator, pair, pair);
        await unpause();
        inUse.delete(rackId);
      });
      return isIdle;
    },
  };
}
