// Deals with held work as docs/failover.md says: looks at the hardware, and then releases the work or drops it.
import { setTimeout as sleep } from "node:timers/promises";
import { type Client, rpcFailure } from "@signalbox/client";
import { FAMILY_NAMES, PASSWORD_FAMILIES } from "@signalbox/model";
import { ForceRotationRequest, type Operation, OperationState, type Rack, type Switch } from "@signalbox/proto/api";
import { keepTrying } from "@signalbox/service";
import type { SwitchState as Device, SimulatorClient } from "@signalbox/simulator";
import type { SimulatedSite } from "@signalbox/testing/site";
import type { Snapshot } from "./guarantees.ts";
import { storedLogin } from "./rotations.ts";
import { readSnapshot } from "./settle.ts";
import { ignoreRefusal } from "./workload.ts";

/** A call that was admitted on the old primary has left by then, and a simulated job has ended. */
const QUIET_MS = 7_000;
const RECOVERY = { tries: 90, everyMs: 1_000 };
const RETIRED = "Decommissioning/Decommissioned";

/** The steps of decommissioning, by how many of its three calls are known to have been sent when each begins. */
const CALLS_BEFORE: Record<string, number> = {
  WaitingForNvosFactoryReset: 1,
  NvosFactoryResetOutcomeUnknown: 1,
  SuppressingNvosDhcp: 1,
  RebootingSwitch: 1,
  WaitingForNvosDhcpAcknowledgement: 2,
  SuppressingBmcDhcp: 2,
  FactoryResetBmc: 2,
};

export interface HeldWorkOperator {
  /** Deals with the power operations and racks that have been held for long enough. */
  decide(client: Client, simulator: SimulatorClient): Promise<void>;
  /** Deals with all that the failovers have left. Gives the number of switches that it removed. */
  recover(site: SimulatedSite, client: Client): Promise<number>;
  removed: Switch[];
  /** How often it did what. */
  done: Record<string, number>;
}

const isHeld = ({ attention }: Switch | Rack): boolean => attention === "may_repeat";
const isDue = (each: Switch | Rack): boolean => isHeld(each) && Date.now() - Number(each.pause?.at) > QUIET_MS;

