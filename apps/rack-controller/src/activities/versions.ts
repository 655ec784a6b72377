// Reads the switches' versions before an update, and checks each job that RMS reports as done against them (X40).
import {
  type Cycle,
  checkVersions,
  describeOpenCheck,
  isOverdue,
  newSwitchUpdate,
  type SwitchJob,
  type SwitchUpdate,
  type VersionCheck,
  wantedBy,
  whyCheckFails,
} from "@signalbox/model";
import { ask, proceed, type RackDecision } from "../decision.ts";
import { type CycleFacts, namesOf } from "./cycle.ts";

type Jobs = Record<string, SwitchJob>;

/** Notes what the switches run now, unless the cycle has done so. */
export function withVersionsBefore(facts: CycleFacts, switchIds: string[], onward: () => RackDecision): RackDecision {
  const { cycle, plan, record } = facts;
  const wanted = wantedBy(plan);
  if (!wanted || cycle.versions || record.callKey !== null) return onward();
  return ask("readVersions", switchIds, (readings) => {
    const updates = switchIds.map((id) => [
      id,
      newSwitchUpdate(namesOf(facts, [id]), readings[id]?.versions ?? {}, wanted),
    ]);
    return proceed("the switches' versions have been read", {
      cycle: { ...cycle, versions: Object.fromEntries(updates) },
    });
  });
}

function checkedJob(job: SwitchJob, check: VersionCheck | undefined): SwitchJob {
  if (!check || job.status !== "completed") return job;
  if (!check.isFinal) return { ...job, status: "in_progress", message: describeOpenCheck(check) };
  const message = whyCheckFails(check);
  return message ? { ...job, status: "failed", code: "versionMismatch", message } : job;
}

/**
 * Goes on with the cycle in which each of these jobs stands as its check has it. `done` are the switches on which the
 * update has completed. A cycle that an earlier version began has no versions, and nothing to check.
 */
export function withVersionsChecked(
  facts: CycleFacts,
  cycle: Cycle,
  part: "firmware" | "nvos",
  done: string[],
  onward: (cycle: Cycle) => RackDecision,
): RackDecision {
  const wanted = facts.plan[part]?.wanted;
  const known = cycle.versions;
  if (!wanted || !known) return onward(cycle);
  const column = part === "firmware" ? "firmwareJobs" : "imageJobs";
  function goOn(versions: Record<string, SwitchUpdate>): RackDecision {
    const jobs = Object.entries(cycle[column]).map(([id, job]) => [id, checkedJob(job, versions[id]?.checks[part])]);
    return onward({ ...cycle, versions, [column]: Object.fromEntries(jobs) as Jobs });
  }

  const due = done.filter((id) => known[id] && !known[id].checks[part]?.isFinal);
  if (due.length === 0) return goOn(known);
  const { now, record, policy } = facts;
  // The jobs have ended in time, so the step's deadline ends only the waiting for their switches.
  const timeoutMs = isOverdue(record, now) ? 0 : policy.verifyTimeoutMs;
  return ask("readVersions", due, (readings) => {
    const checked = due.map((id) => {
      const update = known[id] as SwitchUpdate;
      const { before, checks } = update;
      const check = checkVersions(readings[id] ?? { versions: {} }, {
        wanted,
        before,
        earlier: checks[part],
        now,
        timeoutMs,
      });
      return [id, { ...update, checks: { ...checks, [part]: check } }];
    });
    return goOn({ ...known, ...Object.fromEntries(checked) });
  });
}

export function completedIn(jobs: Jobs): string[] {
  return Object.keys(jobs).filter((id) => jobs[id]?.status === "completed");
}
