// The two certificate calls of ConfigureNmxCluster. Neither is ever sent again (R39, R40).
import type { MtlsService, RackState } from "@signalbox/model";
import { CallOutcome, type SubmitRackResponse, type SwitchCall } from "@signalbox/proto/internal";
import { moveTo, type RackDecision, wait } from "../decision.ts";
import { type CycleFacts, describeFailures, failCycle } from "./cycle.ts";
import { follow, type RackCall, submit } from "./submit.ts";
import { describeRunningJobs, jobOf, jobsOf } from "./updates.ts";

function failOn(facts: CycleFacts, { name }: RackCall, batchId: string, calls: SwitchCall[]): RackDecision {
  const failures = calls.map((call) => ({ ...call, ...jobOf(call, name) })).filter(({ status }) => status === "failed");
  const job = batchId && ` (job ${batchId})`;
  const cause = `the ${name} step${job} failed on ${failures.length}/${calls.length} switches: ${describeFailures(facts, failures)}`;
  const node_failures = failures.map(({ switchId, jobId, message }) => ({
    node_id: switchId,
    job_id: jobId || null,
    error_code: null,
    message,
  }));
  return failCycle(facts, cause, undefined, { job_id: batchId || null, node_failures });
}

export function submitCertificates(
  facts: CycleFacts,
  call: RackCall,
  services: MtlsService[],
  waiting: (job: { job_id: string }) => RackState,
): RackDecision {
  const answered = ({ batchId, switches }: SubmitRackResponse): RackDecision =>
    switches.every(({ outcome }) => outcome === CallOutcome.ACCEPTED)
      ? moveTo(waiting({ job_id: batchId }))
      : failOn(facts, call, batchId, switches);
  return submit(facts, call, { $case: "certificate", value: { services } }, { accepted: answered, unknown: answered });
}

export function awaitCertificates(
  facts: CycleFacts,
  call: RackCall,
  batchId: string,
  onward: () => RackDecision,
): RackDecision {
  return follow(facts, call, (calls) => {
    const jobs = jobsOf(calls, call.name);
    const running = describeRunningJobs(facts, `the ${call.name} job ${batchId}`, jobs);
    if (running) return wait(running);
    return Object.values(jobs).some(({ status }) => status === "failed")
      ? failOn(facts, call, batchId, calls)
      : onward();
  });
}
