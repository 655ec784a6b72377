// What a controller's pure `decide` can answer. Nothing here does I/O: a call is described, and the loop makes it.
import type { PassErrorKind } from "@signalbox/model";

/** A decision that ends the pass, which any but a call does. `patch` is the controller's own, and is committed with it or not at all. */
export type FinalDecision<State, Patch> = { patch?: Patch } & (
  | { kind: "idle" }
  /** Without `recheckMs`, an event is expected and the timer is only a backstop. */
  | { kind: "wait"; reason: string; recheckMs?: number }
  /** Something failed that may work later. The loop backs off. */
  | { kind: "retry"; error: string; errorKind?: PassErrorKind }
  /** Nothing more will happen until an operator acts. */
  | { kind: "manual"; error: string }
  /** The patch is committed, and the object is loaded and decided on again at once. */
  | { kind: "continue" }
  /** Only for a state machine. An object without states has `never` for `State`. */
  | { kind: "move"; to: State }
  | { kind: "remove" }
);

export type Calls<C> = { [Name in keyof C]: (request: never) => Promise<unknown> };

export type Call<State, Patch, C extends Calls<C>> = {
  [Name in keyof C]: {
    kind: "call";
    name: Name;
    request: Parameters<C[Name]>[0];
    /** Given for a call that changes a device. A state machine commits it first, so a stale pass sends nothing. */
    key?: string;
    onReply(reply: Awaited<ReturnType<C[Name]>>): Decision<State, Patch, C>;
  };
}[keyof C];

export type Decision<State, Patch, C extends Calls<C>> = FinalDecision<State, Patch> | Call<State, Patch, C>;

/** A call with its name forgotten, for code that handles all calls alike. */
export interface AnyCall<State, Patch, C extends Calls<C>> {
  kind: "call";
  name: keyof C;
  request: never;
  key?: string;
  onReply(reply: unknown): Decision<State, Patch, C>;
}

export function asCall<State, Patch, C extends Calls<C>>(
  decision: Decision<State, Patch, C>,
): AnyCall<State, Patch, C> | undefined {
  return decision.kind === "call" ? (decision as AnyCall<State, Patch, C>) : undefined;
}

/** Amends the final decision, however many calls lie before it. */
export function mapFinalDecision<State, Patch, C extends Calls<C>>(
  decision: Decision<State, Patch, C>,
  amend: (decision: FinalDecision<State, Patch>) => Decision<State, Patch, C>,
): Decision<State, Patch, C> {
  const call = asCall(decision);
  if (!call) return amend(decision as FinalDecision<State, Patch>);
  return { ...call, onReply: (reply: unknown) => mapFinalDecision(call.onReply(reply), amend) } as Call<
    State,
    Patch,
    C
  >;
}
