// One pass over one object: decide, make the calls, commit.
//
// The pass is a generator that asks for each call and commit, and does no I/O itself. So the reconciler and the tests
// that script replies, or interleave two passes step by step, all run this same code.
import { errorMessage } from "@signalbox/model";
import { type Change, type ChangeContext, type CommitResult, changeFor } from "./change.ts";
import { asCall, type Calls, type Decision, type FinalDecision } from "./decision.ts";

/** The pure part of a reconciler. */
export interface PassLogic<F, State, Patch, C extends Calls<C>> {
  decide(facts: F): Decision<State, Patch, C>;
  /** How many passes in a row have failed, for an object that stores the count. Its retries then back off. */
  retries?(facts: F): number;
  /** Replaces the usual way in which a final decision becomes a change. */
  changeFor?(facts: F, decision: FinalDecision<State, Patch>, context: ChangeContext): Change<F, State, Patch>;
  /** A change that must be committed before a call with this key is made. Its commit must give the new facts. */
  beforeCall?(facts: F, key: string): Change<F, State, Patch> | undefined;
}

/** A call is answered with its reply, or by throwing its error into the pass. A commit is answered with its result. */
export type Effect<F, State, Patch, C> =
  { kind: "call"; name: keyof C; request: never } | { kind: "commit"; change: Change<F, State, Patch> };

/** The answer to a commit that the database refused for the sake of a value in it. */
export class Unstorable extends Error {}

/** The answer to a call that is still under way when the pass has used up its time. */
export class PassTimeout extends Error {}

export interface PassEnd<F, State, Patch> {
  decision: FinalDecision<State, Patch>;
  change: Change<F, State, Patch>;
  result: Exclude<CommitResult<F>, "stale" | "locked">;
  /** What a handler or a call threw, if that is why the decision is a retry. */
  thrown?: unknown;
}

export type Pass<F, State, Patch, C> = Generator<
  Effect<F, State, Patch, C>,
  PassEnd<F, State, Patch> | "stale",
  unknown
>;

export function* runPass<F extends object, State, Patch, C extends Calls<C>>(
  logic: PassLogic<F, State, Patch, C>,
  loaded: F,
  backstopMs: number,
): Pass<F, State, Patch, C> {
  let facts = loaded;

  function* conclude(decision: FinalDecision<State, Patch>, thrown?: unknown): Pass<F, State, Patch, C> {
    const change = (logic.changeFor ?? changeFor)(facts, decision, { backstopMs, retries: logic.retries?.(facts) });
    const result = (yield { kind: "commit", change }) as CommitResult<F>;
    return result === "stale" || result === "locked" ? "stale" : { decision, change, result, thrown };
  }

  let decision: Decision<State, Patch, C>;
  let thrown: unknown;
  try {
    decision = logic.decide(facts);
    for (let call = asCall(decision); call; call = asCall(decision)) {
      const change = call.key === undefined ? undefined : logic.beforeCall?.(facts, call.key);
      if (change) {
        const result = (yield { kind: "commit", change }) as CommitResult<F>;
        if (typeof result === "string") return "stale";
        facts = result;
      }
      decision = call.onReply(yield { kind: "call", name: call.name, request: call.request });
    }
  } catch (error) {
    thrown = error;
    decision = {
      kind: "retry",
      error: errorMessage(error),
      ...(error instanceof PassTimeout && { errorKind: "timeout" }),
    };
  }

  try {
    return yield* conclude(decision as FinalDecision<State, Patch>, thrown);
  } catch (error) {
    if (!(error instanceof Unstorable)) throw error;
    // Left to its timer, the object would fail in the same way again and again, and never say why.
    return yield* conclude({
      kind: "retry",
      error: `the result cannot be stored: ${error.message}`,
      errorKind: "unstorable",
    });
  }
}
