// What an object with states adds to a reconciler: a pause, a table of edges, a time limit for each state (its SLA),
// and the key of a call that changes a device, which is committed before the call is made.
import { isManualWait, isOverdue, type PassOutcome } from "@signalbox/model";
import { type Pausable, whyPaused } from "@signalbox/paused";
import { type Change, type ChangeContext, changeFor, LEASE_MS } from "./change.ts";
import { type Calls, type Decision, type FinalDecision, mapFinalDecision } from "./decision.ts";
import type { PassLogic } from "./pass.ts";

/** The columns that every object with states has. */
export interface StateRecord<State> extends Pausable {
  state: State;
  outcome: PassOutcome | null;
  retries: number;
  callKey: string | null;
  slaEndsAt: Date | null;
}

export interface StateFacts<State> {
  record: StateRecord<State>;
  /** By the database's clock. */
  now: Date;
}

export interface StateMachine<F extends StateFacts<State>, State, Patch, C extends Calls<C>> {
  /** It is not asked while the object is paused. */
  decide(facts: F): Decision<State, Patch, C>;
  allows(from: State, to: State): boolean;
  label(state: State): string;
  /** False for a state in which a wait past the SLA is no fault. Without this, every state is held to its SLA. */
  isHeldToSla?(state: State): boolean;
}

/** Some decisions and every wait's outcome change when the SLA ends, so no timer may sleep through that moment. */
function withinSla({ record, now }: StateFacts<unknown>, ms: number): number {
  const leftMs = record.slaEndsAt === null ? -1 : record.slaEndsAt.getTime() - now.getTime();
  return leftMs < 0 ? ms : Math.min(ms, leftMs + 1);
}

export function stateLogic<F extends StateFacts<State>, State, Patch, C extends Calls<C>>(
  machine: StateMachine<F, State, Patch, C>,
): Required<PassLogic<F, State, Patch, C>> {
  function alongEdge(from: State, decision: FinalDecision<State, Patch>): FinalDecision<State, Patch> {
    if (decision.kind !== "move" || machine.allows(from, decision.to)) return decision;
    return {
      kind: "retry",
      error: `no edge leads from ${machine.label(from)} to ${machine.label(decision.to)}`,
      errorKind: "noEdge",
    };
  }

  /** An overrun never changes the state. It turns a wait into an error outcome, which is logged and counted. */
  function waitOutcome({ record, now }: F, reason: string): PassOutcome {
    return isOverdue(record, now) && (machine.isHeldToSla?.(record.state) ?? true)
      ? { outcome: "error", err: `overdue: ${reason}`, kind: "overdue" }
      : { outcome: "wait", reason };
  }

  function stateChangeFor(
    facts: F,
    decision: FinalDecision<State, Patch>,
    context: ChangeContext,
  ): Change<F, State, Patch> {
    const change = changeFor(facts, decision, context);
    if (whyPaused(facts.record) !== undefined) {
      // Unpausing wakes the object, so it needs no timer. One that was waiting for an operator still is.
      const { outcome } = facts.record;
      return { ...change, outcome: outcome && isManualWait(outcome) ? outcome : change.outcome, dueInMs: null };
    }
    if (change.dueInMs === null || change.to !== undefined) return change;
    const outcome = decision.kind === "wait" ? waitOutcome(facts, decision.reason) : change.outcome;
    return { ...change, outcome, dueInMs: withinSla(facts, change.dueInMs) };
  }

  return {
    decide(facts) {
      const reason = whyPaused(facts.record);
      if (reason !== undefined) return { kind: "wait", reason };
      return mapFinalDecision(machine.decide(facts), (decision) => alongEdge(facts.record.state, decision));
    },
    retries: ({ record }) => record.retries,
    changeFor: stateChangeFor,
    beforeCall(facts, callKey) {
      if (callKey === facts.record.callKey) return undefined;
      const outcome = waitOutcome(facts, "a call is on its way to the backend");
      return { facts, callKey, outcome, retries: facts.record.retries, dueInMs: LEASE_MS };
    },
  };
}
