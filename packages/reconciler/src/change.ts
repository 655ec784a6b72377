// What a final decision means for the stored object and its timer.
import { backoffMs, foreignText, type PassOutcome } from "@signalbox/model";
import type { FinalDecision } from "./decision.ts";

/** How soon an object is due again if the replica that is working on it dies. */
export const LEASE_MS = 5_000;

// RMS keeps a record of each submission that it refuses, so a switch that stays busy must not be asked for often.
const BACKOFF = { firstMs: 500, maxMs: 120_000 };

/** One commit. It holds only if the object is still as `facts` has it. */
export interface Change<F, State, Patch> {
  facts: F;
  outcome: PassOutcome;
  /** How many passes in a row have failed, this one included. */
  retries: number;
  /** Null when only a wake-up can give the object more to do. */
  dueInMs: number | null;
  to?: State | "removed";
  patch?: Patch;
  callKey?: string;
  /** The pass's trace, for its events. */
  traceparent?: string | null;
}

/**
 * What became of a change. `stale`: somebody else has changed the object. `locked`: another transaction holds its row,
 * so the same change may be offered again. Giving the new facts in place of `committed` saves the next pass its load.
 */
export type CommitResult<F> = F | "committed" | "removed" | "stale" | "locked";

export interface ChangeContext {
  /** The timer of a wait that names no time of its own. */
  backstopMs: number;
  /** How many passes in a row had failed before this one. Without a count, each retry comes after a lease. */
  retries?: number;
}

export function changeFor<F, State, Patch>(
  facts: F,
  decision: FinalDecision<State, Patch>,
  context: ChangeContext,
): Change<F, State, Patch> {
  const change = { facts, patch: decision.patch, retries: 0 };
  switch (decision.kind) {
    case "idle":
      return { ...change, outcome: { outcome: "donothing" }, dueInMs: null };
    case "wait": {
      const dueInMs = decision.recheckMs ?? context.backstopMs;
      return { ...change, outcome: { outcome: "wait", reason: decision.reason }, dueInMs };
    }
    case "retry": {
      const retries = (context.retries ?? 0) + 1;
      const dueInMs = context.retries === undefined ? LEASE_MS : backoffMs(retries, BACKOFF);
      const { error, errorKind: kind } = decision;
      return {
        ...change,
        outcome: { outcome: "error", err: foreignText(error), ...(kind && { kind }) },
        retries,
        dueInMs,
      };
    }
    case "manual":
      return { ...change, outcome: { outcome: "error", err: decision.error, manual: true }, dueInMs: null };
    case "continue":
      return { ...change, outcome: { outcome: "donothing" }, dueInMs: LEASE_MS };
    case "move":
      return { ...change, outcome: { outcome: "transition" }, to: decision.to, dueInMs: LEASE_MS };
    case "remove":
      return { ...change, outcome: { outcome: "transition" }, to: "removed", dueInMs: null };
  }
}
