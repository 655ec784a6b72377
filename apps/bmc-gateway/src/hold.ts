// When a login may be tried on a BMC that has refused some. Pure. A tray locks its account at the tenth failure in a
// row, so retries of one login stop at six, which leaves room for an operator's corrections.
import type { Allowance } from "./redfish/client.ts";

const MINUTE_MS = 60_000;
const RETRY_LIMIT = 6;
const LAST_SAFE_REFUSAL = 9;
/** By the number of refusals so far. */
const HOLDS_MS = [0, 0, 10_000, 2 * MINUTE_MS, 15 * MINUTE_MS, 120 * MINUTE_MS];
/** Outlasts a tray's lockout. */
const LONG_HOLD_MS = 15 * MINUTE_MS;

export interface Hold {
  /** Since a login last worked. */
  refusals: number;
  refusedLogins: string[];
  /** What is left of the wait after the last refusal. */
  heldMs: number;
}

export function holdMs(refusals: number): number {
  return HOLDS_MS[refusals] ?? LONG_HOLD_MS;
}

function triesFor({ refusals, refusedLogins, heldMs }: Hold, loginId: string): number {
  const afterWait = heldMs > 0 ? 0 : 1;
  if (refusedLogins.includes(loginId)) return refusals < RETRY_LIMIT ? afterWait : 0;
  return refusals < LAST_SAFE_REFUSAL ? Math.min(2, LAST_SAFE_REFUSAL - refusals) : afterWait;
}

/** Single tries alternate between the two ways to log in, since a BMC may have either switched off. */
export function allowanceFor(hold: Hold, loginId: string): Allowance {
  const tries = triesFor(hold, loginId);
  return { tries, first: tries === 1 && hold.refusals % 2 === 1 ? "session" : "basic" };
}

/** The same words for as long as the hold lasts, so that callers see one problem and not a stream of new ones. */
export function holdMessage(path: string, refusals: number): string {
  const next = refusals < RETRY_LIMIT ? "it is tried again after a pause" : "no more tries are made";
  return `the BMC refused the login at ${path}; to keep the account from locking, ${next}. Store the right login with "signalbox credential set bmc"`;
}
