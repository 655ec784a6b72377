// Whether a rack can run a cycle now. The API, rollouts and the rack controller all ask here.

import { describeEach } from "./alike.ts";
import { claimOn } from "./claim.ts";
import { activitiesOf, type Cycle, cycleMembers } from "./cycle.ts";
import { gate, type Obstacles, obstaclesOn, whyUnrecognized } from "./gate.ts";
import { type Hold, whyHeld } from "./holds.ts";
import type { Unlevel } from "./level.ts";
import { isManualWait } from "./outcome.ts";
import type { Refusal } from "./problem.ts";
import { type RackRecord, switchTitle, whyUnavailable } from "./rack-record.ts";
import { rackStateLabel } from "./rack-state.ts";
import type { SwitchRecord } from "./switch-record.ts";
import { NVOS } from "./versions.ts";

export interface CycleRefusal extends Refusal {
  /** The rack is held, or it or its switches are at other work, which will end by itself. */
  isBusy: boolean;
}

function notReady(record: SwitchRecord, reason: string): Refusal {
  const message = `the switch ${switchTitle(record)} ${reason}`;
  const { state, rackId } = record;
  return {
    code: "notReady",
    message,
    ...(state.state === "error" && rackId && { nextAction: { kind: "resume-switches", rackId } }),
  };
}

/** Why a cycle that has been accepted cannot take this switch out of service now. */
export function whyNoMember(record: SwitchRecord, obstacles: Obstacles, cycleId: string): Refusal | undefined {
  const facts = { record, rackPause: null, ...obstaclesOn(obstacles, record.bmcMac) };
  const refusal = gate({ route: "rack", operation: { id: cycleId, hasClaim: false } }, facts);
  const reason = whyUnavailable(record);
  return refusal ?? (reason ? notReady(record, reason) : undefined);
}

function obstacleOf(record: SwitchRecord, obstacles: Obstacles, cycleId: string): CycleRefusal | undefined {
  const { state, pause, outcome, maintenanceRequested } = record;
  const refusal =
    whyNoMember(record, obstacles, cycleId) ?? (maintenanceRequested && notReady(record, "has a request waiting"));
  // With no cycle running, a switch in ReProvisioning is on its way out of the last one.
  if (!refusal || (refusal.code === "notReady" && state.state === "reprovisioning")) return undefined;
  // Such as a certificate renewal, which comes unasked and must not fail a rollout.
  const isAtWork =
    claimOn(obstacles, record.bmcMac).claim !== null || state.state === "maintenance" || maintenanceRequested !== null;
  // A rotation that backs off has no claim, and yet settles its password unasked.
  const isSettling =
    refusal.code === "passwordUncertain" &&
    state.state === "ready" &&
    !obstacles.identities.get(record.bmcMac ?? "")?.isHoldBackStuck;
  const willReturn = state.state !== "decommissioning" && state.state !== "unrecognized";
  return { ...refusal, isBusy: (isAtWork || isSettling) && !pause && !isManualWait(outcome) && willReturn };
}

/** Each hold once, however many of these switches it covers. */
function holdsOn({ holds }: Obstacles, members: SwitchRecord[]): Hold[] {
  const covering = members.flatMap(({ bmcMac }) => holds.get(bmcMac ?? "") ?? []);
  return [...new Map(covering.map((hold) => [JSON.stringify([hold.rackId, hold.holder]), hold])).values()];
}

function whyNotFree(
  rack: RackRecord,
  members: SwitchRecord[],
  obstacles: Obstacles,
  cycle: Cycle,
): CycleRefusal | undefined {
  const { id: rackId, state, maintenanceRequested: open, pause } = rack;
  const unrecognized = whyUnrecognized(state, "the rack");
  if (unrecognized) return { ...unrecognized, isBusy: false };
  if (rack.deleted) return { code: "leaving", message: "the rack is being deleted", isBusy: false };
  const blocker = open ? { operationId: open.id, rackId } : undefined;
  if (state.state !== "ready" && state.state !== "error") {
    const isBusy = state.state === "maintenance" || state.state === "validating";
    const message = `the rack is busy: it is in ${rackStateLabel(state)}, not Ready or Error`;
    return { code: isBusy ? "claimed" : "notReady", message, blocker, isBusy };
  }
  if (open)
    return {
      code: "claimed",
      message: `the rack is busy: the request ${open.id} is already pending`,
      blocker,
      isBusy: true,
    };
  if (pause) {
    const nextAction = { kind: "unpause-rack", rackId } as const;
    return {
      code: "rackPaused",
      message: `the rack is paused by ${pause.by}`,
      blocker: { rackId, person: pause.by },
      nextAction,
      isBusy: false,
    };
  }
  const refused = cycleMembers(cycle, members).flatMap((member) => {
    const refusal = obstacleOf(member, obstacles, cycle.id);
    return refusal ? { member, refusal } : [];
  });
  const refusals = refused.map(({ refusal }) => refusal);
  const telling = refusals.find(({ isBusy }) => !isBusy) ?? refusals[0];
  return (
    telling && { ...telling, message: describeEach(refused.map(({ member, refusal }) => [member, refusal.message])) }
  );
}

/** Of these trays, those that the cycle would take into the fabric without the updates that could level them (X49). */
export function joiningUnlevel(cycle: Pick<Cycle, "plan" | "scope">, unlevel: readonly Unlevel[]): Unlevel[] {
  return unlevel.flatMap(({ tray, gaps }) => {
    const activities = activitiesOf(cycle, tray.id);
    const left = gaps.filter(
      ({ component }) => !activities.includes(component === NVOS ? "NvosUpdate" : "FirmwareUpgrade"),
    );
    return activities.includes("ConfigureNmxCluster") && left.length > 0 ? { tray, gaps: left } : [];
  });
}

/** Why a request for this cycle would not run. `members` are the rack's. */
export function whyNoCycle(
  rack: RackRecord,
  members: SwitchRecord[],
  obstacles: Obstacles,
  cycle: Cycle,
): CycleRefusal | undefined {
  // What a drain would not cure is told first, so that no rack is drained in vain.
  const refusal = whyNotFree(rack, members, { ...obstacles, holds: new Map() }, cycle);
  if (refusal && !refusal.isBusy) return refusal;
  const held = obstacles.overriding.has(cycle.id)
    ? undefined
    : whyHeld(holdsOn(obstacles, cycleMembers(cycle, members)));
  return held ? { ...held, isBusy: true } : refusal;
}
