import type { AdoptedSwitch } from "./adoption.ts";
import type { BringUpStep } from "./bring-up.ts";
import { isManualWait, type PassOutcome } from "./outcome.ts";
import type { Phase } from "./phase.ts";
import type { ProblemCode } from "./problem.ts";
import type { RackWritten, ReprovisionRequest } from "./reprovisioning.ts";
import type { Resolution } from "./resolution.ts";
import { awaitedJobId, type MaintenanceRequest, type SwitchState, switchStateLabel } from "./switch-state.ts";

export interface Metadata {
  name: string;
  description: string;
  labels: Record<string, string>;
}

/** A failure as data, so that Resume knows where to go on and Explain what to show (X05). */
export interface Failure<Step extends string = string> {
  step: Step;
  code: ProblemCode;
  cause: string;
  jobId?: string;
  backendMessage?: string;
}

export interface SkippedStep {
  step: BringUpStep;
  reason: string;
  /** It was skipped only because the switch was in no rack, so it can be made up for once the switch is in one. */
  wasInNoRack?: true;
}

/** How far DisableMtls has come with a login that NVOS refused (X42). */
export interface FirstLogin {
  /** Where the vault has the password to set. Absent once that has worked, and is the switch's own. */
  passwordPath?: string;
  /** That path has a copy of the site's password, which an operator may have replaced by the next try. */
  isCopy?: boolean;
  isJobDue: boolean;
  /** Why the password job did not complete. */
  jobFailure?: string;
}

/** How far RotateOsPassword has come since it got its turn and its claim. */
export interface PasswordChange {
  /** Set once a version is staged and its job is due. `isFirst` says that no earlier job may have changed the password. */
  job?: { isFirst: boolean };
}

/** How the present step's earlier tries ended. */
export interface Attempts {
  failed: number;
  lost: number;
  unknown: number;
  firstLogin?: FirstLogin;
  passwordChange?: PasswordChange;
}

export const NO_ATTEMPTS: Attempts = { failed: 0, lost: 0, unknown: 0 };

export interface Pause {
  by: string;
  reason: string;
  at: string;
  /** The database may have lost commits then, so unpausing may repeat a call (X35). */
  after?: "restore" | "failover";
}

/** When each of these last became true or false, in microseconds. */
export type ConditionTimes = Record<"paused" | "reachable" | "usable", number>;

export interface ResumeRequest {
  started: boolean;
}

/** Something that a check of bring-up found wrong (X11), or that adoption could not verify (X41). */
export interface Finding {
  step: BringUpStep | "Adoption";
  message: string;
}

export interface TrayIdentity {
  serialNumber: string;
  model: string;
  partNumber: string;
}

/** What the switch controller writes. It clears the requests, which the API and the rack set. */
export interface SwitchProgress {
  state: SwitchState;
  outcome: PassOutcome | null;
  phase: Phase;
  /** Passes in a row that ended in an error. */
  retries: number;
  /** A call under this key may be on its way to the switch. */
  callKey: string | null;
  attempts: Attempts;
  /** Why the switch is in Error or a manual wait. */
  failure: Failure | null;
  /** Where bring-up stopped. It outlives the Error, since maintenance leads to Ready without finishing it (X07). */
  bringUpFailure: Failure<BringUpStep> | null;
  skippedSteps: SkippedStep[];
  slotNumber: number | null;
  trayIndex: number | null;
  maintenanceRequested: MaintenanceRequest | null;
  resumeRequested: ResumeRequest | null;
  findings: Finding[];
  /** Null for a switch that is brought up. */
  adoption: AdoptedSwitch | null;
  /** As Validating read it. Null when the BMC did not answer. */
  tray: TrayIdentity | null;
  reprovisioningRequested: ReprovisionRequest | null;
  /** In ReProvisioning, the request that was taken up. The rack may since have cleared it. */
  reprovisioning: ReprovisionRequest | null;
  decommissionRequested: boolean;
  resolution: Resolution | null;
}

export interface SwitchRecord extends Metadata, SwitchProgress, RackWritten {
  id: string;
  revision: number;
  metadataVersion: string;
  /** What the inventory said when it was last followed. Null until the first edit, since the record itself says so. */
  declaredMetadata: Metadata | null;
  serialNumber: string;
  bmcMac: string | null;
  rackId: string | null;
  isPrimary: boolean;
  stateVersion: string;
  slaEndsAt: Date | null;
  deleted: Date | null;
  pause: Pause | null;
  conditionTimes: ConditionTimes;
  /** The key of an image call that may have reached the switch, until a password job completes after it (X31). */
  passwordOwed: string | null;
}

