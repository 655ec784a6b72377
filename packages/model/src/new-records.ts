// How a switch and a rack begin. Times are the database's, in microseconds.

import { declaredMetadata } from "./metadata.ts";
import type { NicoSwitchRecord } from "./nico.ts";
import type { RackRecord } from "./rack-record.ts";
import { NO_ATTEMPTS, type SwitchRecord } from "./switch-record.ts";
import { type SwitchState, switchSlaMs } from "./switch-state.ts";
import { isSameLabel } from "./tray-checks.ts";
import { formatVersion } from "./version.ts";

/** A removed switch is discovered again after this time, which lets an operator remove its expected record too. */
export const REDISCOVERY_MS = 30_000;

export type NewSwitch = Pick<
  SwitchRecord,
  "id" | "name" | "description" | "labels" | "serialNumber" | "bmcMac" | "rackId"
> &
  Partial<Pick<SwitchRecord, "adoption" | TakenOver>>;

/** What a switch that comes from NICo may begin with. */
type TakenOver = "declaredMetadata" | "slotNumber" | "trayIndex" | "state" | "phase" | "failure" | "bringUpFailure";

/** Gives a tray that NICo knew its id, its edits and its place. */
export function withNicoRecord(found: NewSwitch, nico: NicoSwitchRecord | undefined): NewSwitch {
  if (!nico || !(nico.switchId === found.id || isSameLabel(nico.serialNumber, found.serialNumber))) return found;
  const { switchId: id, metadata, slotNumber, trayIndex } = nico;
  const edits = metadata && { ...metadata, declaredMetadata: declaredMetadata(id, found) };
  return { ...found, id, slotNumber, trayIndex, ...edits };
}

export function switchSlaEnd(state: SwitchState, enteredAt: number): Date | null {
  const slaMs = switchSlaMs(state);
  return slaMs === undefined ? null : new Date(Math.floor(enteredAt / 1000) + slaMs);
}

export function newSwitchRecord(identity: NewSwitch, now: number): SwitchRecord {
  const { state = { state: "created" } } = identity;
  return {
    metadataVersion: formatVersion(1, now),
    declaredMetadata: null,
    isPrimary: false,
    deleted: null,
    pause: null,
    passwordOwed: null,
    conditionTimes: { paused: now, reachable: now, usable: now },
    maintenanceRequested: null,
    resumeRequested: null,
    state,
    stateVersion: formatVersion(1, now),
    outcome: null,
    phase: "Pending",
    slaEndsAt: switchSlaEnd(state, now),
    retries: 0,
    callKey: null,
    attempts: NO_ATTEMPTS,
    failure: null,
    bringUpFailure: null,
    skippedSteps: [],
    slotNumber: null,
    trayIndex: null,
    findings: [],
    tray: null,
    reprovisioningRequested: null,
    reprovisioning: null,
    firmwareUpgradeStatus: null,
    nvosUpdateStatus: null,
    fabricManagerStatus: null,
    decommissionRequested: false,
    resolution: null,
    revision: 1,
    ...identity,
    name: identity.name || identity.id,
    adoption: identity.adoption ?? null,
  };
}

export function newRackRecord(id: string, now: number): RackRecord {
  return {
    id,
    createdAt: new Date(Math.floor(now / 1000)),
    deleted: null,
    pause: null,
    maintenanceRequested: null,
    terminationRequested: null,
    state: { state: "created" },
    stateVersion: formatVersion(1, now),
    outcome: null,
    slaEndsAt: null,
    retries: 0,
    callKey: null,
    failureCode: null,
    cycle: null,
    fabricMembers: null,
    adoption: null,
    revision: 1,
  };
}
