// When a policy waits for a person (X45). Pure.
import { type PolicyStop, policyRequester } from "@signalbox/model";
import { sourceOf } from "@signalbox/policies";
import type { PolicyFacts, RolloutFacts } from "./facts.ts";

type Cause = Pick<PolicyStop, "cause" | "message">;

function whyNotAgain(rollout: RolloutFacts, requester: string): Cause | undefined {
  const { id, state, stop, cancelledBy, pause, racks } = rollout;
  const isEnding = state !== "running" || cancelledBy !== null;
  const failed = [...racks].filter(([, rack]) => rack.state === "failed").map(([rackId]) => rackId);
  if (stop || state === "failed" || (isEnding && failed.length > 0)) {
    const more = failed.length > 1 ? ` and ${failed.length - 1} more` : "";
    return { cause: "failed", message: `its rollout ${id} failed${failed[0] ? ` on ${failed[0]}${more}` : ""}` };
  }
  if (cancelledBy === null) return undefined;
  if (cancelledBy !== requester) return { cause: "cancelled", message: `${cancelledBy} cancelled its rollout ${id}` };
  // A new rollout in the place of one that a person has paused would undo that pause.
  if (pause && pause.by !== requester) return { cause: "paused", message: `${pause.by} had paused its rollout ${id}` };
  return undefined;
}

export function stopOf({ policy, rollout, rollback, now }: PolicyFacts): PolicyStop | null {
  const source = sourceOf(policy.spec);
  const at = now.toISOString();
  const { stop } = policy;
  if (stop && stop.source === undefined) return stop;
  if (rollback && rollback.sequence > policy.seenRollback) {
    const message = `${rollback.requester} rolled its rollout back`;
    return { cause: "rolledBack", message, at, source, rolloutId: rollback.id };
  }
  const standing = stop?.source === source ? stop : null;
  if (standing?.cause === "rolledBack" || !rollout || policy.rollout?.source !== source) return standing;
  // The rollout has the last word, since a person may have resumed it.
  const found = whyNotAgain(rollout, policyRequester(policy.name));
  return found ? { ...found, at: standing?.at ?? at, source, rolloutId: rollout.id } : null;
}
