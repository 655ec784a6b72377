import { status } from "@grpc/grpc-js";
import type { CallResult } from "@signalbox/model";
import { codeOf, readError } from "../answers.ts";
import type { PolledJob } from "../backend.ts";
import type { Link, Rms } from "./link.ts";
import { forgotten, JOB_TRAITS, readJobStates, readKindStatus } from "./reports.ts";

/** For an RMS without GetJobStatus. */
async function pollByKind(rms: Rms, job: PolledJob): Promise<CallResult> {
  const { action, jobId } = job;
  const unobservable: CallResult = { outcome: "unknown", message: `this RMS has no call that reports on job ${jobId}` };
  const name = JOB_TRAITS[action].statusCall;
  try {
    return name ? readKindStatus(await rms[name]({ jobId }), job) : unobservable;
  } catch (error) {
    if (codeOf(error) === status.UNIMPLEMENTED) return unobservable;
    if (codeOf(error) === status.NOT_FOUND) return forgotten(jobId);
    throw error;
  }
}

async function pollBatch(rms: Rms, batchId: string, jobs: PolledJob[]): Promise<CallResult[]> {
  try {
    const { jobStates } = await rms.getJobStatus({ jobId: batchId, includeChildJobStates: true });
    return jobs.map((job) => readJobStates(batchId, jobStates, job));
  } catch (error) {
    if (codeOf(error) === status.NOT_FOUND) return jobs.map(({ jobId }) => forgotten(jobId));
    if (codeOf(error) !== status.UNIMPLEMENTED) throw error;
    const reports: CallResult[] = [];
    for (const job of jobs) reports.push(await pollByKind(rms, job));
    return reports;
  }
}

export async function poll(link: Link, batchId: string, jobs: PolledJob[]): Promise<CallResult[]> {
  try {
    return await pollBatch(await link.open(Date.now() + link.callTimeoutMs), batchId, jobs);
  } catch (error) {
    throw readError("RMS", error);
  }
}
