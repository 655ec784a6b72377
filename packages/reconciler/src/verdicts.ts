import { backoffMs, foreignText, isManualWait, isOverdue, type PassOutcome } from "@signalbox/model";
import type { Verdict } from "./decision.ts";
import type { Change, Facts } from "./machine.ts";

/** How soon an object is looked at again if the replica that is working on it dies. */
export const LEASE_MS = 5_000;

// A refused submission leaves a record in RMS, so a switch that stays busy must not be asked for often.
const BACKOFF = { firstMs: 500, maxMs: 120_000 };

/** An overrun never changes the state. It turns a wait into an error outcome, which is what alerts look for. */
function waiting(facts: Facts<unknown>, reason: string): PassOutcome {
  return isOverdue(facts.record, facts.now)
    ? { outcome: "error", err: `overdue: ${reason}` }
    : { outcome: "wait", reason };
}

/** A timer never sleeps through the end of the SLA, when some decisions and every outcome change. */
function withinSla({ record, now }: Facts<unknown>, ms: number): number {
  const leftMs = record.slaEndsAt === null ? -1 : record.slaEndsAt.getTime() - now.getTime();
  return leftMs < 0 ? ms : Math.min(ms, leftMs + 1);
}

/** What a verdict means for the stored object and its timer. */
export function changeFor<F extends Facts<State>, State, Patch>(
  facts: F,
  verdict: Verdict<State, Patch>,
  backstopMs: number,
): Change<F, State, Patch> {
  const change = { facts, patch: verdict.patch, retries: 0 };
  switch (verdict.kind) {
    case "idle":
      return { ...change, outcome: { outcome: "donothing" }, dueInMs: null };
    case "wait": {
      const dueInMs = withinSla(facts, verdict.recheckMs ?? backstopMs);
      return { ...change, outcome: waiting(facts, verdict.reason), dueInMs };
    }
    case "retry": {
      const retries = facts.record.retries + 1;
      const outcome: PassOutcome = { outcome: "error", err: foreignText(verdict.error) };
      return { ...change, outcome, retries, dueInMs: withinSla(facts, backoffMs(retries, BACKOFF)) };
    }
    case "manual":
      return { ...change, outcome: { outcome: "error", err: verdict.error, manual: true }, dueInMs: null };
    case "move":
      return { ...change, outcome: { outcome: "transition" }, to: verdict.to, dueInMs: LEASE_MS };
    case "remove":
      return { ...change, outcome: { outcome: "transition" }, to: "removed", dueInMs: null };
  }
}

/** The commit that comes before a call that changes a device. */
export function announcement<F extends Facts<State>, State, Patch>(facts: F, callKey: string): Change<F, State, Patch> {
  const outcome = waiting(facts, "a call is on its way to the backend");
  return { facts, callKey, outcome, retries: facts.record.retries, dueInMs: LEASE_MS };
}

/** A paused object keeps its state and has no timer. One that was waiting for an operator still is. */
export function hold<F extends Facts<State>, State, Patch>(facts: F, reason: string): Change<F, State, Patch> {
  const { outcome } = facts.record;
  return {
    facts,
    outcome: outcome && isManualWait(outcome) ? outcome : { outcome: "wait", reason },
    retries: 0,
    dueInMs: null,
  };
}
