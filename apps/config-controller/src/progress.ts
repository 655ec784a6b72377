// Turns a pass's change into what is stored, in the same way for every kind.
import { type Drift, type ResourceProgress, resourceConditions } from "@signalbox/model";
import { whyPaused } from "@signalbox/paused";
import type { Change } from "@signalbox/reconciler";
import type { ResourceView } from "@signalbox/store";
import type { ResourceWrite } from "./commit.ts";
import type { Report } from "./kind.ts";

/** Drift from an earlier spec is dropped: what is written then is a change, and no repair. */
function openDrift({ drift, appliedGeneration, generation }: ResourceView): Drift | null {
  return appliedGeneration === generation ? drift : null;
}

export function repairedDrift(before: ResourceView, found: Report | undefined): Drift | undefined {
  return (found?.status === "True" && openDrift(before)) || undefined;
}

function driftAfter(before: ResourceView, found: Report | undefined): Drift | null {
  const open = openDrift(before);
  if (!found?.drift) return found?.status === "True" ? null : open;
  const added = found.drift.filter(({ path }) => !open?.fields.some((known) => known.path === path));
  return { foundAt: open?.foundAt ?? before.now.toISOString(), fields: [...(open?.fields ?? []), ...added] };
}

export function writeFor(change: Change<ResourceView, never, Report>): ResourceWrite {
  const { facts: before, outcome, retries, dueInMs, patch } = change;
  const { generation, observedGeneration, appliedGeneration, details, checkedAt, now } = before;
  const isRetry = outcome.outcome === "error";
  const found: Report | undefined =
    patch ?? (isRetry ? { status: "False", reason: "Retrying", message: outcome.err } : undefined);
  const readiness = found && { status: found.status, reason: found.reason, message: found.message };
  const after: ResourceProgress = {
    outcome,
    retries,
    conditions: resourceConditions(before, whyPaused(before), now, readiness),
    observedGeneration,
    appliedGeneration,
    details,
    drift: driftAfter(before, found),
    checkedAt,
    ...(found && {
      observedGeneration: generation,
      appliedGeneration: found.status === "True" ? generation : appliedGeneration,
      details: found.details ?? (observedGeneration === generation ? details : null),
      checkedAt: now,
    }),
  };
  return { before, after, dueInMs, request: found?.request, repaired: repairedDrift(before, found) };
}
