// The certificate job, which bring-up and maintenance run alike and leave differently.
import { type Failure, type JobStep, type MtlsService, type SwitchState, servicesForSwitch } from "@signalbox/model";
import { manual, moveTo, retry, type SwitchDecision, type SwitchFacts } from "../decision.ts";
import { awaitJob, runAgain } from "./job.ts";
import { nextAttempt, submit } from "./submit.ts";

/** The job is safe to repeat, but each run takes one of the 25 slots in the switch's certificate store (X03). */
const MAX_RERUNS_OF_LOST_JOB = 2;

export const NO_SERVICES = "none of switch_mtls_services applies to a switch that is not its rack's primary";

export interface CertificateStep {
  name: string;
  stateAt(job: JobStep): SwitchState;
  completed(): SwitchDecision;
  /** The job completed, and the backend says why it installed no certificate. */
  installedNothing(reason: string): SwitchDecision;
  unsupported(message: string): SwitchDecision;
  failed(failure: Omit<Failure, "step">): SwitchDecision;
}

export function servicesOf({ record, policy }: SwitchFacts): MtlsService[] {
  return servicesForSwitch(policy.mtlsServices, record.isPrimary);
}

/** Submits the job. It is safe to repeat, so a request that fails or is lost is sent again (S16 to S18, S44, S45). */
export function startCertificate(facts: SwitchFacts, step: CertificateStep): SwitchDecision {
  const { bmcMac } = facts.record;
  const incomplete = (message: string): SwitchDecision =>
    step.failed({ code: "incomplete", cause: `cannot configure the certificate: ${message}` });
  const submitAfresh = (message: string): SwitchDecision =>
    retry(`the certificate request will be sent again: ${message}`, nextAttempt(facts));
  if (!bmcMac) return incomplete("the switch has no BMC MAC");
  return submit(
    facts,
    { kind: "certificate", services: servicesOf(facts) },
    {
      accepted: (job_id) => moveTo(step.stateAt({ WaitForComplete: { job_id } })),
      incomplete,
      unsupported: step.unsupported,
      failed: submitAfresh,
      unknown: submitAfresh,
    },
  );
}

function afterLostJob({ record }: SwitchFacts, step: CertificateStep, jobId: string, message: string): SwitchDecision {
  const { attempts, resumeRequested } = record;
  const start = step.stateAt("Start");
  if (attempts.lost < MAX_RERUNS_OF_LOST_JOB) {
    return moveTo(start, { attempts: { ...attempts, lost: attempts.lost + 1 } });
  }
  if (resumeRequested && !resumeRequested.started) {
    const afresh = { failed: 0, lost: 0, unknown: attempts.unknown + attempts.lost + 1 };
    return moveTo(start, { attempts: afresh, resumeRequested: { started: true } });
  }
  const cause = `the outcome of the certificate job ${jobId} is unknown, as was that of the two before it: ${message}`;
  return manual({ step: step.name, code: "outcomeUnknown", cause, jobId, backendMessage: message });
}

/** Waits for the job, and runs one that failed or was lost again, up to a limit (S19 to S21, S46 to S48, X03, X04). */
export function followCertificate(facts: SwitchFacts, step: CertificateStep, jobId: string): SwitchDecision {
  if (!facts.policy.hasComponentManager) {
    return step.failed({
      code: "outcomeUnknown",
      cause: `cannot follow the certificate job ${jobId}: the site has no component manager`,
      jobId,
    });
  }
  return awaitJob(facts, "certificate", jobId, {
    completed: (remark) => (remark ? step.installedNothing(remark) : step.completed()),
    failed: (backendMessage) =>
      runAgain(facts, step.stateAt("Start")) ??
      step.failed({
        code: "callFailed",
        cause: `the certificate job ${jobId} failed: ${backendMessage}`,
        jobId,
        backendMessage,
      }),
    lost: (message) => afterLostJob(facts, step, jobId, message),
    abandoned: (message) =>
      step.failed({ code: "abandoned", cause: `the certificate job ${jobId} was ${message}`, jobId }),
  });
}
