// Turns a pass's change into what is stored, in the same way for every kind.
import { type ResourceProgress, resourceConditions } from "@signalbox/model";
import { whyPaused } from "@signalbox/paused";
import type { Change } from "@signalbox/reconciler";
import type { ResourceWrite } from "./commit.ts";
import type { ResourceFacts } from "./decide.ts";
import type { Report } from "./kind.ts";

export function writeFor(change: Change<ResourceFacts, string, Report>): ResourceWrite {
  const { facts, outcome, retries, dueInMs, patch } = change;
  const { record: before, now } = facts;
  const { generation, observedGeneration, appliedGeneration, details, checkedAt, restUntil } = before;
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
    checkedAt,
    restUntil,
    ...(found && {
      observedGeneration: generation,
      appliedGeneration: found.status === "True" ? generation : appliedGeneration,
      details: found.details ?? (observedGeneration === generation ? details : null),
      checkedAt: now,
      restUntil: new Date(now.getTime() + (dueInMs ?? 0)),
    }),
  };
  return { before, after, dueInMs, request: found?.request };
}
