// Whether a rack can be given a new hold. Whoever gets one may start a job at once (X43).
import { isDisruptiveCall, isDisruptiveOperation } from "./actions.ts";
import { type Claim, describeClaim, unsettledCall } from "./claim.ts";
import { type DrainRequest, describeWaiters } from "./holds.ts";
import type { OperationKind } from "./operation.ts";
import type { Refusal } from "./problem.ts";
import { switchTitle } from "./rack-record.ts";
import type { Replacement } from "./replacement.ts";
import type { SwitchRecord } from "./switch-record.ts";
import { isDecommissioned } from "./switch-state.ts";

/** The switches are those that are recorded or expected in the rack. */
export interface HoldFacts {
  rackId: string;
  /** The open ones, of the rack and of its switches. */
  operations: readonly { id: string; kind: OperationKind; requester: string; plan: unknown }[];
  claims: readonly Claim[];
  switches: readonly Pick<SwitchRecord, "id" | "name" | "state">[];
  drainRequests: readonly DrainRequest[];
  /** The caller wants no hold on a rack that is waited for. */
  unlessDraining: boolean;
  now: Date;
}

type Check = (facts: HoldFacts) => Refusal | undefined;

/** A claim also covers a job that has outlived its operation, or its switch's record. */
const claimed: Check = ({ claims, now }) => {
  for (const claim of claims) {
    const { id: operationId, kind, requester: person } = claim.holder;
    const call = unsettledCall(claim, now);
    if (!(claim.isOpen && isDisruptiveOperation(kind)) && !(call && isDisruptiveCall(call.action))) continue;
    const refusal = {
      message: `one of its switches is claimed by ${describeClaim(claim, now)}`,
      blocker: { operationId, person },
    };
    return call?.outcome === "unknown"
      ? { ...refusal, code: "outcomeUnknown", nextAction: { kind: "abandon-operation", operationId } }
      : { ...refusal, code: "claimed", nextAction: claim.isOpen ? { kind: "wait", operationId } : undefined };
  }
  return undefined;
};

/** A request that waits its turn has claimed nothing yet. */
const accepted: Check = ({ operations }) => {
  const open = operations.find(({ kind }) => isDisruptiveOperation(kind));
  if (!open) return undefined;
  const { id: operationId, kind, requester: person } = open;
  const message = `the ${kind} operation ${operationId} of ${person} is still open`;
  return { code: "claimed", message, blocker: { operationId, person }, nextAction: { kind: "wait", operationId } };
};

/** Decommissioning goes on after its operation has been abandoned. */
const decommissioning: Check = ({ switches }) => {
  const one = switches.find(({ state }) => state.state === "decommissioning" && !isDecommissioned(state));
  if (!one) return undefined;
  const message = `the switch ${switchTitle(one)} is being decommissioned`;
  return { code: "claimed", message, blocker: { switchId: one.id }, nextAction: { kind: "explain", switchId: one.id } };
};

/** Between its cycles a replacement has nothing open on the rack. It withdraws its drain request if it cannot go on. */
const betweenCycles: Check = ({ operations, drainRequests }) => {
  const begun = operations.find(
    ({ id, kind, plan }) =>
      kind === "replace" &&
      Object.keys((plan as Replacement).cycleIds).length > 0 &&
      drainRequests.some(({ waiter }) => waiter.id === id),
  );
  if (!begun) return undefined;
  const { id: operationId, requester: person } = begun;
  const message = `the replacement ${operationId} of ${person} is between its cycles`;
  return { code: "claimed", message, blocker: { operationId, person }, nextAction: { kind: "wait", operationId } };
};

/** For a scheduler that does not drain, whose overlapping jobs would keep maintenance waiting for ever. */
const waitedFor: Check = ({ drainRequests, unlessDraining }) => {
  const [oldest] = drainRequests;
  if (!oldest || !unlessDraining) return undefined;
  const message = `it is to be drained for ${describeWaiters(drainRequests)}`;
  return { code: "drainRequested", message, blocker: { person: oldest.waiter.requester } };
};

const CHECKS: readonly Check[] = [claimed, accepted, decommissioning, betweenCycles, waitedFor];

/** A renewal is not asked about, since its workload is running already. */
export function whyNoHold(facts: HoldFacts): Refusal | undefined {
  const { rackId } = facts;
  for (const check of CHECKS) {
    const refusal = check(facts);
    if (!refusal) continue;
    const message = `the rack ${rackId} cannot be held: ${refusal.message}`;
    return { ...refusal, message, blocker: { ...refusal.blocker, rackId } };
  }
  return undefined;
}
