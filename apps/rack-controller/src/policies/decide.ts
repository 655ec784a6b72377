// One pass over a policy: how its racks stand, and whether it starts or withdraws a rollout (X45). Pure.
import {
  describePause,
  describePolicyStop,
  type PolicyRack,
  type PolicyReadiness,
  type PolicyStop,
  type RackStanding,
} from "@signalbox/model";
import type { PolicyFacts } from "./facts.ts";
import { judgeRack } from "./racks.ts";
import { stopOf } from "./stop.ts";

export interface Verdict {
  racks: PolicyRack[];
  stop: PolicyStop | null;
  readiness: PolicyReadiness;
  /** The racks of a new rollout, if any. */
  start: string[];
  /** Its rollout is to start no more racks. */
  withdraw: boolean;
}

/** The first of these that any rack has is what the policy says. */
const FINDINGS: [RackStanding, Omit<PolicyReadiness, "message">][] = [
  ["conflict", { status: "False", reason: "Conflict", isFinal: true }],
  ["uncured", { status: "False", reason: "NotCured", isFinal: true }],
  ["differs", { status: "False", reason: "Drift", isFinal: true }],
  ["unavailable", { status: "False", reason: "Unavailable", isFinal: false }],
  ["busy", { status: "False", reason: "Waiting", isFinal: false }],
  ["unknown", { status: "Unknown", reason: "Unverified", isFinal: false }],
];

function summary(racks: PolicyRack[]): string {
  const total = (match: PolicyRack["match"]): number => racks.filter((rack) => rack.match === match).length;
  return `racks: ${total("matches")} match, ${total("differs")} differ, ${total("unknown")} unknown`;
}

function readinessOf(
  { policy, rollout }: PolicyFacts,
  { racks, stop, start }: Omit<Verdict, "readiness">,
): PolicyReadiness {
  if (stop && policy.spec.mode === "enforce")
    return { status: "False", reason: "Stopped", message: describePolicyStop(policy.name, stop), isFinal: true };
  if (policy.pause)
    return {
      status: "Unknown",
      reason: "Paused",
      message: `${describePause(policy.pause)}; ${summary(racks)}`,
      isFinal: false,
    };
  const updating = { status: "False", reason: "Updating", isFinal: false } as const;
  if (rollout?.endedAt === null)
    return { ...updating, message: `${summary(racks)}; its rollout: ${rollout.message || "starting"}` };
  if (start.length > 0) return { ...updating, message: summary(racks) };
  if (racks.length === 0) return { status: "Unknown", reason: "NoRacks", message: "it names no rack", isFinal: true };
  for (const [standing, found] of FINDINGS) {
    const rack = racks.find((one) => one.standing === standing);
    if (rack) return { ...found, message: `${summary(racks)}; ${rack.rackId}: ${rack.detail}` };
  }
  return { status: "True", reason: "Matches", message: summary(racks), isFinal: false };
}

export function judgePolicy(facts: PolicyFacts): Verdict {
  const { policy, rollout } = facts;
  const stop = stopOf(facts);
  const racks = facts.racks.map((rack) => judgeRack(facts, rack, stop !== null));
  const isOpen = rollout?.endedAt === null;
  const mayStart = policy.spec.mode === "enforce" && !policy.pause && !stop && !isOpen;
  const start = mayStart ? racks.filter(({ standing }) => standing === "differs").map(({ rackId }) => rackId) : [];

  // The racks that are left get a new rollout, with waves of its own.
  const own = new Set(
    facts.racks.filter((rack) => rack.rival === undefined && !rack.isUnderRepair).map(({ id }) => id),
  );
  const hasStranger = [...(rollout?.racks ?? [])].some(([id, { state }]) => state === "waiting" && !own.has(id));
  const withdraw = isOpen && rollout.cancelledBy === null && (hasStranger || stop?.cause === "rolledBack");
  const decided = { racks, stop, start, withdraw };
  return { ...decided, readiness: readinessOf(facts, decided) };
}
