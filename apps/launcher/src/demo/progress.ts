// How far the demo's switches and racks have come, as the API tells it.
import { type Client, listExpectedSwitches, listRacks, listSwitches } from "@signalbox/client";
import { type ExpectedSwitchStatus, type Switch, SwitchFilter } from "@signalbox/proto/api";

/** A site up to this size is shown switch by switch. */
const MAX_ROWS = 18;
/** Discovery is given as long as a switch may stay in one step of bring-up. */
const DISCOVERY_LIMIT_MS = 5 * 60_000;

export interface Obstacle {
  name: string;
  reason: string;
}

export interface Progress {
  expected: number;
  ready: number;
  /** By top-level state, and `expected` for those that have not appeared. */
  states: Record<string, number>;
  racks: { expected: number; ready: number };
  /** Empty for a large site. */
  switches: { name: string; state: string }[];
  /** Switches that will not become Ready by themselves. */
  obstacles: Obstacle[];
  /** Racks whose maintenance has failed. */
  failedRacks: Obstacle[];
}

export function demoStatus({
  expected,
  ready,
  racks,
  obstacles,
  failedRacks,
}: Progress): "ready" | "stuck" | "under way" {
  if (ready + obstacles.length < expected) return "under way";
  if (obstacles.length > 0) return "stuck";
  if (racks.ready >= racks.expected) return "ready";
  return racks.ready + failedRacks.length >= racks.expected ? "stuck" : "under way";
}

export function switchObstacle({ name, state, pause, explanation }: Switch): Obstacle[] {
  const isStuck = state !== "Ready" && (pause || explanation?.needsOperator || explanation?.overdue);
  return isStuck ? [{ name, reason: explanation?.summary ?? state }] : [];
}

export function discoveryObstacle(missing: ExpectedSwitchStatus, now: number): Obstacle[] {
  const { name, bmcMac, problem, problemSince, needsOperator } = missing;
  const isStuck = needsOperator || now - (problemSince?.getTime() ?? now) > DISCOVERY_LIMIT_MS;
  return isStuck ? [{ name: name || bmcMac, reason: problem }] : [];
}

async function findObstacles(client: Client): Promise<Obstacle[]> {
  const [troubled, paused, missing] = await Promise.all([
    Array.fromAsync(listSwitches(client, { needsAttention: true, paused: false })),
    Array.fromAsync(listSwitches(client, { paused: true })),
    Array.fromAsync(listExpectedSwitches(client, { onlyMissing: true })),
  ]);
  return [
    ...[...troubled, ...paused].flatMap(switchObstacle),
    ...missing.flatMap((expected) => discoveryObstacle(expected, Date.now())),
  ];
}

export async function readProgress(client: Client, previous?: Progress): Promise<Progress> {
  const status = await client.switches.getSiteStatus({});
  const states: Record<string, number> = { expected: status.missingSwitches, ...status.states };
  const request = { filter: SwitchFilter.create(), pageSize: MAX_ROWS, pageToken: "" };
  const rows = status.expectedSwitches <= MAX_ROWS ? (await client.switches.listSwitches(request)).switches : [];
  const ready = states.ready ?? 0;
  // Listing a large site is not free, so it waits until the counts stand still.
  const isStill = Object.entries(states).every(([state, count]) => count === previous?.states[state]);
  const inError = status.rackStates.error ? await Array.fromAsync(listRacks(client, { states: ["error"] })) : [];
  return {
    racks: { expected: status.expectedRacks, ready: status.rackStates.ready ?? 0 },
    failedRacks: inError
      .filter(({ explanation }) => explanation?.needsOperator)
      .map(({ id, explanation }) => ({ name: id, reason: explanation?.summary ?? "" })),
    expected: status.expectedSwitches,
    ready,
    states,
    switches: rows.map(({ name, state }) => ({ name, state })).sort((a, b) => a.name.localeCompare(b.name)),
    obstacles: isStill && ready < status.expectedSwitches ? await findObstacles(client) : [],
  };
}
