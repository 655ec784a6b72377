// The vocabulary of the state files: what they know, what they may ask, and how they can answer.

import type { BusService, CallClient, CallRequest, CallResults } from "@signalbox/bus";
import type {
  BackendName,
  CyclePlan,
  Hold,
  MtlsService,
  RackEffects,
  RackProgress,
  RackState,
  Refusal,
  VersionReading,
} from "@signalbox/model";
import type { ComponentServiceService } from "@signalbox/proto/internal";
import type { Decision, FinalDecision } from "@signalbox/reconciler";
import type { RackProfile, Settings } from "@signalbox/service/settings";
import type { ClaimRequest, NewOperation, OperationProgress, RackSnapshot } from "@signalbox/store";

/** The settings that decisions depend on. */
export interface Policy {
  /** Undefined when the site has no component manager. */
  backend: BackendName | undefined;
  mtlsServices: MtlsService[];
  deadlines: Settings["signalbox"]["rack"];
  /** For first ingestion. A requested cycle has its order in its plan. */
  nvosFirst: boolean;
  /** How long a switch that is silent after its update is waited for. */
  verifyTimeoutMs: number;
}

export interface RackFacts extends RackSnapshot {
  /** The wake-ups that this pass answers. */
  wakeUpIds: number[];
  /** Read only until its first ingestion. All later work meets holds at the gate. */
  holds: Hold[];
  policy: Policy;
  profile: RackProfile | null;
  /** The id for the cycle of first ingestion, in case this pass begins it. A pure decision cannot make one up. */
  freshId: string;
}

export interface Questions
  extends CallClient,
    Pick<BusService<typeof ComponentServiceService>, "readFabric" | "readFabricServices"> {
  /** Several calls at once, each with a key of its own. */
  submitEach(requests: CallRequest[]): Promise<CallResults>;
  /** Takes the claims of the rack's open operation, unless the gate refuses one. */
  claim(request: ClaimRequest): Promise<Refusal[]>;
  /** Fetches and stores the manifest of the profile with this id, and gives the updates that install all of it. */
  profileManifest(profileId: string): Promise<Pick<CyclePlan, "firmware" | "nvos">>;
  /** By switch id. */
  readVersions(switchIds: string[]): Promise<Record<string, VersionReading>>;
}

/** A call that fails gives an Error as its reply, so that a deadline ends its retries as it does any other wait. */
export type RackCalls = {
  [Name in keyof Questions]: (
    request: Parameters<Questions[Name]>[0],
  ) => Promise<Awaited<ReturnType<Questions[Name]>> | Error>;
};

export interface Patch extends Partial<Omit<RackProgress, "state" | "outcome" | "retries">>, RackEffects {
  opens?: NewOperation;
  operation?: Omit<OperationProgress, "slot">;
}

export type FinalRackDecision = FinalDecision<RackState, Patch>;
export type RackDecision = Decision<RackState, Patch, RackCalls>;

/**
 * A change to a rack or its switches wakes it. Its profile comes from the settings, so only this timer notices a new
 * one.
 */
export const IDLE_RECHECK_MS = 300_000;

export function moveTo(to: RackState, patch?: Patch): FinalRackDecision {
  return { kind: "move", to, patch };
}

export function wait(reason: string, patch?: Patch, recheckMs?: number): FinalRackDecision {
  return { kind: "wait", reason, patch, recheckMs };
}

export function waitForChange(reason: string): FinalRackDecision {
  return wait(reason, undefined, IDLE_RECHECK_MS);
}

/** Commits the patch, and has the next pass made at once. */
export function proceed(reason: string, patch: Patch): FinalRackDecision {
  return wait(reason, patch, 0);
}

export function retry(error: string, patch?: Patch): FinalRackDecision {
  return { kind: "retry", error, patch };
}

/** `key` is given for a call that changes switches. */
export function ask<Name extends keyof Questions>(
  name: Name,
  request: Parameters<Questions[Name]>[0],
  onAnswer: (answer: Awaited<ReturnType<Questions[Name]>>) => RackDecision,
  key?: string,
): RackDecision {
  const onReply = (reply: Awaited<ReturnType<Questions[Name]>> | Error): RackDecision =>
    reply instanceof Error ? retry(reply.message) : onAnswer(reply);
  return { kind: "call", name, request, key, onReply } as RackDecision;
}
