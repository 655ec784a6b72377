// Reads RMS's answer to a submission, node by node. gRPC OK is not success, and a batch's FAILURE does not mean that
// nothing ran. "Rejected" and "invalid" are said only on evidence; whatever is left is unknown.
import { status } from "@grpc/grpc-js";
import type { ActionKind, CallResult } from "@signalbox/model";
import { ReturnCode } from "@signalbox/proto/rms";
import { codeOf, describeError, powerFailure } from "../answers.ts";
import type { BatchReply } from "./requests.ts";

const unknown = (message: string): CallResult => ({ outcome: "unknown", message });

/** RMS's texts are not a promised format, so one that is not known to be about the node itself may be tried again. */
function refusal(reason: string): CallResult {
  const isPermanent = /^(missing|invalid|unsupported) /i.test(reason);
  return { outcome: isPermanent ? "invalid" : "rejected", message: `RMS refused: ${reason || "it gave no reason"}` };
}

export function readJobSubmission({ response, jobs = [] }: BatchReply, nodeId: string): CallResult {
  if (!response) return unknown("RMS sent an empty answer");
  const results = response.nodeResults.filter((result) => result.nodeId === nodeId);
  const child = jobs.find((job) => job.nodeId === nodeId);

  if (child || results.some((result) => result.status === ReturnCode.SUCCESS)) {
    const id = child?.jobId || response.jobId;
    if (!id) return unknown("RMS admitted the switch, but named no job");
    return { outcome: "queued", message: "", jobId: id, batchId: response.jobId || id };
  }
  const refused = results.find((result) => result.status === ReturnCode.FAILURE);
  if (refused) return refusal(refused.errorMessage || response.message);
  if (response.status === ReturnCode.FAILURE && !response.jobId && jobs.length === 0) return refusal(response.message);
  return unknown(`RMS's answer does not say whether it admitted the switch${aside(response.message)}`);
}

export function readPowerSubmission({ response }: BatchReply, nodeId: string): CallResult {
  if (!response) return unknown("RMS sent an empty answer");
  const result = response.nodeResults.find((each) => each.nodeId === nodeId);
  if (result?.status === ReturnCode.SUCCESS) return { outcome: "completed", message: "" };
  if (result?.status === ReturnCode.FAILURE) return powerFailure(`RMS: ${result.errorMessage || response.message}`);
  return unknown(`RMS's answer does not say what became of the switch${aside(response.message)}`);
}

const aside = (message: string): string => message && ` (${message})`;

/** A gRPC error, which holds for every node of the call. */
export function readSubmissionError(kind: ActionKind, error: unknown): CallResult {
  const message = describeError("RMS", error);
  const isCertificate = kind === "certificate" || kind === "rack-certificate";
  switch (codeOf(error)) {
    case status.UNIMPLEMENTED:
      return { outcome: "unsupported", message };
    case status.INVALID_ARGUMENT:
      // The fabric call may answer so for a switch that is merely unreachable.
      return { outcome: kind === "fabric" ? "rejected" : "invalid", message };
    case status.FAILED_PRECONDITION:
      return { outcome: isCertificate || kind === "fabric" ? "rejected" : "unknown", message };
    case status.RESOURCE_EXHAUSTED:
      return { outcome: isCertificate ? "rejected" : "unknown", message };
    default:
      return unknown(message);
  }
}
