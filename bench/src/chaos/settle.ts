// Acts as an operator after the faults, who does only what the API advises: Abandon, Resume, Resolve, and new rack requests.
import { setTimeout as sleep } from "node:timers/promises";
import { type Client, listOperations, listPasswords, listRacks, listSwitches } from "@signalbox/client";
import {
  Activity,
  type Operation,
  type Rack,
  RequestRackMaintenanceRequest,
  Resolution,
  ResumeSwitchesRequest,
  type Switch,
} from "@signalbox/proto/api";
import type { SimulatorClient } from "@signalbox/simulator";
import { isRackAtRest, isSwitchAtRest, type Snapshot, unexplained } from "./guarantees.ts";
import { ignoreRefusal } from "./workload.ts";

const POLL_MS = 1_000;
/** Longer than the longest pause between retries, and than a rack waits for its switches. */
const STALL_LIMIT_MS = 200_000;

export interface Settling {
  /** What the operator had to do, by name. */
  interventions: Record<string, number>;
  /** Rack operations that flash nothing. */
  repairs: Set<string>;
  /** Violations of guarantee D that were seen on the way. */
  unexplained: Set<string>;
}

export async function readSnapshot(client: Client): Promise<Snapshot> {
  // Operations are read first, so that the switches and racks show the effect of every operation that reads as ended.
  const operations = await Array.fromAsync(listOperations(client));
  const [switches, racks, passwords] = await Promise.all([
    Array.fromAsync(listSwitches(client)),
    Array.fromAsync(listRacks(client)),
    Array.fromAsync(listPasswords(client)),
  ]);
  return { operations, switches, racks, lagging: passwords.filter(({ lag }) => lag) };
}

/** The operator looks at the device, as the advice says, and tells the truth. */
async function resolutionFor(simulator: SimulatorClient, each: Switch, restartsBefore: number): Promise<Resolution> {
  const { nvosResets, bmcResets, restarts } = await simulator.getSwitch(each.bmcMac);
  let happened = nvosResets > 0;
  if (each.state.endsWith("/RebootingSwitch")) happened = restarts > restartsBefore;
  if (each.state.endsWith("/FactoryResetBmc")) happened = bmcResets > 0;
  return happened ? Resolution.HAPPENED : Resolution.AGAIN;
}

export async function settle(client: Client, simulator: SimulatorClient, switches: number): Promise<Settling> {
  const settling: Settling = { interventions: {}, repairs: new Set(), unexplained: new Set() };
  const count = (name: string, times: number): void => {
    if (times > 0) settling.interventions[name] = (settling.interventions[name] ?? 0) + times;
  };

  async function resolve(each: Switch, operations: Operation[]): Promise<void> {
    const restarts = operations.filter(({ switchId, kind }) => switchId === each.id && kind === "restart");
    const resolution = await resolutionFor(simulator, each, restarts.length);
    await client.switches.resolveSwitch({ switch: each.id, resolution, early: false });
    count(resolution === Resolution.AGAIN ? "resolve as not happened" : "resolve as happened", 1);
  }

  async function repair({ id: rackId }: Rack): Promise<void> {
    const request = RequestRackMaintenanceRequest.create({ rackId, work: { activities: [Activity.FABRIC] } });
    const { operation, joined } = await client.racks.requestRackMaintenance(request);
    settling.repairs.add(operation?.id ?? "");
    count("request a rack again", Number(!joined));
  }

  /** A switch whose password an open operation will set only joins that operation, and nothing has been asked for. */
  async function resume(): Promise<void> {
    const { results } = await client.switches.resumeSwitches(ResumeSwitchesRequest.create({ filter: {} }));
    count("resume", results.filter(({ operation, joined }) => operation && !joined).length);
  }

  async function abandon(id: string): Promise<void> {
    await client.operations.abandonOperation({ id, reason: "the flash has had time to end" });
    count("abandon", 1);
  }

  async function intervene({ switches, racks, operations }: Snapshot): Promise<void> {
    const advised = [...switches, ...racks].flatMap(({ explanation }) => explanation?.nextAction ?? []);
    const lost = advised.flatMap(({ kind, operationId }) => (kind === "abandon-operation" && operationId) || []);
    for (const id of new Set(lost)) await abandon(id).catch(ignoreRefusal);
    const stuck = switches.filter(({ explanation }) => explanation?.needsOperator);
    const { toResolve = [], toResume = [] } = Object.groupBy(stuck, ({ state }) =>
      state.startsWith("Decommissioning") ? "toResolve" : "toResume",
    );
    if (toResume.length > 0) await resume().catch(ignoreRefusal);
    for (const each of toResolve) await resolve(each, operations).catch(ignoreRefusal);
    const failed = racks.filter((rack) => rack.state === "Error" && !isRackAtRest(rack));
    for (const rack of failed) await repair(rack).catch(ignoreRefusal);
  }

  let fewestLeft = Number.POSITIVE_INFINITY;
  for (let giveUpAt = performance.now() + STALL_LIMIT_MS; performance.now() < giveUpAt; await sleep(POLL_MS)) {
    const snapshot = await readSnapshot(client).catch((error: unknown) => void ignoreRefusal(error));
    if (!snapshot) continue;
    for (const violation of unexplained(snapshot)) settling.unexplained.add(violation);
    const unsettled = [
      ...snapshot.switches.filter((each) => !isSwitchAtRest(each)),
      ...snapshot.racks.filter((each) => !isRackAtRest(each)),
      ...snapshot.lagging,
      ...snapshot.operations.filter(({ endedAt }) => !endedAt),
    ];
    if (unsettled.length === 0 && snapshot.switches.length === switches) break;
    // A switch that keeps failing and being resumed is not progress, so only a new lowest count extends the wait.
    const left = switches - snapshot.switches.length + unsettled.filter((each) => !("kind" in each)).length;
    if (left < fewestLeft) giveUpAt = performance.now() + STALL_LIMIT_MS;
    fewestLeft = Math.min(left, fewestLeft);
    await intervene(snapshot);
  }
  return settling;
}
