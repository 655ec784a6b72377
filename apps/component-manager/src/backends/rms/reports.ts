// Reads what RMS says about jobs. Each switch is judged by its own job, so that it shares no fate with its batch.
import {
  FirmwareJobState,
  type GetConfigureSwitchCertificateJobStatusResponse,
  type GetFirmwareJobStatusResponse,
  JobExecutionState,
  type JobStatus,
  ReturnCode,
} from "@signalbox/proto/rms";
import type { ActionKind, JobReport, PolledJob } from "../backend.ts";
import { membersOf } from "./json.ts";

type State = Exclude<JobReport["state"], "lost">;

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

/** What a state that we do not know is taken for. A lost fabric job would be sent again, so that one fails (R42). */
const WHEN_UNKNOWN: Partial<Record<ActionKind, "running" | "failed">> = {
  certificate: "running",
  "rack-certificate": "running",
  firmware: "running",
  image: "running",
  fabric: "failed",
};
/** RMS names no child when it admits these, so the job that we hold is the parent. */
const KNOWN_BY_PARENT: readonly ActionKind[] = ["disable-mtls", "password", "factory-reset"];

export const forgotten = (jobId: string): JobReport => ({
  state: "lost",
  message: `RMS no longer knows job ${jobId}: it has restarted, or the record has expired`,
});

function completion(resultJson: string): JobReport {
  const { mode, status } = membersOf(resultJson);
  if (mode === "insecure-switch") {
    return { state: "completed", message: "RMS is set to insecure_switch, so it removed mTLS and installed nothing" };
  }
  return status === "already_up_to_date"
    ? { state: "completed", message: "already up to date" }
    : { state: "completed" };
}

function report(action: ActionKind, state: State | undefined, failure: string, resultJson: string): JobReport {
  if (state === "completed") return completion(resultJson);
  if (state === "failed") return { state, message: failure || "RMS gave no reason" };
  if (state) return { state };
  return { state: WHEN_UNKNOWN[action] ?? "lost", message: "RMS reports the job in an unknown state" };
}

const ownReport = (action: ActionKind, job: JobStatus): JobReport =>
  report(action, STATES.get(job.executionState), job.errorMessage || job.stateDescription, job.resultJson);

/** A parent's success is never taken for that of a child which is not in the answer (S14). */
function withoutChild(parent: JobStatus, { action, nodeId }: PolledJob): JobReport {
  const state = STATES.get(parent.executionState);
  if (state === undefined) return ownReport(action, parent);
  if (state !== "failed") return { state: "queued", message: "RMS has not yet reported on this switch" };

  const { failed_jobs: failedJobs } = membersOf(parent.resultJson);
  const entry = Array.isArray(failedJobs) ? failedJobs.find((job) => job?.node_id === nodeId) : undefined;
  if (entry) return report(action, "failed", String(entry.error ?? ""), "");
  if (parent.childJobIds.length === 0) return ownReport(action, parent);
  return { state: "lost", message: `RMS does not say how this switch fared in a failed batch: ${parent.errorMessage}` };
}

/** From GetJobStatus with children. Throws if the answer is about some other job. */
export function readJobStates(pollId: string, states: JobStatus[], job: PolledJob): JobReport {
  const { action, jobId, nodeId } = job;
  const child = states.find((each) =>
    jobId === pollId ? each.jobId !== pollId && each.nodeId === nodeId : each.jobId === jobId,
  );
  if (child) return ownReport(action, child);
  const polled = states.find((each) => each.jobId === pollId);
  if (!polled) throw new Error(`RMS's answer leaves out job ${pollId}`);
  const isPlain = jobId === pollId && polled.childJobIds.length === 0 && !KNOWN_BY_PARENT.includes(action);
  return isPlain ? ownReport(action, polled) : withoutChild(polled, job);
}

export type KindStatus = GetConfigureSwitchCertificateJobStatusResponse | GetFirmwareJobStatusResponse;

/** From the status call of one kind of job, where `status` only says whether the job was found. */
export function readKindStatus(reply: KindStatus, { action, jobId }: PolledJob): JobReport {
  if (reply.status === ReturnCode.FAILURE) return forgotten(jobId);
  if (reply.status !== ReturnCode.SUCCESS) throw new Error(`RMS does not say whether it knows job ${jobId}`);
  const [state, description] =
    "jobState" in reply
      ? [STATES.get(reply.jobState), reply.stateDescription]
      : [WORDS.find(([words]) => words.test(reply.state))?.[1], reply.message];
  return report(action, state, reply.errorMessage || description, reply.resultJson);
}
