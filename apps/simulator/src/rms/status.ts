// The four ways to ask about a job, with their two ways of not finding it.
import { status } from "@grpc/grpc-js";
import { RpcError } from "@signalbox/proto/grpc";
import {
  FirmwareJobState,
  FirmwareUpdateError,
  type GetConfigureSwitchCertificateJobStatusResponse,
  GetSwitchSystemImageJobStatusResponse,
  JobError,
  JobExecutionState,
  type JobStatus,
  ReturnCode,
} from "@signalbox/proto/rms";
import { FaultKind, JobKind } from "@signalbox/proto/simulator";
import { invalid } from "../backend.ts";
import type { World } from "../world.ts";
import type { RmsHandlers } from "./handlers.ts";
import type { Job, JobState, Jobs } from "./jobs.ts";

/** "paused" is in no version of the protocol, and UNRECOGNIZED goes on the wire as -1. */
type ReportedState = JobState | "paused";

const ENUM_NAME = {
  queued: "QUEUED",
  running: "RUNNING",
  completed: "COMPLETED",
  failed: "FAILED",
  paused: "UNRECOGNIZED",
} as const satisfies Record<ReportedState, string>;

const FIRMWARE_ERROR: Partial<Record<JobError, FirmwareUpdateError>> = {
  [JobError.CLIENT_ERROR]: FirmwareUpdateError.CLIENT_FAILURE,
  [JobError.UNAUTHENTICATED]: FirmwareUpdateError.CLIENT_FAILURE,
  [JobError.FILE_NOT_FOUND]: FirmwareUpdateError.FILE_NOT_FOUND,
  [JobError.TARGET_NOT_FOUND]: FirmwareUpdateError.TARGET_NOT_FOUND,
  [JobError.UPDATE_IN_PROGRESS]: FirmwareUpdateError.UPDATE_IN_PROGRESS,
};

function jobStatus(job: Job, state: ReportedState): JobStatus {
  const { ended, parent } = job;
  const node = parent && job.nodes[0];
  return {
    jobId: job.id,
    parentJobId: parent?.id,
    childJobIds: job.children.map((child) => child.id),
    executionState: JobExecutionState[ENUM_NAME[state]],
    errorMessage: ended?.error ? ended.message : "",
    errorCode: ended?.error ?? JobError.UNSPECIFIED,
    resultJson: ended?.result ? JSON.stringify(ended.result) : "",
    stateDescription: state,
    rackId: node?.rackId,
    nodeId: node?.id,
    createdAt: new Date(job.createdAt),
    updatedAt: new Date(ended?.at ?? (state === "queued" ? job.createdAt : job.startsAt)),
  };
}

export function statusHandlers(
  world: World,
  jobs: Jobs,
): RmsHandlers<
  "getJobStatus" | "getConfigureSwitchCertificateJobStatus" | "getSwitchSystemImageJobStatus" | "getFirmwareJobStatus"
> {
  /** How one poll of `polled` reports that job and its children. */
  function poll(polled: Job): (job: Job) => ReportedState {
    const fault = world.faults.strike(FaultKind.JOB_UNKNOWN_STATE, { trays: polled.trays, jobKind: polled.kind });
    return (job) => {
      if (fault && (!fault.bmcMac || job.trays.some((tray) => tray.spec.bmcMac === fault.bmcMac))) return "paused";
      if (job.ended) for (const { record } of job.trays) record.lastJobEndReportedAt ||= process.hrtime.bigint();
      return jobs.state(job);
    };
  }

  function statusOfKind(jobId: string, kind: JobKind): GetConfigureSwitchCertificateJobStatusResponse {
    const job = jobs.get(jobId);
    if (job?.kind !== kind) {
      const message = `job ${jobId} not found`;
      return GetSwitchSystemImageJobStatusResponse.create({ status: ReturnCode.FAILURE, jobId, message });
    }
    const state = poll(job)(job);
    const { rackId = "", nodeId = "", ...rest } = jobStatus(job, state);
    return { ...rest, status: ReturnCode.SUCCESS, state, message: state, rackId, nodeId };
  }

  return {
    getJobStatus({ jobId, includeChildJobStates }) {
      if (!jobId.trim()) throw invalid("job_id must not be empty");
      const job = jobs.get(jobId);
      if (!job) throw new RpcError(status.NOT_FOUND, `job ${jobId} not found`);
      const stateOf = poll(job);
      const children = includeChildJobStates ? job.children.filter((child) => jobs.get(child.id)) : [];
      return { jobStates: [job, ...children].map((each) => jobStatus(each, stateOf(each))) };
    },

    getConfigureSwitchCertificateJobStatus: ({ jobId }) => statusOfKind(jobId, JobKind.CERTIFICATE),

    getSwitchSystemImageJobStatus: ({ jobId }) => statusOfKind(jobId, JobKind.IMAGE),

    getFirmwareJobStatus({ jobId }) {
      const { state, message, ...rest } = statusOfKind(jobId, JobKind.FIRMWARE);
      if (rest.status === ReturnCode.FAILURE) {
        const unset = { jobState: FirmwareJobState.UNSPECIFIED, errorCode: FirmwareUpdateError.UNSPECIFIED };
        return { ...rest, ...unset, stateDescription: "", errorMessage: message };
      }
      const error = jobs.get(jobId)?.ended?.error;
      const noError = state === "completed" ? FirmwareUpdateError.SUCCESS : FirmwareUpdateError.UNSPECIFIED;
      return {
        ...rest,
        jobState: FirmwareJobState[ENUM_NAME[state as ReportedState]],
        stateDescription: message,
        errorCode: error ? (FIRMWARE_ERROR[error] ?? FirmwareUpdateError.TASK_FAILED) : noError,
      };
    },
  };
}
