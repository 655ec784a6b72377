// What the firmware upgrade and the NVOS update have in common: a job for each switch, shown on that switch.

import type { CallResults } from "@signalbox/bus";
import {
  type Activity,
  isInCycle,
  type StateOf,
  type SwitchJob,
  switchJobOf,
  switchNames,
  type UpdateStatus,
} from "@signalbox/model";
import { moveTo, type Patch, type RackDecision, wait } from "../decision.ts";
import { type CycleFacts, codeOfFailures, describeFailures, failCycle, namesOf, stateAfter } from "./cycle.ts";
import { PROGRESS_MS } from "./submit.ts";

export type Jobs = Record<string, SwitchJob>;

export interface Update {
  activity: Activity;
  title: string;
  column: "firmwareUpgradeStatus" | "nvosUpdateStatus";
  switchWait: StateOf<"reprovisioning">["reprovisioning_state"];
}

export function hasEnded({ status }: SwitchJob): boolean {
  return status === "completed" || status === "failed";
}

export function jobsOf(results: CallResults, name: string): Jobs {
  return Object.fromEntries(Object.entries(results).map(([id, result]) => [id, switchJobOf(name, result)]));
}

const STATUSES = { pending: "started", in_progress: "inprogress", completed: "completed" } as const;

/** The jobs as their switches' statuses. The times of one that has not changed stay, so that nothing is written. */
export function statusWrites({ members, cycle, now }: CycleFacts, { column }: Update, jobs: Jobs): Patch["writes"] {
  const writes = members.flatMap((one) => {
    const job = jobs[one.id];
    if (!job) return [];
    const earlier = one[column]?.cycle_id === cycle.id ? one[column] : null;
    const status: UpdateStatus = {
      task_id: job.jobId || "unknown",
      status: job.status === "failed" ? { failed: { cause: job.message } } : STATUSES[job.status],
      started_at: earlier?.started_at ?? now.toISOString(),
      ended_at: hasEnded(job) ? (earlier?.ended_at ?? now.toISOString()) : null,
      ...(job.code && { code: job.code }),
      cycle_id: cycle.id,
    };
    return [[one.id, { [column]: status }]];
  });
  return Object.fromEntries(writes);
}

export function describeRunningJobs(facts: CycleFacts, what: string, jobs: Jobs): string | undefined {
  const all = Object.entries(jobs);
  const running = all.filter(([, job]) => !hasEnded(job));
  if (running.length === 0) return undefined;
  const names = namesOf(
    facts,
    running.map(([id]) => id),
  );
  const note = running.map(([, { message }]) => message).find(Boolean);
  return `${what} has not ended on ${running.length}/${all.length} switches: ${names}${note ? ` (${note})` : ""}`;
}

export function describeFailedJobs(facts: CycleFacts, { title }: Update, jobs: Jobs): string | undefined {
  const all = Object.entries(jobs);
  const failures = all
    .filter(([, { status }]) => status === "failed")
    .map(([switchId, { message }]) => ({ switchId, message }));
  if (failures.length === 0) return undefined;
  return `the ${title} failed on ${failures.length}/${all.length} switches: ${describeFailures(facts, failures)}`;
}

/**
 * Shows each job on its switch. When all have ended, the cycle goes on, or fails if any job did (R22 to R25, R31 to
 * R35).
 */
export function concludeUpdate(facts: CycleFacts, update: Update, jobs: Jobs, progress: Patch): RackDecision {
  const patch = { ...progress, writes: statusWrites(facts, update, jobs) };
  const running = describeRunningJobs(facts, `the ${update.title}`, jobs);
  if (running) return wait(running, patch, PROGRESS_MS);

  // Wait for the switches to take up their results first. Otherwise the rack would report a failure that none of its
  // switches shows yet (X22). A paused switch cannot move, so it is not waited for.
  const behind = facts.members.filter(
    (one) =>
      jobs[one.id] &&
      !one.pause &&
      isInCycle(one, facts.cycle.id) &&
      one.state.state === "reprovisioning" &&
      one.state.reprovisioning_state === update.switchWait,
  );
  if (behind.length > 0) return wait(`waiting for ${switchNames(behind)} to take up the result`, patch);
  const failure = describeFailedJobs(facts, update, jobs);
  return failure
    ? failCycle(facts, codeOfFailures(Object.values(jobs)), failure, patch)
    : moveTo(stateAfter(facts.plan, update.activity), patch);
}
