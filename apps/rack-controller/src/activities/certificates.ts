// The two certificate calls of ConfigureNmxCluster. Neither is ever sent again (R39, R40).

import type { CallResults } from "@signalbox/bus";
import type { MtlsService, RackState } from "@signalbox/model";
import { moveTo, type RackDecision, wait } from "../decision.ts";
import { type CycleFacts, codeOfFailures, describeFailures, failCycle } from "./cycle.ts";
import { follow, type RackCall, submit } from "./submit.ts";
import { describeRunningJobs, jobsOf } from "./updates.ts";

function failOn(facts: CycleFacts, { name }: RackCall, batchId: string, results: CallResults): RackDecision {
  const jobs = Object.entries(jobsOf(results, name));
  const failures = jobs.map(([switchId, job]) => ({ switchId, ...job })).filter(({ status }) => status === "failed");
  const job = batchId && ` (job ${batchId})`;
  const cause = `the ${name} step${job} failed on ${failures.length}/${jobs.length} switches: ${describeFailures(facts, failures)}`;
  const node_failures = failures.map(({ switchId, jobId, message }) => ({
    node_id: switchId,
    job_id: jobId || null,
    error_code: null,
    message,
  }));
  return failCycle(facts, codeOfFailures(failures), cause, undefined, { job_id: batchId || null, node_failures });
}

export function submitCertificates(
  facts: CycleFacts,
  call: RackCall,
  services: MtlsService[],
  waiting: (job: { job_id: string }) => RackState,
): RackDecision {
  return submit(facts, call, { kind: "rack-certificate", services }, (results) => {
    const all = Object.values(results);
    const batchId = all.find((result) => result.batchId)?.batchId ?? "";
    return all.every(({ jobId }) => jobId)
      ? moveTo(waiting({ job_id: batchId }))
      : failOn(facts, call, batchId, results);
  });
}

export function awaitCertificates(
  facts: CycleFacts,
  call: RackCall,
  batchId: string,
  onward: () => RackDecision,
): RackDecision {
  return follow(facts, call, (results) => {
    const jobs = jobsOf(results, call.name);
    const running = describeRunningJobs(facts, `the ${call.name} job ${batchId}`, jobs);
    if (running) return wait(running);
    return Object.values(jobs).some(({ status }) => status === "failed")
      ? failOn(facts, call, batchId, results)
      : onward();
  });
}
