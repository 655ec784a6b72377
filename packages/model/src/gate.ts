// The one answer to "may this touch the switch now?" (X30).
//
// Every route asks it when a request is accepted, in a dry run, and again in the transaction that records a call's
// intent. A new reason to refuse is one more check in CHECKS, with its facts added to GateFacts.

import { ACTIONS, needsOf } from "./actions.ts";
import type { Action } from "./call.ts";
import { type Claim, type Claims, claimInForce, claimOn, describeClaim, unsettledCall } from "./claim.ts";
import { describePause } from "./conditions.ts";
import { type Hold, whyHeld } from "./holds.ts";
import { cureFor, type Identity, openDoubt, type PortKind, whyHeldBack } from "./identity.ts";
import type { Refusal } from "./problem.ts";
import { switchTitle } from "./rack-record.ts";
import type { RackState } from "./rack-state.ts";
import { PASSWORD_OWED, type Pause, type SwitchRecord } from "./switch-record.ts";
import { type SwitchState, switchStateLabel } from "./switch-state.ts";
import { describeUnrecognized } from "./unrecognized.ts";

export interface GateFacts {
  /** Null for a switch that has not been discovered. */
  record: SwitchRecord | null;
  claim: Claim | null;
  /** The pause of the switch's rack. */
  rackPause: Pause | null;
  identity: Pick<Identity, "doubts" | "override" | "heldBack">;
  /** Those of the rack that it is recorded in, and of the one that it is expected in. */
  holds: readonly Hold[];
  /** The open operations that an admin has let through holds. */
  overriding: ReadonlySet<string>;
  /** Why the BMC, when it was asked just now, did not confirm which tray it is. */
  unconfirmed?: string;
  now: Date;
}

/** What may stand in the way on some switches, as it was at one moment. */
export interface Obstacles extends Claims {
  /** By BMC MAC. */
  identities: ReadonlyMap<string, Identity>;
  /** By BMC MAC. */
  holds: ReadonlyMap<string, readonly Hold[]>;
  overriding: GateFacts["overriding"];
}

export function noObstacles(now: Date): Obstacles {
  return { byMac: new Map(), identities: new Map(), holds: new Map(), overriding: new Set(), now };
}

export const UNDOUBTED: GateFacts["identity"] = { doubts: [], override: null, heldBack: [] };

/** The part of the gate's facts that is kept under one switch's BMC MAC. */
export function obstaclesOn(obstacles: Obstacles, bmcMac: string | null): Omit<GateFacts, "record" | "rackPause"> {
  return {
    ...claimOn(obstacles, bmcMac),
    identity: obstacles.identities.get(bmcMac ?? "") ?? UNDOUBTED,
    holds: obstacles.holds.get(bmcMac ?? "") ?? [],
    overriding: obstacles.overriding,
  };
}

export interface GateRequest {
  /** `routed` is whatever the switch's own controller sends, and `diagnostics` has it write a file for a support case. */
  route: "routed" | "direct" | "rack" | "configuration" | "diagnostics" | "rotation";
  /** Absent for work that is more than one kind of call: a rack's cycle, a write of configuration, or a rotation. */
  action?: Action;
  /** The operation that asks, once it has been accepted. `hasClaim` says that it took the switch's claim then. */
  operation?: { id: string; hasClaim: boolean };
  /** An admin's word that comes with an emergency power-off, which cannot wait for an override to be stored. */
  overridesIdentity?: boolean;
  /** An admin's word that comes with a request. Once that is accepted, its operation is among the `overriding`. */
  overridesHolds?: boolean;
}

/** `name` is how a message names the switch. */
type Check = (request: GateRequest, facts: GateFacts, name: string) => Refusal | undefined;

/** A rack's request is about many switches, so its refusals say which. */
function subject({ route }: GateRequest, { record }: GateFacts): string {
  return route === "rack" && record ? `the switch ${switchTitle(record)}` : "the switch";
}

/** A coolant leak cannot wait for a claim, a pause, a hold or an upgrade. */
export function isEmergency({ route, action }: GateRequest): boolean {
  return route === "direct" && action?.kind === "power" && action.action === "power-off";
}

/** The longest that an emergency power-off waits for any one record of it to be written. */
export const EMERGENCY_WAIT_MS = 1_000;

const lostClaim: Check = ({ operation }, { claim }, name) =>
  operation?.hasClaim && !(claim?.isOpen && claim.holder.id === operation.id)
    ? { code: "tooLate", message: `the operation ${operation.id} no longer claims ${name}` }
    : undefined;

/** Nobody can tell what work a request would disturb. `name` is how the message names the switch or rack. */
export function whyUnrecognized(state: SwitchState | RackState, name: string): Refusal | undefined {
  if (state.state !== "unrecognized") return undefined;
  return { code: "unknownState", message: `${name} is in ${describeUnrecognized(state)}` };
}

const unrecognized: Check = (_, { record }, name) => (record ? whyUnrecognized(record.state, name) : undefined);

const OVERRIDE = 'an admin who is sure can run "signalbox switch override-identity"';
const URGENT_OVERRIDE = "an admin who is sure can repeat the power-off with --override-identity";

