// The results of a request, in the codes that NICo gives.
import { status } from "@grpc/grpc-js";
import { ComponentManagerStatusCode as Code, type ComponentResult } from "@signalbox/proto/forge";
import { RpcError } from "@signalbox/proto/grpc";
import type { SubmittedResult } from "../intents/submit.ts";
import { failure, type NamedSwitch, type Selection } from "./component-targets.ts";

type Reported = Pick<SubmittedResult, "route" | "record" | "operationId" | "problem" | "status">;

const CODES: Partial<Record<status, Code>> = {
  [status.NOT_FOUND]: Code.NOT_FOUND,
  [status.INVALID_ARGUMENT]: Code.INVALID_ARGUMENT,
  [status.FAILED_PRECONDITION]: Code.INVALID_ARGUMENT,
  [status.UNAVAILABLE]: Code.UNAVAILABLE,
};

function codeOf(named: NamedSwitch, { record, problem, route, status: shared }: Reported): Code {
  if (shared !== undefined) return CODES[shared] ?? Code.INTERNAL_ERROR;
  switch (problem?.code) {
    case "outcomeUnknown":
      return Code.UNAVAILABLE;
    case "incomplete":
      return named.result.macAddress ? Code.NOT_FOUND : Code.INTERNAL_ERROR;
    case "unsupported":
    case "callFailed":
    case "abandoned":
    case "removed":
      return Code.INTERNAL_ERROR;
    default:
      return record?.deleted && route === "routed" ? Code.INTERNAL_ERROR : Code.INVALID_ARGUMENT;
  }
}

export function componentResult(named: NamedSwitch, result: Reported): ComponentResult {
  const { problem, operationId } = result;
  if (!problem) return named.result;
  const preamble = problem.code === "outcomeUnknown" ? `the outcome is unknown (operation ${operationId}): ` : "";
  return failure(named, codeOf(named, result), preamble + problem.message);
}

export function componentResults({ found }: Selection, results: SubmittedResult[]): ComponentResult[] {
  return results.map((result) => componentResult(found.get(result.target) as NamedSwitch, result));
}

function backendStatus({ route, problem, status: shared }: SubmittedResult): status | undefined {
  if (route === "routed") return undefined;
  if (problem?.code === "unsupported") return status.UNIMPLEMENTED;
  return problem?.code === "outcomeUnknown" ? status.UNAVAILABLE : shared;
}

/** NICo fails the whole call when its one call to the backend fails, so the same failure of every switch does too. */
export function componentReply(selection: Selection, submitted: SubmittedResult[]): { results: ComponentResult[] } {
  const results = componentResults(selection, submitted);
  const [first, ...others] = submitted.map(backendStatus);
  if (first !== undefined && others.every((other) => other === first))
    throw new RpcError(first, results[0]?.error ?? "");
  return { results: [...selection.unknown, ...results] };
}
