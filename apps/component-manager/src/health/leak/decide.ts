// The one power-off that a leak is owed (X39). Pure.
//
// An attempt is committed before it is sent, so a second replica or a restart never sends it blindly. It is made again
// only when it was not sent, or when the BMC shows the tray still on and nobody has asked for that.
import type { Dispatched } from "@signalbox/api";
import { backoffMs, isUnsent } from "@signalbox/model";
import type { Decision } from "@signalbox/reconciler";
import type { leakPowerOffs } from "@signalbox/store/site";

type Stored = typeof leakPowerOffs.$inferSelect;

const RETRY = { firstMs: 2_000, maxMs: 30_000 };

export interface Policy {
  isWanted: boolean;
  /** How long a replica may take to send an attempt and record its end. */
  sendMs: number;
  /** How long a tray may take to show as off. */
  settleMs: number;
  /** How often a refusal or an attempt is looked at again. */
  recheckMs: number;
  /** How often a power-off that is done is checked for the end of its leak. */
  restMs: number;
}

export interface LeakFacts extends Stored {
  bmcMac: string | null;
  /** Whether this very leak is still reported. */
  isLeaking: boolean;
  /** Somebody has switched the tray off since the leak began, or on again after an attempt that may have worked. */
  isSettled: boolean;
  /** What the BMC last showed. */
  power: { state: string | null; at: Date } | null;
  now: Date;
}

export interface LeakCalls {
  /** Why it would not be sent now. */
  check(facts: LeakFacts): Promise<Dispatched | undefined>;
  /** Undefined if another replica has begun an attempt since the facts were read. */
  send(facts: LeakFacts): Promise<Dispatched | undefined>;
}

export interface LeakPatch extends Pick<Stored, "state" | "failures" | "problem"> {
  /** This pass has made an attempt, or has found one whose sender died. */
  attempt?: "made" | "orphaned";
  /** A refusal that has not been recorded yet. */
  refusal?: Dispatched;
}

type LeakDecision = Decision<never, LeakPatch, LeakCalls>;

export const ORPHANED = "the component manager stopped while it sent the power-off";

const wait = (recheckMs: number, patch?: LeakPatch): LeakDecision => ({
  kind: "wait",
  reason: patch?.problem ?? "until the leak ends",
  recheckMs,
  patch,
});

export function decide(facts: LeakFacts, policy: Policy): LeakDecision {
  const { state, power, problem } = facts;
  const triedAt = facts.triedAt?.getTime() ?? 0;
  const failures = facts.failures + 1;
  const retryMs = backoffMs(failures, RETRY);
  const done = (attempt?: "made"): LeakDecision =>
    wait(policy.restMs, { state: "done", failures: 0, problem: null, attempt });

  if (state === "sending") {
    if (facts.now.getTime() - triedAt < policy.sendMs) return wait(policy.recheckMs);
    return wait(policy.recheckMs, { state: "unsure", failures, problem: ORPHANED, attempt: "orphaned" });
  }
  if (!facts.isLeaking) return { kind: "remove" };
  if (state === "done") return wait(policy.restMs);
  if (facts.isSettled) return done();
  if (state === "unsure" && power && power.at.getTime() > triedAt && power.state === "off") return done();
  if (!policy.isWanted) return state === "owed" ? { kind: "remove" } : wait(policy.restMs);
  if (state === "unsure") {
    const restedAt = triedAt + Math.min(policy.settleMs * facts.failures, RETRY.maxMs);
    const isStillOn = power?.state === "on" && power.at.getTime() >= restedAt;
    if (!isStillOn) return wait(policy.recheckMs);
  }

  function afterAttempt(answer: Dispatched | undefined): LeakDecision {
    if (!answer) return { kind: "continue" };
    if (answer.outcome === "completed") return done("made");
    const patch = { failures, problem: answer.message, attempt: "made" } as const;
    return isUnsent(answer.outcome)
      ? wait(retryMs, { ...patch, state: "owed" })
      : wait(policy.recheckMs, { ...patch, state: "unsure" });
  }

  return {
    kind: "call",
    name: "check",
    request: facts,
    onReply(refusal) {
      if (!refusal) return { kind: "call", name: "send", request: facts, onReply: afterAttempt };
      if (refusal.message === problem) return wait(policy.recheckMs);
      return wait(policy.recheckMs, { state: "owed", failures: facts.failures, problem: refusal.message, refusal });
    },
  };
}