/** `lostFrom` stands for the operator's own record of what was asked for. */
export function heldWorkOperator(lostFrom: (kept: Operation[]) => Operation[], isHoldOff: boolean): HeldWorkOperator {
  const removed: Switch[] = [];
  const done: Record<string, number> = {};
  function count(what: string): void {
    done[what] = (done[what] ?? 0) + 1;
  }

  function session(client: Client, { switches, racks, operations }: Snapshot, devices: Device[]) {
    const byMac = new Map(devices.map((device) => [device.spec?.bmcMac.toUpperCase(), device]));
    const deviceOf = ({ bmcMac }: Switch): Device => byMac.get(bmcMac.toUpperCase()) as Device;
    const of = (id: string, kind?: string): Operation[] =>
      operations.filter((each) => (each.switchId || each.rackId) === id && (!kind || each.kind === kind));
    const succeeded = (id: string, kind: string): number =>
      of(id, kind).filter(({ state }) => state === OperationState.SUCCEEDED).length;
    const hasOddRestart = (each: Switch): boolean => deviceOf(each).restarts > succeeded(each.id, "restart");
    const isRetiring = ({ id, state }: Switch): boolean =>
      state.startsWith("Decommissioning") || of(id, "decommission").some(({ endedAt }) => !endedAt);

    async function remove(each: Switch): Promise<void> {
      await client.switches.deleteSwitch({ switch: each.id, force: true, deleteExpected: true });
      removed.push(each);
      count("switches removed");
    }

    async function decidePower(each: Switch): Promise<void> {
      const open = of(each.id, "restart").find(({ endedAt, direct }) => !endedAt && !direct);
      const isDropped = open && hasOddRestart(each);
      // That it is too late to cancel means that the call is on record, and will not be sent again.
      if (isDropped)
        await client.operations.cancelOperation({ id: open.id }).catch((error: unknown) => {
          if (rpcFailure(error)?.refusal?.code !== "tooLate") throw error;
        });
      await client.switches.unpauseSwitch({ switch: each.id });
      count(isDropped ? "power calls dropped" : "power calls released");
    }

    async function decideRetiring(each: Switch): Promise<void> {
      const { nvosResets, bmcResets } = deviceOf(each);
      const seen = bmcResets > 0 ? 3 : nvosResets > 0 ? 1 + Number(hasOddRestart(each)) : 0;
      if (seen > (CALLS_BEFORE[each.state.split("/")[1] ?? ""] ?? 0)) return remove(each);
      await client.switches.unpauseSwitch({ switch: each.id });
      count("decommissionings released");
    }

    async function decideRack({ id: rackId, state }: Rack): Promise<void> {
      const open = of(rackId).find(({ endedAt }) => !endedAt);
      const jobs = switches.filter((each) => each.rackId === rackId).map((each) => deviceOf(each).jobsSubmitted);
      const isDropped = open && jobs.some((sent) => (sent?.firmware ?? 0) > succeeded(rackId, "rack-maintenance"));
      if (isDropped && state.startsWith("Maintenance")) await client.racks.terminateRack({ rackId });
      else if (isDropped) await client.operations.cancelOperation({ id: open.id });
      await client.racks.unpauseRack({ rackId });
      count(isDropped ? "rack cycles dropped" : "rack cycles released");
    }

    return {
      async decide(): Promise<void> {
        for (const each of switches) if (isDue(each) && !isRetiring(each)) await decidePower(each);
        for (const rack of racks.filter(isDue)) await decideRack(rack);
      },
      /** A removed switch would come back with the run's next import, so this waits for the end. */
      async decideRetiring(): Promise<void> {
        const forgotten = new Set(
          lostFrom(operations).flatMap((each) => (each.kind === "decommission" ? each.switchId : [])),
        );
        for (const each of switches) {
          // With the hold off, nothing says which decommissioning has lost commits, and some would never end.
          const isLost = isHoldOff || forgotten.has(each.id);
          if (isLost && each.state !== RETIRED && deviceOf(each).nvosResets > 0) await remove(each);
          else if (isDue(each) && isRetiring(each)) await decideRetiring(each);
        }
      },
    };
  }

  async function decide(client: Client, simulator: SimulatorClient): Promise<void> {
    const snapshot = await readSnapshot(client);
    await session(client, snapshot, await simulator.listSwitches()).decide();
  }

  /** A lost commit may have had an image, which left the factory password, or a rotation and its password. */
  async function setPasswordsByHand(client: Client, simulator: SimulatorClient): Promise<void> {
    for (const { id, bmcMac, state } of (await readSnapshot(client)).switches) {
      for (const family of state.startsWith("Decommissioning") ? [] : PASSWORD_FAMILIES) {
        const field = `${family}Password` as const;
        const had = (await simulator.getSwitch(bmcMac))[field];
        const { password, unconfirmedPassword } = await storedLogin(client, family, id);
        const isRotating = (await simulator.getSwitch(bmcMac))[field] !== had;
        if (isRotating || had === password || had === unconfirmedPassword) continue;
        await simulator.changeSwitch({ bmcMac, [field]: password });
        await client.rotation.forceRotation(ForceRotationRequest.create({ family, filter: { switches: [id] } }));
        count(`${FAMILY_NAMES[family]} passwords set by hand`);
      }
    }
  }

  async function recover(site: SimulatedSite, client: Client): Promise<number> {
    const { simulator, inventory } = site;
    await sleep(QUIET_MS);
    // An import may have been lost too.
    await keepTrying(performance.now() + RECOVERY.tries * RECOVERY.everyMs, () => site.importRacks());
    async function isDone(): Promise<boolean> {
      const snapshot = await readSnapshot(client);
      const { decide, decideRetiring } = session(client, snapshot, await simulator.listSwitches());
      const isWhole = snapshot.switches.length + removed.length === inventory.switches.length;
      await decide();
      await decideRetiring();
      return isWhole && ![...snapshot.switches, ...snapshot.racks].some(isHeld);
    }
    for (let tries = 0; tries < RECOVERY.tries; tries++) {
      if ((await isDone().catch(ignoreRefusal)) === true) break;
      await sleep(RECOVERY.everyMs);
    }
    await keepTrying(performance.now() + RECOVERY.tries * RECOVERY.everyMs, () =>
      setPasswordsByHand(client, simulator),
    );
    return removed.length;
  }

  return { decide: async (...site) => void (await decide(...site).catch(ignoreRefusal)), recover, removed, done };
}
