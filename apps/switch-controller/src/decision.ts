// The vocabulary of the state files: what they know, what they may ask, and how they can answer.
import type { CallClient } from "@signalbox/bus";
import type { Failure, MtlsService, Refusal, ServiceAnswer, SwitchProgress, SwitchState } from "@signalbox/model";
import type {
  ChooseFirstPasswordRequest,
  ChooseFirstPasswordResponse,
  ForgetBmcRequest,
  GetPlacementRequest,
  GetPlacementResponse,
  GetPowerRequest,
  GetPowerResponse,
  InspectBmcRequest,
  InspectBmcResponse,
  KeepFirstPasswordRequest,
  ResetBmcRequest,
  ResetBmcResponse,
  Seed,
  SeedOutcome,
} from "@signalbox/proto/internal";
import type { Decision, FinalDecision } from "@signalbox/reconciler";
import type { ClaimRequest, OperationProgress, SuppressionFacts, WantedSuppression } from "@signalbox/store";
import type { SwitchSnapshot } from "./load.ts";

/** The settings that decisions depend on. */
export interface Policy {
  hasComponentManager: boolean;
  mtlsServices: MtlsService[];
  /** Whether the backend puts switches under mTLS at all. */
  bindsMtls: boolean;
  /** How often a DisableMtls or certificate job may run and fail before Error (X04). */
  attempts: number;
  /** Whether a finding of Validating or BomValidating is an Error (X11). */
  enforcesChecks: boolean;
  allowedHardware(profileId: string | null): { allowed_models?: string[]; allowed_part_numbers?: string[] } | undefined;
  dhcpPrefixes: string[];
}

export interface SwitchFacts extends SwitchSnapshot {
  policy: Policy;
}

/** A call that rejects ends the pass in a retry. */
export interface SwitchCalls {
  submit: CallClient["submit"];
  getCall: CallClient["getCall"];
  /** Takes the switch's claim for the operation that is open in a slot, unless the gate refuses. */
  claim(request: ClaimRequest): Promise<Refusal[]>;
  getPlacement(request: GetPlacementRequest): Promise<GetPlacementResponse>;
  getPower(request: GetPowerRequest): Promise<GetPowerResponse>;
  readService(switchId: string): Promise<ServiceAnswer>;
  seedLogin(request: Seed): Promise<SeedOutcome>;
  chooseFirstPassword(request: ChooseFirstPasswordRequest): Promise<ChooseFirstPasswordResponse>;
  keepFirstPassword(request: KeepFirstPasswordRequest): Promise<unknown>;
  deleteLogins(paths: string[]): Promise<unknown>;
  inspectBmc(request: InspectBmcRequest): Promise<InspectBmcResponse>;
  resetBmc(request: ResetBmcRequest): Promise<ResetBmcResponse>;
  forgetBmc(request: ForgetBmcRequest): Promise<unknown>;
  readSuppressions(mac: string): Promise<SuppressionFacts>;
}

export interface Patch extends Partial<Omit<SwitchProgress, "state" | "outcome" | "phase" | "retries">> {
  linkPorts?: string[];
  suppress?: WantedSuppression[];
  operations?: OperationProgress[];
}

export type FinalSwitchDecision = FinalDecision<SwitchState, Patch>;
export type SwitchDecision = Decision<SwitchState, Patch, SwitchCalls>;

export const IDLE: FinalSwitchDecision = { kind: "idle" };

export function moveTo(to: SwitchState, patch?: Patch): FinalSwitchDecision {
  return { kind: "move", to, patch };
}

export function wait(reason: string, recheckMs?: number): FinalSwitchDecision {
  return { kind: "wait", reason, recheckMs };
}

export function retry(error: string, patch?: Patch): FinalSwitchDecision {
  return { kind: "retry", error, patch };
}

export function fail(failure: Failure, patch?: Patch): FinalSwitchDecision {
  return moveTo({ state: "error", cause: failure.cause }, { failure, ...patch });
}

export function manual(failure: Failure): FinalSwitchDecision {
  return { kind: "manual", error: failure.cause, patch: { failure } };
}
