// What a kind is given, and what it can answer. It is never told its switch's phase, and never runs while paused.
import type { Difference, Readiness, RoutedKind } from "@signalbox/model";
import { type Certificate, type FaultReason, SwitchFault } from "@signalbox/nvue";
import type { Decision } from "@signalbox/reconciler";
import type { Trees, Write } from "./nvue/revisions.ts";

/** The resource that a call is made for. */
export interface Caller {
  id: string;
  generation: number;
}

export interface KindFacts<Spec, Details = never> {
  caller: Caller;
  spec: Spec;
  /** What the kind last reported. Null at first, and after a change of the spec. */
  details: Details | null;
  /** It was Ready at the last pass, and nothing has happened to it or its switch since. */
  wasReady: boolean;
  /** The drift that is on record and not yet repaired. Undefined until this spec has held once: no difference is drift before. */
  knownDrift: Difference[] | undefined;
  /** Something has been asked of the switch, and has not ended. */
  hasRequest: boolean;
  /** The switch was adopted, and its mTLS was not found to be bound. */
  mayBeUnbound: boolean;
  /** From 0 to 1, fixed for each switch and even over the fleet. */
  offset: number;
  /** Until this switch's next routine check. */
  nextCheckMs: number;
  now: Date;
}

/** What a pass has found. It is committed as a whole, or not at all. */
export interface Report<Details extends object = object> extends Readiness {
  /** Kept as it is when left out. */
  details?: Details;
  /** Maintenance to ask of a switch that has no request open. */
  request?: RoutedKind;
  /** Drift that has just been found. It counts as repaired with the next report that is True. */
  drift?: Difference[];
}

interface Questions {
  /** The subtrees at these paths as they are applied and, if asked for, as they are saved. */
  readConfig(request: { paths: string[]; withStartup: boolean }): { applied: Trees; startup?: Trees };
  /** Applies the edits as one revision and saves, under the switch's lock. Gives what is then applied at the paths. */
  writeConfig(request: Write): Trees;
  readCertificate(request: object): Certificate;
}

type Asked<Name extends keyof Questions> = Parameters<Questions[Name]>[0];

/** `superseded`: the resource changed or was paused while the call waited for a session, and nothing was sent. */
export type ResourceCalls = {
  [Name in keyof Questions]: (
    request: Asked<Name> & { caller: Caller },
  ) => Promise<ReturnType<Questions[Name]> | SwitchFault | "superseded">;
};

export type ResourceDecision = Decision<never, Report, ResourceCalls>;
export type Kind<Spec, Details = never> = (facts: KindFacts<Spec, Details>) => ResourceDecision;

export function report<Details extends object>(found: Report<Details>, recheckMs: number): ResourceDecision {
  return { kind: "wait", reason: found.reason, recheckMs: Math.ceil(recheckMs), patch: found };
}

/** Puts drift on record before anything is written, since a crash after the write would leave no trace of it. */
export function drifted(drift: Difference[]): ResourceDecision {
  const message = `the switch has come to differ in ${drift.map(({ path }) => path).join(", ")}`;
  return { kind: "continue", patch: { status: "Unknown", reason: "Drifted", message, drift } };
}

const MINUTE_MS = 60_000;
/** Faults that a quick retry would not cure, or would make worse. The others are retried with backoff. */
const RETRY_AFTER_MS: Partial<Record<FaultReason, number>> = {
  Untrusted: 5 * MINUTE_MS,
  ApplyFailed: 5 * MINUTE_MS,
  LoginRefused: 15 * MINUTE_MS,
  Rejected: 60 * MINUTE_MS,
};

export function faulted({ reason, message }: SwitchFault): ResourceDecision {
  const found: Report = { status: "False", reason, message };
  const delayMs = RETRY_AFTER_MS[reason];
  return delayMs === undefined ? { kind: "retry", error: message, patch: found } : report(found, delayMs);
}

/** Asks the switch, and goes on with its answer. A fault ends the pass, and shows in the condition Ready. */
export function ask<Name extends keyof Questions>(
  { caller }: { caller: Caller },
  name: Name,
  request: Asked<Name>,
  onAnswer: (answer: ReturnType<Questions[Name]>) => ResourceDecision,
): ResourceDecision {
  function onReply(reply: ReturnType<Questions[Name]> | SwitchFault | "superseded"): ResourceDecision {
    if (reply === "superseded") return { kind: "wait", reason: "superseded", recheckMs: 1000 };
    return reply instanceof SwitchFault ? faulted(reply) : onAnswer(reply);
  }
  return { kind: "call", name, request: { ...request, caller }, onReply } as ResourceDecision;
}