const inDoubt: Check = (request, { identity, record }, name) => {
  const { route, action } = request;
  // NVOS can lift a doubt about itself only while it runs, and power goes through the BMC.
  const isPowerOn = action?.kind === "power" && action.action === "power-on";
  const doubts = identity.doubts.filter(({ port }) => port === "bmc" || !isPowerOn);
  // Configuration is written unasked, and an override is for what its admin is about to do.
  const doubt = openDoubt({ doubts, override: route === "configuration" ? null : identity.override });
  if (!doubt || (request.overridesIdentity && isEmergency(request))) return undefined;
  const wayOut = route === "configuration" ? "" : `; ${isEmergency(request) ? URGENT_OVERRIDE : OVERRIDE}`;
  const message = `the identity of ${name} is in doubt: ${doubt.message}${wayOut}`;
  return { code: "inDoubt", message, nextAction: record ? cureFor(doubt, record.id) : undefined };
};

const unconfirmed: Check = ({ action }, facts, name) =>
  action?.kind === "factory-reset" && facts.unconfirmed && !facts.identity.override
    ? {
        code: "unconfirmed",
        message: `${name} is not reset until its BMC confirms which tray it is: ${facts.unconfirmed}; ${OVERRIDE}`,
      }
    : undefined;

/** Every activity of a rack's cycle is disruptive, and a write of configuration is not. */
function isDisruptive({ route, action }: GateRequest): boolean {
  return action ? ACTIONS[action.kind].isDisruptive : route === "rack";
}

const held: Check = (request, { holds, overriding }) =>
  isDisruptive(request) && !request.overridesHolds && !overriding.has(request.operation?.id ?? "")
    ? whyHeld(holds)
    : undefined;

const claimed: Check = ({ operation }, facts, name) => {
  const claim = claimInForce(facts.claim, facts.now);
  if (!claim || claim.holder.id === operation?.id) return undefined;
  const { id, kind, requester, owner } = claim.holder;
  const isUnknown = unsettledCall(claim, facts.now)?.outcome === "unknown";
  const message = `${name} is claimed by ${describeClaim(claim, facts.now)}`;
  if (kind === "configuration" || kind === "rotation") return { code: "claimed", message };
  const blocker = { operationId: id, rackId: owner.kind === "rack" ? owner.id : undefined, person: requester };
  if (isUnknown)
    return { code: "outcomeUnknown", message, blocker, nextAction: { kind: "abandon-operation", operationId: id } };
  return {
    code: "claimed",
    message,
    blocker,
    nextAction: claim.isOpen ? { kind: "wait", operationId: id } : undefined,
  };
};

const paused: Check = (_, { record }, name) =>
  record?.pause
    ? {
        code: "paused",
        message: `${name} is ${describePause(record.pause)}`,
        blocker: { person: record.pause.by },
        nextAction: { kind: "unpause", switchId: record.id },
      }
    : undefined;

/** A rack's pause stops the rack's own work, and no request for one of its switches (P08). */
const rackPaused: Check = ({ route }, { record, rackPause }) =>
  route === "rack" && rackPause && record?.rackId
    ? {
        code: "rackPaused",
        message: `the rack is ${describePause(rackPause)}`,
        blocker: { rackId: record.rackId, person: rackPause.by },
        nextAction: { kind: "unpause-rack", rackId: record.rackId },
      }
    : undefined;

/** Once decommissioning has begun, the switch is its controller's alone, also after the operation has ended. */
const retired: Check = ({ route }, { record }, name) =>
  route !== "routed" && record?.state.state === "decommissioning"
    ? { code: "leaving", message: `${name} is in ${switchStateLabel(record.state)}` }
    : undefined;

/** Logins with the stored password would be refused, and could lock the account. */
const passwordOwed: Check = ({ action }, { record }, name) =>
  record?.passwordOwed && !(action && ACTIONS[action.kind].passesOwedPassword)
    ? {
        code: "passwordOwed",
        message: `${name} is not usable: ${PASSWORD_OWED}`,
        nextAction: { kind: "resume", switchId: record.id },
      }
    : undefined;

function logsInTo(port: PortKind, { route, action }: GateRequest): boolean {
  if (action) return needsOf(action.kind).includes(`${port}-login`);
  return route === "rack" || (route === "configuration" && port === "nvos");
}

/** Bring-up passes: it ends with the step that settles the password, and has its own limit on refused logins (X42). */
const loginHeldBack: Check = (request, { identity, record }, name) => {
  const port = identity.heldBack.find((one) => logsInTo(one, request));
  if (!port || (request.route === "routed" && record?.state.state === "configuring")) return undefined;
  const nextAction = record ? ({ kind: "explain", switchId: record.id } as const) : undefined;
  return { code: "passwordUncertain", message: `${name} takes no login now: ${whyHeldBack(port)}`, nextAction };
};

/** Doubt and holds come before a claim, because a request may be left to wait behind a claim. */
const CHECKS: readonly Check[] = [
  lostClaim,
  unrecognized,
  inDoubt,
  held,
  claimed,
  paused,
  rackPaused,
  retired,
  passwordOwed,
  loginHeldBack,
  unconfirmed,
];

/** Cutting the wrong tray's power would idle another rack, and leave the leaking one on (X36). */
const EMERGENCY_CHECKS: readonly Check[] = [inDoubt];

/** A switch is often paused because it is being looked into, and a dump changes nothing that it runs. */
const DIAGNOSTIC_CHECKS: readonly Check[] = [inDoubt, claimed, retired];

function checksFor(request: GateRequest): readonly Check[] {
  if (request.route === "diagnostics") return DIAGNOSTIC_CHECKS;
  return isEmergency(request) ? EMERGENCY_CHECKS : CHECKS;
}

/** Undefined when the request may go ahead. */
export function gate(request: GateRequest, facts: GateFacts): Refusal | undefined {
  for (const check of checksFor(request)) {
    const refusal = check(request, facts, subject(request, facts));
    if (refusal) return refusal;
  }
  return undefined;
}