export const PASSWORD_OWED = "its NVOS password has not been set again since an image was sent";

export const LOGIN_UNSETTLED = "bring-up has not found an NVOS login that works";

/** Whether NVOS is known to refuse the vault's login, so that more tries could only lock the account (X42). */
export function isLoginUnsettled({ attempts, bringUpFailure }: SwitchProgress): boolean {
  const hasStopped = bringUpFailure?.step === "DisableMtls" && bringUpFailure.code === "nvosLoginRefused";
  return hasStopped || attempts.firstLogin !== undefined;
}

/** Bring-up knows of no job that removes mTLS. Unless its call has been admitted, an adoption takes its place (X41). */
export function hasYetToDisableMtls({ state }: SwitchProgress): boolean {
  const step = state.state === "configuring" && state.config_state;
  return typeof step === "object" && "DisableMtls" in step && step.DisableMtls.disable_mtls === "Start";
}

/**
 * What the readers in the background make of an NVOS login that adoption has found wrong: they leave each further try to
 * it, so that the account is not locked. `pending` is while it is about to try again (X41).
 */
export function adoptionRefusal({ adoption, state, pause }: SwitchRecord): "standing" | "pending" | undefined {
  if (adoption?.problem !== "nvosLoginRefused") return undefined;
  if (adoption.readAt) return "standing";
  return state.state === "ready" && !pause ? "pending" : undefined;
}

export const REFUSED_AT_ADOPTION = "NVOS has refused its login, and more tries would lock the account";

/** It has left Ready only to have a password changed, and will go straight back. Bring-up is in another phase (X47). */
export function isRotating({ state, phase }: Pick<SwitchProgress, "state" | "phase">): boolean {
  if (state.state === "rotatingbmc") return true;
  return state.state === "configuring" && state.config_state === "RotateOsPassword" && phase === "Running";
}

/** A rotation is routine, so to its rack, to a scheduler and to a request the switch still counts as Ready. */
export function isReadyOrRotating(record: Pick<SwitchProgress, "state" | "phase">): boolean {
  return record.state.state === "ready" || isRotating(record);
}

/** Ready, with no step of bring-up left undone. */
export function isBroughtUp(record: SwitchProgress): boolean {
  return isReadyOrRotating(record) && record.bringUpFailure === null;
}

export function isUsable(record: SwitchProgress & Pick<SwitchRecord, "passwordOwed">): boolean {
  return isBroughtUp(record) && !record.passwordOwed;
}

/** Why a switch that is at rest is not usable. Undefined for one that is usable, or is in any other state. */
export function whyUnusable(record: SwitchProgress & Pick<SwitchRecord, "passwordOwed">): ProblemCode | undefined {
  const { state, failure, bringUpFailure, passwordOwed } = record;
  if (state.state === "error") return failure?.code ?? "unclassified";
  if (!isReadyOrRotating(record)) return undefined;
  return bringUpFailure?.code ?? (passwordOwed ? "passwordOwed" : undefined);
}

/** Stuck in a way that Resume undoes: in Error, in a manual wait, or Ready with bring-up unfinished. */
export function isStuck(record: SwitchProgress): boolean {
  const { state } = record.state;
  // Decommissioning has Resolve, since a resume of the whole site must never repeat a factory reset.
  if (state === "decommissioning") return false;
  return state === "error" || isManualWait(record.outcome) || (state === "ready" && !isBroughtUp(record));
}

/** Whether anything may have reached the switch for the present step. From then on it cannot be cancelled. */
export function hasDispatched({ state, callKey, attempts }: SwitchProgress): boolean {
  return (
    callKey !== null || awaitedJobId(state) !== undefined || attempts.failed + attempts.lost + attempts.unknown > 0
  );
}

/** The key of the present step's call. It is new with each visit to a state, and with each attempt within one. */
export function switchCallKey({ id, state, stateVersion, attempts }: SwitchRecord): string {
  return `${id}/${stateVersion}/${switchStateLabel(state)}/${attempts.unknown + 1}`;
}
