import type { ProblemCode } from "@signalbox/model";
import { JobError } from "@signalbox/proto/rms";

/** A status stands alone, and not within a name such as `rack-401` or an IPv6 address. */
const WORDS =
  /authentication fail|SSH auth to|unauthori[sz]ed|(?<![\w.-]|\b[\da-f]{1,4}:|::)40[13](?![\w-]|\.\w)|permission denied/i;

/**
 * Whether RMS's reason says that NVOS refused a login, or wants its password changed first. Its readings have no error
 * code, and its mTLS and certificate jobs have the same one for every failure, so only the text tells.
 */
export function isLoginRefusal(reason: string): boolean {
  return WORDS.test(reason) || /password/i.test(reason);
}

/** For a password job, of whose every failure the word "password" may be part. `rejected` is about the new one. */
export function whyNotChanged(reason: string, error: JobError | undefined): ProblemCode | undefined {
  if (/bad password|hardening/i.test(reason)) return "rejected";
  return error === JobError.UNAUTHENTICATED || WORDS.test(reason) ? "nvosLoginRefused" : undefined;
}
