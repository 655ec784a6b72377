import type { AdoptedRack } from "./adoption.ts";
import type { Cycle } from "./cycle.ts";
import type { PassOutcome } from "./outcome.ts";
import type { ProblemCode } from "./problem.ts";
import { maintenanceLabel, type RackState } from "./rack-state.ts";
import { isReadyOrRotating, PASSWORD_OWED, type Pause, type SwitchRecord } from "./switch-record.ts";
import { isDecommissioned, switchStateLabel } from "./switch-state.ts";
import { rackTokenPath } from "./vault-paths.ts";

/** What the rack controller writes. It clears the two requests, which the API sets. */
export interface RackProgress {
  state: RackState;
  outcome: PassOutcome | null;
  retries: number;
  callKey: string | null;
  /** Why the rack is in Error. It is kept beside the state, because that has NICo's shape. */
  failureCode: ProblemCode | null;
  /** The cycle that is running, or else the last one. */
  cycle: Cycle | null;
  /** The switches that the fabric was last configured with (X28). */
  fabricMembers: string[] | null;
  /** Null unless it was adopted, or is being. */
  adoption: AdoptedRack | null;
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
  return !isDecommissioned(state);
}

/** A rack that has no switch left, and awaits none, is out of service on purpose, whatever state it rests in (X26). */
export function isRetired(rack: {
  members: readonly unknown[];
  missing: readonly { isSuppressed?: boolean }[];
}): boolean {
  return rack.members.length === 0 && rack.missing.every(({ isSuppressed }) => isSuppressed);
}

/** A switch as messages name it. */
export function switchTitle({ id, name }: Pick<SwitchRecord, "id" | "name">): string {
  return name === id ? id : `${name} (${id})`;
}

/** Why a switch's own lifecycle keeps it out of a cycle. The gate has the other reasons. */
export function whyUnavailable(record: SwitchRecord): string | undefined {
  if (!isReadyOrRotating(record)) return `is in ${switchStateLabel(record.state)}`;
  if (record.bringUpFailure) return "is not usable, since its bring-up is unfinished";
  if (record.passwordOwed) return `is not usable: ${PASSWORD_OWED}`;
  if (record.decommissionRequested) return "is about to be decommissioned";
  return record.reprovisioningRequested ? "has a request waiting" : undefined;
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
  const { nvosFirst, firmware, nvos } = request.plan;
  const [first, second] = nvosFirst ? ["NVOSUpdate", "FirmwareUpgrade"] : ["FirmwareUpgrade", "NVOSUpdate"];
  const beforeSecond = step === `${first}/WaitForComplete` || step === `${second}/Start`;
  return step === `${first}/Start` || (beforeSecond && (nvosFirst ? firmware : nvos) !== undefined);
}

/** The fabric is configured for a fixed set of switches, so any change of members outdates it (X28). */
export function isFabricOutdated({ fabricMembers }: RackRecord, members: SwitchRecord[]): boolean {
  return fabricMembers?.length !== members.length || members.some(({ id }) => !fabricMembers.includes(id));
}
