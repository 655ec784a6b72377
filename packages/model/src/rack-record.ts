import { activitiesOf, type Cycle } from "./cycle.ts";
import { isManualWait, type PassOutcome } from "./outcome.ts";
import { maintenanceLabel, type RackState, rackStateLabel } from "./rack-state.ts";
import { isUsable, type Pause, type SwitchRecord } from "./switch-record.ts";
import { switchStateLabel } from "./switch-state.ts";
import { rackTokenPath } from "./vault-paths.ts";

/** What the rack controller writes. It clears the two requests, which the API sets. */
export interface RackProgress {
  state: RackState;
  outcome: PassOutcome | null;
  retries: number;
  callKey: string | null;
  /** The cycle that is running, or else the last one. */
  cycle: Cycle | null;
  /** The switches that the fabric was last configured with (X28). */
  fabricMembers: string[] | null;
  maintenanceRequested: Cycle | null;
  /** Who asked. */
  terminationRequested: string | null;
}

export interface RackRecord extends RackProgress {
  id: string;
  revision: number;
  stateVersion: string;
  /** The deadline of the present wait (X23). */
  slaEndsAt: Date | null;
  createdAt: Date;
  deleted: Date | null;
  pause: Pause | null;
}

/** A switch that is marked deleted, or decommissioned, is no longer its rack's (X26). */
export function isRackMember({ deleted, state }: SwitchRecord): boolean {
  if (deleted || state.state === "deleting") return false;
  return state.state !== "decommissioning" || state.decommissioning_state.state !== "decommissioned";
}

/** A switch as messages name it. */
export function switchTitle({ id, name }: Pick<SwitchRecord, "id" | "name">): string {
  return name === id ? id : `${name} (${id})`;
}

/** Why a switch cannot be taken into a cycle now. */
export function whyUnavailable(record: SwitchRecord): string | undefined {
  if (record.pause) return `is paused by ${record.pause.by}`;
  if (record.state.state !== "ready") return `is in ${switchStateLabel(record.state)}`;
  if (!isUsable(record)) return "is not usable, since its bring-up is unfinished";
  if (record.decommissionRequested) return "is about to be decommissioned";
  return record.maintenanceRequested || record.reprovisioningRequested ? "has a request waiting" : undefined;
}

/** In its cycle's hands: it has taken up the request, and that still stands. */
export function isInCycle(record: SwitchRecord, cycleId: string): boolean {
  const { state, reprovisioning, reprovisioningRequested } = record;
  return (
    state.state === "reprovisioning" &&
    reprovisioning?.cycle_id === cycleId &&
    reprovisioningRequested?.cycle_id === cycleId
  );
}

/** Whether the request's own access token is in the vault, with an update still to be submitted. */
export function needsRackToken({ id, state, maintenanceRequested: request }: RackRecord): boolean {
  if (request?.plan?.tokenPath !== rackTokenPath(id)) return false;
  if (state.state !== "maintenance") return state.state !== "deleting";
  const step = maintenanceLabel(state.maintenance_state);
  const beforeImage = step === "FirmwareUpgrade/WaitForComplete" || step === "NVOSUpdate/Start";
  return step === "FirmwareUpgrade/Start" || (beforeImage && request.plan.nvos !== undefined);
}

/** X28. */
export function isFabricOutdated({ fabricMembers }: RackRecord, members: SwitchRecord[]): boolean {
  return fabricMembers?.length !== members.length || members.some(({ id }) => !fabricMembers.includes(id));
}

export interface CycleRefusal {
  reason: string;
  /** The rack or its switches are at other work, which will end by itself. */
  isBusy: boolean;
}

/** Such as a certificate renewal, which comes unasked and must not fail a rollout. */
function isBrieflyBusy({ state, pause, outcome, maintenanceRequested }: SwitchRecord): boolean {
  if (pause || isManualWait(outcome)) return false;
  return state.state === "maintenance" || maintenanceRequested !== null;
}

/** Why a request for this cycle would not run. `members` are the rack's. */
export function whyNoCycle(rack: RackRecord, members: SwitchRecord[], cycle: Cycle): CycleRefusal | undefined {
  const { state } = rack.state;
  if (rack.deleted) return { reason: "the rack is being deleted", isBusy: false };
  if (state !== "ready" && state !== "error") {
    const isBusy = state === "maintenance" || state === "validating";
    return { reason: `the rack is busy: it is in ${rackStateLabel(rack.state)}, not Ready or Error`, isBusy };
  }
  if (rack.maintenanceRequested) {
    return { reason: `the rack is busy: the request ${rack.maintenanceRequested.id} is already pending`, isBusy: true };
  }
  if (rack.pause) return { reason: `the rack is paused by ${rack.pause.by}`, isBusy: false };
  const obstacles = members.flatMap((member) => {
    if (activitiesOf(cycle, member.id).length === 0) return [];
    // With no cycle running, such a switch is on its way out of the last one.
    const reason = member.state.state === "reprovisioning" && !member.pause ? undefined : whyUnavailable(member);
    return reason ? [{ reason: `the switch ${switchTitle(member)} ${reason}`, isBusy: isBrieflyBusy(member) }] : [];
  });
  if (obstacles.length === 0) return undefined;
  return { reason: obstacles.map(({ reason }) => reason).join("; "), isBusy: obstacles.every(({ isBusy }) => isBusy) };
}
