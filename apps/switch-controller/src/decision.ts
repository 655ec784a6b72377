// The vocabulary of the state files: what they know, what they may ask, and how they can answer.
import type { CallClient } from "@signalbox/bus";
import type {
  Failure,
  MtlsService,
  PasswordFamily,
  Refusal,
  RotationRecord,
  ServiceAnswer,
  SwitchProgress,
  SwitchRecord,
  SwitchState,
} from "@signalbox/model";
import type {
  ChangeBmcPasswordRequest,
  ChangeBmcPasswordResponse,
  CheckPasswordRequest,
  CheckPasswordResponse,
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
  KeepNewPasswordRequest,
  ResetBmcRequest,
  ResetBmcResponse,
  Seed,
  SeedOutcome,
} from "@signalbox/proto/internal";
import { type Decision, type FinalDecision, mapFinalDecision } from "@signalbox/reconciler";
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
  /** A switch that is forced, or has a version staged, is rotated even where its family is not enabled. */
  rotation: { isEnabled: Record<PasswordFamily, boolean>; quarantineMs: number };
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
  /** Whether the gate would refuse a rotation of the switch. The commit that takes the claim asks again. */
  askGate(record: SwitchRecord): Promise<Refusal | undefined>;
  getPlacement(request: GetPlacementRequest): Promise<GetPlacementResponse>;
  getPower(request: GetPowerRequest): Promise<GetPowerResponse>;
  readService(switchId: string): Promise<ServiceAnswer>;
  seedLogin(request: Seed): Promise<SeedOutcome>;
  chooseFirstPassword(request: ChooseFirstPasswordRequest): Promise<ChooseFirstPasswordResponse>;
  keepFirstPassword(request: KeepFirstPasswordRequest): Promise<unknown>;
  checkPassword(request: CheckPasswordRequest): Promise<CheckPasswordResponse>;
  keepNewPassword(request: KeepNewPasswordRequest): Promise<unknown>;
  deleteLogins(paths: string[]): Promise<unknown>;
  inspectBmc(request: InspectBmcRequest): Promise<InspectBmcResponse>;
  resetBmc(request: ResetBmcRequest): Promise<ResetBmcResponse>;
  changeBmcPassword(request: ChangeBmcPasswordRequest): Promise<ChangeBmcPasswordResponse & { tookMs: number }>;
  forgetBmc(request: ForgetBmcRequest): Promise<unknown>;
  readSuppressions(mac: string): Promise<SuppressionFacts>;
}

export const BMC_RESULTS = ["converged", "recovered", "quarantined"] as const;

export interface Patch extends Partial<Omit<SwitchProgress, "state" | "outcome" | "phase" | "retries">> {
  linkPorts?: string[];
  suppress?: WantedSuppression[];
  operations?: OperationProgress[];
  /** `none` deletes the records of both families (W04). */
  rotation?: RotationRecord | "none";
  /** How a rotation of the BMC has ended. It is counted once it is committed. */
  bmcResult?: (typeof BMC_RESULTS)[number];
  /** Without this, a switch that is not rotating gives up its turn, or its place in the queue. */
  wantsTurn?: true;
  /** The commit is stale if the step's call has been admitted after all, as another replica's try may be. */
  isUnsent?: true;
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

/** Adds to the patch of whatever the decision comes to. */
export function amended(decision: SwitchDecision, patch: Patch): SwitchDecision {
  return mapFinalDecision(decision, (final) => ({ ...final, patch: { ...final.patch, ...patch } }));
}
