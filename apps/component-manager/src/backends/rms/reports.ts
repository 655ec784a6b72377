// Reads what RMS says about jobs. Each switch is judged by its own job, so that it shares no fate with its batch.

import type { ActionKind, CallResult, Outcome } from "@signalbox/model";
import {
  FirmwareJobState,
  type GetConfigureSwitchCertificateJobStatusResponse,
  type GetFirmwareJobStatusResponse,
  type JobError,
  JobExecutionState,
  type JobStatus,
  ReturnCode,
} from "@signalbox/proto/rms";
import type { PolledJob } from "../backend.ts";
import { membersOf } from "./json.ts";
import { isLoginRefusal, whyNotChanged } from "./login-refusal.ts";

type State = Extract<Outcome, "queued" | "running" | "verifying" | "completed" | "failed">;

const STATES = new Map<string, State>([
  [JobExecutionState.QUEUED, "queued"],
  [JobExecutionState.RUNNING, "running"],
  [JobExecutionState.COMPLETED, "completed"],
  [JobExecutionState.FAILED, "failed"],
  [FirmwareJobState.QUEUED, "queued"],
  [FirmwareJobState.RUNNING, "running"],
  [FirmwareJobState.COMPLETED, "completed"],
  [FirmwareJobState.FAILED, "failed"],
]);

const WORDS: [RegExp, State][] = [
  [/^(queued|pending)$/i, "queued"],
  [/^(running|in_progress|active)$/i, "running"],
  [/^(verifying|verify|validating|validation)$/i, "verifying"],
  [/^(completed|success|done)$/i, "completed"],
  [/^(failed|error)$/i, "failed"],
];

interface JobTraits {
  /** What a state that we do not know is taken for. */
  whenUnrecognized: "running" | "failed" | "unknown";
  /** RMS names no child when it admits such a job, so the job that we hold is the parent. */
  isKnownByParent?: true;
  /** What reports on such a job in an RMS without GetJobStatus. */
  statusCall?: "getConfigureSwitchCertificateJobStatus" | "getFirmwareJobStatus" | "getSwitchSystemImageJobStatus";
}

export const JOB_TRAITS: Record<ActionKind, JobTraits> = {
  certificate: { whenUnrecognized: "running", statusCall: "getConfigureSwitchCertificateJobStatus" },
  "rack-certificate": { whenUnrecognized: "running", statusCall: "getConfigureSwitchCertificateJobStatus" },
  firmware: { whenUnrecognized: "running", statusCall: "getFirmwareJobStatus" },
  image: { whenUnrecognized: "running", statusCall: "getSwitchSystemImageJobStatus" },
  "disable-mtls": { whenUnrecognized: "unknown", isKnownByParent: true },
  password: { whenUnrecognized: "unknown", isKnownByParent: true },
  "new-password": { whenUnrecognized: "unknown", isKnownByParent: true },
  "first-password": { whenUnrecognized: "unknown", isKnownByParent: true },
  "factory-reset": { whenUnrecognized: "unknown", isKnownByParent: true },
  // A fabric job whose outcome is unknown would be sent again, so it fails instead (R42).
  fabric: { whenUnrecognized: "failed" },
  // RMS starts no job for these two.
  power: { whenUnrecognized: "unknown" },
  bundle: { whenUnrecognized: "unknown" },
};

export const forgotten = (jobId: string): CallResult => ({
  outcome: "unknown",
  message: `RMS no longer knows job ${jobId}: it has restarted, or the record has expired`,
});

function completion(resultJson: string): CallResult {
  const { mode, status } = membersOf(resultJson);
  if (mode === "insecure-switch") {
    return { outcome: "completed", message: "RMS is set to insecure_switch, so it removed mTLS and installed nothing" };
  }
  return status === "already_up_to_date"
    ? { outcome: "completed", message: "already up to date" }
    : { outcome: "completed", message: "" };
}

function report(
  action: ActionKind,
  state: State | undefined,
  failure: string,
  resultJson: string,
  error?: JobError,
): CallResult {
  if (state === "completed") return completion(resultJson);
  // The reasons of other jobs also speak of downloads and of new passwords, which the same words would match.
  if (state === "failed" && action === "disable-mtls" && isLoginRefusal(failure))
    return { outcome: state, message: failure, failureCode: "nvosLoginRefused" };
  const failureCode = state === "failed" && action === "new-password" && whyNotChanged(failure, error);
  if (failureCode) return { outcome: "failed", message: failure || "RMS gave no reason", failureCode };
  if (state === "failed") return { outcome: state, message: failure || "RMS gave no reason" };
  if (state) return { outcome: state, message: "" };
  return { outcome: JOB_TRAITS[action].whenUnrecognized, message: "RMS reports the job in an unknown state" };
}

const ownReport = (action: ActionKind, job: JobStatus): CallResult =>
  report(
    action,
    STATES.get(job.executionState),
    job.errorMessage || job.stateDescription,
    job.resultJson,
    job.errorCode,
  );

/** A parent's success is never taken for that of a child which is not in the answer (S14). */
function withoutChild(parent: JobStatus, { action, nodeId }: PolledJob): CallResult {
  const state = STATES.get(parent.executionState);
  if (state === undefined) return ownReport(action, parent);
  if (state !== "failed") return { outcome: "queued", message: "RMS has not yet reported on this switch" };

  const { failed_jobs: failedJobs } = membersOf(parent.resultJson);
  const entry = Array.isArray(failedJobs) ? failedJobs.find((job) => job?.node_id === nodeId) : undefined;
  if (entry) return report(action, "failed", String(entry.error ?? ""), "");
  if (parent.childJobIds.length === 0) return ownReport(action, parent);
  return {
    outcome: "unknown",
    message: `RMS does not say how this switch fared in a failed batch: ${parent.errorMessage}`,
  };
}

/** From GetJobStatus with children. Throws if the answer is about some other job. */
export function readJobStates(batchId: string, states: JobStatus[], job: PolledJob): CallResult {
  const { action, jobId, nodeId } = job;
  const child = states.find((each) =>
    jobId === batchId ? each.jobId !== batchId && each.nodeId === nodeId : each.jobId === jobId,
  );
  if (child) return ownReport(action, child);
  const polled = states.find((each) => each.jobId === batchId);
  if (!polled) throw new Error(`RMS's answer leaves out job ${batchId}`);
  const isPlain = jobId === batchId && polled.childJobIds.length === 0 && !JOB_TRAITS[action].isKnownByParent;
  return isPlain ? ownReport(action, polled) : withoutChild(polled, job);
}

export type KindStatus = GetConfigureSwitchCertificateJobStatusResponse | GetFirmwareJobStatusResponse;

/** From the status call of one kind of job, where `status` only says whether the job was found. */
export function readKindStatus(reply: KindStatus, { action, jobId }: PolledJob): CallResult {
  if (reply.status === ReturnCode.FAILURE) return forgotten(jobId);
  if (reply.status !== ReturnCode.SUCCESS) throw new Error(`RMS does not say whether it knows job ${jobId}`);
  const [state, description] =
    "jobState" in reply
      ? [STATES.get(reply.jobState), reply.stateDescription]
      : [WORDS.find(([words]) => words.test(reply.state))?.[1], reply.message];
  return report(action, state, reply.errorMessage || description, reply.resultJson);
}
