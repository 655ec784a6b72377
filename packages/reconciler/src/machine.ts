import type { ObjectKind, PassOutcome, StateLabels } from "@signalbox/model";
import type { Pausable } from "@signalbox/paused";
import type { ClaimDue } from "@signalbox/store";
import type { Calls, Decision } from "./decision.ts";

/** What the loop itself needs to know of any object. */
export interface Standing<State> extends Pausable {
  state: State;
  outcome: PassOutcome | null;
  retries: number;
  callKey: string | null;
  slaEndsAt: Date | null;
}

export interface Facts<State> {
  record: Standing<State>;
  /** By the database's clock. */
  now: Date;
}

/** One commit. It holds only if the object is still as `facts` has it. */
export interface Change<F, State, Patch> {
  facts: F;
  outcome: PassOutcome;
  retries: number;
  /** Null when only a wake-up can give the object more to do. */
  dueInMs: number | null;
  to?: State | "removed";
  patch?: Patch;
  callKey?: string;
  /** The pass's trace, for its events. */
  traceparent?: string | null;
}

/** A kind of object, as the reconciler sees it. `load` and `commit` answer in the order in which they were asked. */
export interface Machine<F extends Facts<State>, State, Patch, C extends Calls<C>> {
  kind: ObjectKind;
  /** How many objects are worked on at once, where the default would swamp the services that they call. */
  atOnce?: number;
  claimDue: ClaimDue;
  load(ids: string[]): Promise<(F | undefined | Error)[]>;
  /** The trace of the request that each object is serving, if any. Asked only while traces are collected. */
  traceparents?(ids: string[]): Promise<(string | undefined)[]>;
  decide(facts: F): Decision<State, Patch, C>;
  calls: C;
  allows(from: State, to: State): boolean;
  label(state: State): string;
  /** For a kind that NICo has metrics for. */
  metrics?: { prefix: string; labels(state: State): StateLabels; enteredAt(facts: F): Date };
  /** All in one transaction. Gives the facts as they stand afterwards. */
  commit(changes: Change<F, State, Patch>[]): Promise<(F | "removed" | "stale")[]>;
}
