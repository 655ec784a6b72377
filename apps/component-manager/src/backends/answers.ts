// What RMS and NSM have in common when their answers are read.
import { type ServiceError, status } from "@grpc/grpc-js";
import { type CallResult, errorMessage, foreignText, IN_ADDRESSES } from "@signalbox/model";
import type { Backend, BackendAction, Node } from "./backend.ts";

/** Undefined for an error that no call gave. */
export const codeOf = (error: unknown): status | undefined => (error as Partial<ServiceError> | undefined)?.code;

export const textOf = (error: unknown): string =>
  (error as Partial<ServiceError> | undefined)?.details || errorMessage(error);

/** Such as "RMS: job 7 not found (NOT_FOUND)". */
export function describeError(name: string, error: unknown): string {
  const code = codeOf(error);
  if (code === undefined) return textOf(error);
  if (code === status.DEADLINE_EXCEEDED) return `${name} did not answer in time`;
  return `${name}: ${textOf(error)} (${status[code]})`;
}

export function secretsOf(nodes: Node[], action?: BackendAction): string[] {
  const passwords = nodes.flatMap(({ bmc, nvos, newPassword }) => [
    bmc?.login.password,
    nvos?.login.password,
    newPassword,
  ]);
  const token = action && "accessToken" in action ? action.accessToken : undefined;
  return [...passwords, token].filter((secret) => secret !== undefined);
}

export function redacted<Answer extends object>(answer: Answer, secrets: string[] = []): Answer {
  if (!("message" in answer) || typeof answer.message !== "string") return answer;
  return { ...answer, message: foreignText(answer.message, [...secrets, ...IN_ADDRESSES]) };
}

/** For a read that taught nothing. It has no `cause`, which would carry the backend's raw words into a log. */
export const readError = (name: string, error: unknown, secrets: string[] = []): Error =>
  new Error(foreignText(describeError(name, error), secrets));

/** A BMC that was too slow to answer may well have acted. */
export const powerFailure = (message: string): CallResult => ({
  outcome: /time(d)? ?out|deadline/i.test(message) ? "unknown" : "failed",
  message,
});

export function withoutFabric(message: string): Pick<Backend, "readFabric" | "readFabricServices"> {
  const unsupported = async (): Promise<{ outcome: "unsupported"; message: string }> => ({
    outcome: "unsupported",
    message,
  });
  return { readFabric: unsupported, readFabricServices: unsupported };
}
