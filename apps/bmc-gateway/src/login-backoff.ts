// When a login may be tried on a BMC that has refused some. Pure. A tray locks its account at the tenth failure in a
// row, so retries of one login stop at six, which leaves room for an operator's corrections.
import type { LoginBudget, RedfishClient } from "./redfish/client.ts";

const MINUTE_MS = 60_000;
const RETRY_LIMIT = 6;
const LAST_SAFE_REFUSAL = 9;
/** A guess never uses up the tries that are kept for an operator's correction. */
const GUESS_LIMIT = 7;
/** The index is the number of refusals so far. */
const WAITS_MS = [0, 0, 10_000, 2 * MINUTE_MS, 15 * MINUTE_MS, 120 * MINUTE_MS];
/** This is longer than a tray's ten-minute lockout. */
const LONG_WAIT_MS = 15 * MINUTE_MS;

export interface LoginBackoff {
  /** The number of refusals since a login last worked. */
  refusals: number;
  refusedLogins: string[];
  /** What is left of the wait after the last refusal. */
  waitMs: number;
  /** Tries whose answers were lost in a crash. Each may have been a refusal. */
  unanswered: number;
}

export function waitAfterMs(refusals: number): number {
  return WAITS_MS[refusals] ?? LONG_WAIT_MS;
}

function triesFor({ refusals, refusedLogins, waitMs }: LoginBackoff, loginId: string): number {
  const afterWait = waitMs > 0 ? 0 : 1;
  if (refusedLogins.includes(loginId)) return refusals < RETRY_LIMIT ? afterWait : 0;
  return refusals < LAST_SAFE_REFUSAL ? Math.min(2, LAST_SAFE_REFUSAL - refusals) : afterWait;
}

/** Single tries alternate between the two ways to log in, since a BMC may have either switched off. */
function usualBudget(backoff: LoginBackoff, loginId: string): LoginBudget {
  const { refusals, refusedLogins, waitMs } = backoff;
  // Basic was refused while no session was to be had. Asking for one again is safe, and settles it.
  if (refusals > 0 && refusedLogins.length === 0)
    return { tries: 1, first: waitMs > 0 || refusals >= RETRY_LIMIT ? "sessionOnly" : "session" };
  const tries = triesFor(backoff, loginId);
  return { tries, first: tries === 1 && refusals % 2 === 1 ? "session" : "basic" };
}

/** A guess is a password that the BMC is meant to get, and that nothing says it was ever sent. */
export function loginBudget(backoff: LoginBackoff, loginId: string, isGuess = false): LoginBudget {
  const { refusals, unanswered } = backoff;
  const usual = usualBudget(backoff, loginId);
  if (!isGuess && !unanswered) return usual;
  const left = (isGuess ? GUESS_LIMIT : LAST_SAFE_REFUSAL) - refusals - unanswered;
  return { ...usual, tries: Math.max(0, Math.min(usual.tries, left)) };
}

/** Undefined if what the client has seen changes nothing. */
export function backoffAfter(
  stored: LoginBackoff,
  loginId: string,
  { accepted, refusals, isPasswordRefused }: Pick<RedfishClient, "accepted" | "refusals" | "isPasswordRefused">,
): Pick<LoginBackoff, "refusals" | "refusedLogins"> | undefined {
  const before = accepted ? { refusals: 0, refusedLogins: [] } : stored;
  if (refusals === 0) return accepted && stored.refusals > 0 ? before : undefined;
  const refusedLogins = [...new Set([...before.refusedLogins, ...(isPasswordRefused ? [loginId] : [])])];
  return { refusals: before.refusals + refusals, refusedLogins };
}

/** The words stay the same while the backoff lasts, so that callers see one problem and not a stream of new ones. */
export function refusedLoginMessage(path: string, { refusals, unanswered }: LoginBackoff): string {
  // Not even a login that an operator stores is tried then.
  if (unanswered > 0 && refusals + unanswered >= LAST_SAFE_REFUSAL)
    return `crashes have lost the BMC's answers to several logins; to keep the account from locking, no more tries are made until you run "signalbox switch trust-bmc"`;
  const next = refusals < RETRY_LIMIT ? "it is tried again after a pause" : "no more tries are made";
  return `the BMC refused the login at ${path}; to keep the account from locking, ${next}. Store the right login with "signalbox credential set bmc"`;
}
