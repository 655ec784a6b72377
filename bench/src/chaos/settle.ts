// An operator after the storm, who does only what the API says is needed: Resume, Resolve, and new rack requests.
import { setTimeout as sleep } from "node:timers/promises";
import { type Client, listOperations, listRacks, listSwitches } from "@signalbox/client";
import {
  Activity,
  type Operation,
  type Rack,
  RequestRackMaintenanceRequest,
  Resolution,
  type Switch,
} from "@signalbox/proto/api";
import type { SimulatorClient } from "@signalbox/simulator";
import { isRackAtRest, isSwitchAtRest, type Standing, unexplained } from "./guarantees.ts";
import { ignoreRefusal, resumeAll } from "./workload.ts";

const LOOK_EVERY_MS = 1_000;
/** Longer than the longest pause between retries, and than a rack waits for its switches. */
const PATIENCE_MS = 200_000;

export interface Settling {
  /** What the operator had to do, by name. */
  interventions: Record<string, number>;
  /** Rack operations that flash nothing. */
  repairs: Set<string>;
  /** Violations of guarantee D that were seen on the way. */
  unexplained: Set<string>;
}

export async function standingOf(client: Client): Promise<Standing> {
  // Operations first: one that has ended by then has also left its mark on the rest.
  const operations = await Array.fromAsync(listOperations(client));
  const [switches, racks] = await Promise.all([
    Array.fromAsync(listSwitches(client)),
    Array.fromAsync(listRacks(client)),
  ]);
  return { operations, switches, racks };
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

  async function attendTo({ switches, racks, operations }: Standing): Promise<void> {
    const stuck = switches.filter(({ explanation }) => explanation?.needsOperator);
    const { toResolve = [], toResume = [] } = Object.groupBy(stuck, ({ state }) =>
      state.startsWith("Decommissioning") ? "toResolve" : "toResume",
    );
    if (toResume.length > 0) count("resume", (await resumeAll(client).catch(ignoreRefusal)).length);
    for (const each of toResolve) await resolve(each, operations).catch(ignoreRefusal);
    const failed = racks.filter((rack) => rack.state === "Error" && !isRackAtRest(rack));
    for (const rack of failed) await repair(rack).catch(ignoreRefusal);
  }

  let fewestLeft = Number.POSITIVE_INFINITY;
  for (let giveUpAt = performance.now() + PATIENCE_MS; performance.now() < giveUpAt; await sleep(LOOK_EVERY_MS)) {
    const standing = await standingOf(client).catch((error: unknown) => void ignoreRefusal(error));
    if (!standing) continue;
    for (const violation of unexplained(standing)) settling.unexplained.add(violation);
    const restless = [
      ...standing.switches.filter((each) => !isSwitchAtRest(each)),
      ...standing.racks.filter((each) => !isRackAtRest(each)),
      ...standing.operations.filter(({ endedAt }) => !endedAt),
    ];
    if (restless.length === 0 && standing.switches.length === switches) break;
    // Going round in a circle is not progress, so only a new low counts.
    const left = switches - standing.switches.length + restless.filter((each) => !("kind" in each)).length;
    if (left < fewestLeft) giveUpAt = performance.now() + PATIENCE_MS;
    fewestLeft = Math.min(left, fewestLeft);
    await attendTo(standing);
  }
  return settling;
}
