// A hold says that a workload needs a rack, and a drain request that maintenance waits for one (X43).
import type { Refusal } from "./problem.ts";

export interface Hold {
  rackId: string;
  /** The workload, such as a job. A rack has one hold for each. */
  holder: string;
  reason: string;
  /** The identity that took it, which alone may renew it. */
  takenBy: string;
  takenAt: Date;
  /** Null for a hold that lasts until it is released. */
  endsAt: Date | null;
}

export interface Waiter {
  kind: "rollout" | "policy" | "replacement";
  /** A rollout's id, a policy's name, or a replacement's operation id. */
  id: string;
  requester: string;
}

export interface DrainRequest {
  rackId: string;
  waiter: Waiter;
  since: Date;
}

/** What is in force on one rack, oldest first. */
export interface RackHolds {
  holds: Hold[];
  drainRequests: DrainRequest[];
}

export const UNHELD: RackHolds = { holds: [], drainRequests: [] };

/** A drain request lapses unless its waiter repeats it, so that no rack is drained for a waiter that is gone. */
export const DRAIN_LEASE_MS = 3 * 60_000;

const MOST_NAMED = 5;

function some(names: readonly string[]): string {
  const rest = names.length - MOST_NAMED;
  return `${names.slice(0, MOST_NAMED).join(", ")}${rest > 0 ? ` and ${rest} more` : ""}`;
}

export function describeHolds(holds: readonly Hold[]): string {
  return some(holds.map(({ holder, reason }) => `${holder} (${reason})`));
}

export function describeWaiters(requests: readonly DrainRequest[]): string {
  return some(requests.map(({ waiter }) => `the ${waiter.kind} ${waiter.id} of ${waiter.requester}`));
}

/** Why disruptive work may not go ahead. The holds are of two racks while a tray moves. */
export function whyHeld(holds: readonly Hold[]): Refusal | undefined {
  const [first] = holds;
  if (!first) return undefined;
  const byRack = [...Map.groupBy(holds, ({ rackId }) => rackId)];
  return {
    code: "held",
    message: byRack.map(([rackId, own]) => `the rack ${rackId} is held by ${describeHolds(own)}`).join(", and "),
    blocker: { rackId: first.rackId, person: first.takenBy },
    nextAction: { kind: "show-holds", rackId: first.rackId },
  };
}
