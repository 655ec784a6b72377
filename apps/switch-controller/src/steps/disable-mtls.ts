import { BRING_UP, disableMtlsState, hasYetToDisableMtls, type JobStep } from "@signalbox/model";
import { moveTo, retry, type SwitchDecision, type SwitchFacts } from "../decision.ts";
import { skip, stopDisableMtls as stop, whyUnmanaged } from "./bring-up.ts";
import { NO_SERVICES, servicesOf } from "./certificate.ts";
import { afterMissingLogin, afterRefusedLogin, firstPassword, withPasswordKept } from "./first-login.ts";
import { awaitJob, runAgain } from "./job.ts";
import { withNvosLogin } from "./nvos-login.ts";
import { nextAttempt, submit } from "./submit.ts";

/** Submits the job that disables mTLS, or records why that was skipped (S07 to S11). */
function start(facts: SwitchFacts): SwitchDecision {
  const skipBecause = (reason: string): SwitchDecision =>
    skip(facts, "DisableMtls", reason, BRING_UP.ConfigureCertificate);
  const services = servicesOf(facts);
  const unmanaged = whyUnmanaged(facts);
  if (unmanaged || services.length === 0) return skipBecause(unmanaged ?? NO_SERVICES);
  if (!facts.record.bmcMac) return stop("incomplete", "cannot disable mTLS: the switch has no BMC MAC");

  const call = submit(
    facts,
    { kind: "disable-mtls", services },
    {
      accepted: (job_id) => moveTo(disableMtlsState({ WaitForComplete: { job_id } })),
      incomplete: (message) => afterMissingLogin(facts, stop("incomplete", `cannot disable mTLS: ${message}`)),
      unsupported: skipBecause,
      failed: (message) => retry(message, nextAttempt(facts)),
      // The lost request may still run. If bring-up went on, it could run after the certificate job and undo it.
      unknown: (backendMessage) =>
        stop("outcomeUnknown", `the outcome of the request to disable mTLS is unknown: ${backendMessage}`, {
          backendMessage,
        }),
    },
  );
  return withNvosLogin(facts, call);
}

/** Waits for the job, and runs one that failed again as often as the site allows (S12 to S14, X04). */
function follow(facts: SwitchFacts, jobId: string): SwitchDecision {
  const unknown = (backendMessage: string): SwitchDecision =>
    stop("outcomeUnknown", `the outcome of the disable-mTLS job ${jobId} is unknown: ${backendMessage}`, {
      jobId,
      backendMessage,
    });
  if (!facts.policy.hasComponentManager) return unknown("the site has no component manager");
  return awaitJob(facts, "disable-mTLS", jobId, {
    completed: () => withPasswordKept(facts, moveTo(BRING_UP.ConfigureCertificate)),
    failed(backendMessage, code) {
      const cause = `the disable-mTLS job ${jobId} failed: ${backendMessage}`;
      if (code === "nvosLoginRefused") return afterRefusedLogin(facts, cause, { jobId, backendMessage });
      return runAgain(facts, BRING_UP.DisableMtls) ?? stop("callFailed", cause, { jobId, backendMessage });
    },
    lost: unknown,
    abandoned: (message) => stop("abandoned", `the disable-mTLS job ${jobId} was ${message}`, { jobId }),
  });
}

export function disableMtls(job: JobStep, facts: SwitchFacts): SwitchDecision {
  // A call that has its key may have been sent. If not, it is turned away, and then gives its key up.
  if (facts.expected?.adoption && hasYetToDisableMtls(facts.record) && facts.record.callKey === null)
    return moveTo(BRING_UP.Initializing);
  if (facts.record.attempts.firstLogin?.isJobDue) return firstPassword(job, facts);
  return job === "Start" ? start(facts) : follow(facts, job.WaitForComplete.job_id);
}
