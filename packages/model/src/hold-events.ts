// The JSON of RackHoldsEvent in proto/signalbox/v1/hold.proto.
import type { Condition } from "./conditions.ts";
import { type DrainRequest, describeWaiters, type RackHolds, type Waiter } from "./holds.ts";

export interface RackCondition extends Omit<Condition, "type"> {
  type: "DrainRequested";
}

export interface RackHoldsFields {
  rack_id: string;
  holds: {
    rack_id: string;
    holder: string;
    reason: string;
    taken_by: string;
    taken_at: string;
    ends_at: string | null;
  }[];
  drain_requests: (Waiter & { since: string })[];
  conditions: RackCondition[];
}

export interface RackHoldsEvent extends RackHoldsFields {
  timestamp: string;
  version: string;
}

/** A rack's condition is listed only while it is true. */
export function rackConditions(drainRequests: readonly DrainRequest[]): RackCondition[] {
  const [oldest] = drainRequests;
  if (!oldest) return [];
  const message = `waited for by ${describeWaiters(drainRequests)}`;
  const last_transition_time = oldest.since.toISOString();
  return [{ type: "DrainRequested", status: "True", reason: "MaintenanceWaiting", message, last_transition_time }];
}

export function rackHoldsFields(rackId: string, { holds, drainRequests }: RackHolds): RackHoldsFields {
  return {
    rack_id: rackId,
    holds: holds.map(({ holder, reason, takenBy, takenAt, endsAt }) => ({
      rack_id: rackId,
      holder,
      reason,
      taken_by: takenBy,
      taken_at: takenAt.toISOString(),
      ends_at: endsAt?.toISOString() ?? null,
    })),
    drain_requests: drainRequests.map(({ waiter, since }) => ({ ...waiter, since: since.toISOString() })),
    conditions: rackConditions(drainRequests),
  };
}
