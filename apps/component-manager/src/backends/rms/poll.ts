import { status } from "@grpc/grpc-js";
import { codeOf, readError, redacted } from "../answers.ts";
import type { ActionKind, JobReport, PolledJob } from "../backend.ts";
import type { Link, Rms } from "./link.ts";
import { forgotten, readJobStates, readKindStatus } from "./reports.ts";

const STATUS_CALLS: Partial<
  Record<
    ActionKind,
    "getConfigureSwitchCertificateJobStatus" | "getFirmwareJobStatus" | "getSwitchSystemImageJobStatus"
  >
> = {
  certificate: "getConfigureSwitchCertificateJobStatus",
  "rack-certificate": "getConfigureSwitchCertificateJobStatus",
  firmware: "getFirmwareJobStatus",
  image: "getSwitchSystemImageJobStatus",
};

/** For an RMS without GetJobStatus. */
async function pollByKind(rms: Rms, job: PolledJob): Promise<JobReport> {
  const { action, jobId } = job;
  const unobservable: JobReport = { state: "lost", message: `this RMS has no call that reports on job ${jobId}` };
  const name = STATUS_CALLS[action];
  try {
    return name ? readKindStatus(await rms[name]({ jobId }), job) : unobservable;
  } catch (error) {
    if (codeOf(error) === status.UNIMPLEMENTED) return unobservable;
    if (codeOf(error) === status.NOT_FOUND) return forgotten(jobId);
    throw error;
  }
}

async function pollBatch(rms: Rms, pollId: string, jobs: PolledJob[]): Promise<JobReport[]> {
  try {
    const { jobStates } = await rms.getJobStatus({ jobId: pollId, includeChildJobStates: true });
    return jobs.map((job) => readJobStates(pollId, jobStates, job));
  } catch (error) {
    if (codeOf(error) === status.NOT_FOUND) return jobs.map(({ jobId }) => forgotten(jobId));
    if (codeOf(error) !== status.UNIMPLEMENTED) throw error;
    const reports: JobReport[] = [];
    for (const job of jobs) reports.push(await pollByKind(rms, job));
    return reports;
  }
}

export async function poll(link: Link, pollId: string, jobs: PolledJob[]): Promise<JobReport[]> {
  try {
    const reports = await pollBatch(await link.open(Date.now() + link.callTimeoutMs), pollId, jobs);
    return reports.map((report) => redacted(report));
  } catch (error) {
    throw readError("RMS", error);
  }
}
