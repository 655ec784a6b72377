// How a cycle begins, goes from one activity to the next, and fails.
import {
  type Activity,
  activityOrder,
  type CertificateFailure,
  type Cycle,
  type CyclePlan,
  fabricState,
  firmwareState,
  nvosState,
  type ProblemCode,
  type RackState,
  type SwitchJob,
  switchNames,
  switchTitle,
} from "@signalbox/model";
import { type FinalRackDecision, moveTo, type Patch, type RackFacts } from "../decision.ts";

export interface CycleFacts extends RackFacts {
  cycle: Cycle;
  plan: CyclePlan;
}

export const COMPLETED: RackState = { state: "maintenance", maintenance_state: "Completed" };

const STARTS: Record<Activity, RackState> = {
  FirmwareUpgrade: firmwareState("Start"),
  NvosUpdate: nvosState("Start"),
  ConfigureNmxCluster: fabricState("Start"),
};

/** The start of the next selected activity. */
export function stateAfter(plan: CyclePlan | null, finished?: Activity): RackState {
  const order = activityOrder(plan?.nvosFirst);
  const later = order.slice(finished ? order.indexOf(finished) + 1 : 0);
  const next = later.find((activity) => plan?.selected.includes(activity));
  return next ? STARTS[next] : COMPLETED;
}

/** Starts a requested cycle at its first selected activity (R07, R10). */
export function beginCycle(cycle: Cycle): FinalRackDecision {
  return moveTo(stateAfter(cycle.plan), { cycle, operation: { state: "running" } });
}

/**
 * Moves the rack to Error, and releases its switches in the same commit (X22). The request is cleared, because a rack
 * in Error would otherwise start it again (R10).
 */
export function failCycle(
  { record }: RackFacts,
  code: ProblemCode,
  cause: string,
  patch?: Patch,
  failure?: CertificateFailure,
): FinalRackDecision {
  return moveTo(
    {
      state: "error",
      cause,
      recovery_policy: "maintenance_request_required",
      ...(failure && { certificate_failure: failure }),
    },
    {
      ...patch,
      failureCode: code,
      maintenanceRequested: null,
      terminationRequested: null,
      release: record.cycle?.id,
      operation: { state: "failed", code, message: cause },
    },
  );
}

/** One code for jobs that failed in several ways. An unknown outcome goes first, because its switch may still be busy. */
export function codeOfFailures(jobs: SwitchJob[]): ProblemCode {
  const codes = jobs.flatMap(({ status, code }) => (status === "failed" && code) || []);
  return codes.find((code) => code === "outcomeUnknown") ?? codes[0] ?? "unclassified";
}

function memberOf({ members }: RackFacts, id: string): { id: string; name: string } {
  return members.find((member) => member.id === id) ?? { id, name: id };
}

export function titleOf(facts: RackFacts, id: string): string {
  return switchTitle(memberOf(facts, id));
}

/** Names switches briefly, for the reason of a wait, which is read often and may be about every switch. */
export function namesOf({ members }: RackFacts, ids: string[]): string {
  return ids.map((id) => members.find((member) => member.id === id)?.name ?? id).join(", ");
}

/** Switches that failed for one reason are named together. */
export function describeFailures(facts: RackFacts, failures: { switchId: string; message: string }[]): string {
  const sorted = failures.toSorted((a, b) => a.switchId.localeCompare(b.switchId));
  return [...Map.groupBy(sorted, ({ message }) => message)]
    .map(([message, same]) => `${switchNames(same.map(({ switchId }) => memberOf(facts, switchId)))}: ${message}`)
    .join("; ");
}
