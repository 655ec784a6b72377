// What is kept of a FirmwarePolicy besides its document (X45).
import type { ProblemCode } from "./problem.ts";
import type { Readiness } from "./resource.ts";
import type { Match } from "./versions.ts";

export const POLICY_KIND = "FirmwarePolicy";

/** The name under which a policy starts, pauses and cancels its rollouts. */
export function policyRequester(name: string): string {
  return `${POLICY_KIND}/${name}`;
}

/** These are part of the public API. docs/policy.md says what each means. */
export type RackStanding = Match | "queued" | "updating" | "busy" | "unavailable" | "conflict" | "uncured";

export type PolicyProblem = Extract<ProblemCode, "drift" | "notCured" | "policyConflict" | "policyStopped">;

export interface PolicyRack {
  rackId: string;
  match: Match;
  standing: RackStanding;
  detail: string;
  /** Why it needs a person. */
  problem: PolicyProblem | null;
  /** The last cycle that the policy had it run. */
  operationId: string | null;
  /** How many it has run for this manifest, since a person last let the policy go on. */
  updates: number;
  /** It has not been seen to match since the last of them. */
  isUnproven: boolean;
}

/** Why a policy starts nothing until a person lets it go on. */
export interface PolicyStop {
  cause: "failed" | "cancelled" | "paused" | "rolledBack" | "restore" | "failover";
  message: string;
  at: string;
  rolloutId?: string;
  /** Where the manifest came from. A document that names another ends the stop. Without it, none does. */
  source?: string;
}

/** The policy's newest rollout, and the manifest that it was started for. */
export interface PolicyRollout {
  id: string;
  digest: string;
  source: string;
}

export interface PolicyReadiness extends Readiness {
  /** It will not become Ready without a person. */
  isFinal: boolean;
}

export function describePolicyStop(name: string, { message }: PolicyStop): string {
  return `${message}. To go on: signalbox policy resume ${name}`;
}

/** A phrase that fits one rack or many. */
export function describePolicyProblem(problem: PolicyProblem, name: string): string {
  return {
    drift: `the versions differ from the policy ${name}`,
    notCured: `updates have not brought the versions to the policy ${name}`,
    policyConflict: `another policy than ${name} enforces versions too`,
    policyStopped: `the versions differ from the policy ${name}, which waits for a person`,
  }[problem];
}
