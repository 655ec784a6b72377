// How one rack stands under a policy (X45). Pure.
import type { PolicyProblem, PolicyRack, RackStanding } from "@signalbox/model";
import type { PolicyFacts, RackFacts } from "./facts.ts";

/** Firmware that keeps falling back must not be flashed for ever. */
export const MAX_UPDATES = 3;

type Attempts = Pick<PolicyRack, "operationId" | "updates" | "isUnproven">;

/** A cycle is counted when it is first seen, so a repeated pass counts nothing twice. */
function attemptsOn({ policy, rollout }: PolicyFacts, { id, earlier, match }: RackFacts): Attempts {
  const { digest } = policy.spec.manifest;
  const known = policy.checkedDigest === digest ? earlier : undefined;
  const operationId = rollout?.racks.get(id)?.operationId ?? earlier?.operationId ?? null;
  const isNew = operationId !== (earlier?.operationId ?? null) && policy.rollout?.digest === digest;
  return {
    operationId,
    updates: (known?.updates ?? 0) + Number(isNew),
    isUnproven: match !== "matches" && (isNew || (known?.isUnproven ?? false)),
  };
}

function standingOf({ policy, rollout }: PolicyFacts, rack: RackFacts, attempts: Attempts): [RackStanding, string] {
  const { match, detail, rival, otherWork, obstacle, failedCycleId } = rack;
  const turn = rollout?.endedAt === null ? rollout.racks.get(rack.id)?.state : undefined;
  if (turn === "running") return ["updating", ""];
  if (policy.spec.mode === "report") return [match, detail];
  if (rival !== undefined) return ["conflict", `the policy ${rival} enforces it too`];
  if (match !== "differs") return [match, detail];
  if (rack.isUnderRepair) return ["busy", "one of its trays is being replaced"];
  if (turn === "waiting") return ["queued", detail];
  if (otherWork) return ["busy", otherWork];
  if (obstacle) return ["unavailable", obstacle];
  // Error is never tried again unasked, and whoever lets a policy go on asks only for that policy's own cycles.
  if (failedCycleId !== undefined && failedCycleId !== attempts.operationId)
    return ["unavailable", "the rack is in Error after other work"];
  if (attempts.isUnproven) return ["uncured", `an update has not cured it: ${detail}`];
  if (attempts.updates >= MAX_UPDATES) return ["uncured", `it differs again after ${MAX_UPDATES} updates: ${detail}`];
  return ["differs", detail];
}

/** Drift that the policy is going to cure needs nobody. */
function problemOf({ policy }: PolicyFacts, standing: RackStanding, isStopped: boolean): PolicyProblem | null {
  if (standing === "conflict") return "policyConflict";
  if (standing === "matches" || standing === "unknown" || standing === "updating") return null;
  if (policy.spec.mode === "report") return "drift";
  if (isStopped) return "policyStopped";
  if (standing === "uncured") return "notCured";
  return policy.pause || standing === "unavailable" ? "drift" : null;
}

export function judgeRack(facts: PolicyFacts, rack: RackFacts, isStopped: boolean): PolicyRack {
  const attempts = attemptsOn(facts, rack);
  const [standing, detail] = standingOf(facts, rack, attempts);
  const problem = problemOf(facts, standing, isStopped);
  return { rackId: rack.id, match: rack.match, standing, detail, problem, ...attempts };
}
