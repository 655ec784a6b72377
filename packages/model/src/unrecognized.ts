// A stored state that this version does not know, such as one that a later version wrote before a rollback.
//
// Reading it gives a state like any other, so that one such row fails no list and no batch. No edge leads into it or
// out of it, so no controller can replace what is stored.
import { foreignText } from "./redaction.ts";

export interface UnrecognizedState {
  state: "unrecognized";
  /** Clients, events and the history all get the state as it is stored. */
  toJSON(): unknown;
}

export function unrecognizedState(stored: unknown): UnrecognizedState {
  return { state: "unrecognized", toJSON: () => stored };
}

export function describeUnrecognized(state: UnrecognizedState): string {
  return `a state that this version of Signalbox does not know: ${foreignText(JSON.stringify(state))}`;
}

/** Its controller writes nothing but this timer, by which a version that knows the state takes the object up again. */
export const UNRECOGNIZED_RECHECK_MS = 60_000;
