// What operators ask of the site while the faults go on. A request that is refused or lost is simply not made again.
import { setTimeout as sleep } from "node:timers/promises";
import { type Client, rpcFailure } from "@signalbox/client";
import {
  Activity,
  DecommissionSwitchesRequest,
  MaintenanceAction,
  type Operation,
  RequestMaintenanceRequest,
  RequestRackMaintenanceRequest,
  type RequestResult,
  ResumeSwitchesRequest,
} from "@signalbox/proto/api";
import { BUNDLES, firmwareManifest } from "@signalbox/simulator";
import type { SimulatedSite } from "@signalbox/testing/site";
import type { SeededRandom } from "./random.ts";

const REQUEST_GAP_MS = 150;
const IMPORTS = 4;
/** After the last fault, while the services come back. */
const IMPORT_TRIES = 20;
/** Imports are spread over this share of the run, so that bring-up meets faults of every kind. */
const IMPORT_SHARE = 0.6;
/** One rack in so many is decommissioned, a switch at a time. */
const RETIRE_ONE_IN = 5;

export interface Workload {
  /** The ids of the operations that the API has answered with. */
  accepted: Set<string>;
  /** The racks that have been imported so far. */
  imported: readonly string[];
  /** Asks for something disruptive in this rack, beside the usual requests. */
  disrupt(rackId: string): void;
  /** Resolves when everything has been imported, and no request is under way. */
  done: Promise<void>;
}

export interface WorkloadOptions {
  site: SimulatedSite;
  client: Client;
  random: SeededRandom;
  /** From 0 to 1, at which the requests end. */
  progress(): number;
  isQuiet?: boolean;
  /** No switch is decommissioned from under a rack's cycle, which would rightly fail the rack (X20). */
  isOrderly?: boolean;
}

const operationsIn = ({ results }: { results: RequestResult[] }): Operation[] =>
  results.flatMap(({ operation }) => operation ?? []);

function resumeAll(client: Client): Promise<Operation[]> {
  return client.switches.resumeSwitches(ResumeSwitchesRequest.create({ filter: {} })).then(operationsIn);
}

/** Ignores a failed API call. Any other error is a bug of the run itself, and is thrown. */
export function ignoreRefusal(error: unknown): [] {
  if (!rpcFailure(error)) throw error;
  return [];
}

export function startWorkload({ site, client, random, progress, isQuiet, isOrderly }: WorkloadOptions): Workload {
  const waiting = site.inventory.expectedRacks.expected_racks.map(({ rack_id }) => rack_id);
  const retiring = new Set(waiting.filter((_, index) => index % RETIRE_ONE_IN === 1));
  const perImport = Math.ceil(waiting.length / IMPORTS);
  const switchesIn = Map.groupBy(site.inventory.switches, ({ rackId }) => rackId);
  const imported: string[] = [];
  const anySwitch = (rackId: string): string[] => [random.pick(switchesIn.get(rackId) ?? []).bmcMac];

  const maintain = (action: MaintenanceAction, direct: boolean) => (rackId: string) =>
    client.switches
      .requestMaintenance(RequestMaintenanceRequest.create({ filter: { switches: anySwitch(rackId) }, action, direct }))
      .then(operationsIn);

  async function upgrade(rackId: string): Promise<Operation[]> {
    if (isOrderly && retiring.has(rackId)) return [];
    const [name, versions] = random.pick([...BUNDLES]);
    const activities = [Activity.FIRMWARE, Activity.NVOS, Activity.FABRIC];
    const work = { activities, manifest: firmwareManifest(name, versions), force: true };
    const request = RequestRackMaintenanceRequest.create({ rackId, work });
    const { operation } = await client.racks.requestRackMaintenance(request);
    return operation ? [operation] : [];
  }

  async function retire(rackId: string): Promise<Operation[]> {
    if (!retiring.has(rackId)) return [];
    if (isOrderly && (await client.racks.getRack({ rackId })).rack?.state !== "Ready") return [];
    const request = DecommissionSwitchesRequest.create({ filter: { switches: anySwitch(rackId) } });
    return operationsIn(await client.switches.decommissionSwitches(request));
  }

  const disruptive = [
    { weight: 4, make: maintain(MaintenanceAction.RESTART, false) },
    { weight: 2, make: maintain(MaintenanceAction.RESTART, true) },
    { weight: 2, make: upgrade },
  ];
  const requests = [
    ...disruptive,
    { weight: 3, make: maintain(MaintenanceAction.CERTIFICATE, false) },
    { weight: 1, make: maintain(MaintenanceAction.POWER_ON, false) },
    { weight: 7, make: retire },
    { weight: 1, make: () => resumeAll(client) },
  ];

  let importsAfterFaults = 0;
  async function tryImport(racks: string[]): Promise<boolean> {
    try {
      await site.importRacks(racks);
      return true;
    } catch (error) {
      if (progress() >= 1 && ++importsAfterFaults > IMPORT_TRIES) throw error;
      return false;
    }
  }

  async function importAll(): Promise<void> {
    for (let round = 0; waiting.length > 0; round++) {
      while (progress() < (round / IMPORTS) * IMPORT_SHARE) await sleep(REQUEST_GAP_MS);
      const racks = waiting.splice(0, perImport);
      while (!(await tryImport(racks))) await sleep(REQUEST_GAP_MS);
      imported.push(...racks);
    }
  }

  const accepted = new Set<string>();
  const underWay: Promise<void>[] = [];
  function ask(choices: typeof requests, rackId: string): void {
    if (progress() >= 1) return;
    const asking = random.weighted(choices).make(rackId).catch(ignoreRefusal);
    underWay.push(asking.then((operations) => operations.forEach(({ id }) => void accepted.add(id))));
  }

  async function askAway(): Promise<void> {
    while (progress() < 1 && !isQuiet) {
      await sleep(REQUEST_GAP_MS);
      if (imported.length > 0) ask(requests, random.pick(imported));
    }
    await Promise.all(underWay);
  }

  return {
    accepted,
    imported,
    disrupt: (rackId) => ask(disruptive, rackId),
    done: Promise.all([importAll(), askAway()]).then(() => {}),
  };
}
