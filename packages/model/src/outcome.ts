/** The errors that the reconciler itself finds in a pass. An error that a controller reports has no kind. */
export type PassErrorKind = "overdue" | "timeout" | "unstorable" | "noEdge";

/** The result of a controller's last pass over an object, in NICo's stored form. `manual` and `kind` are ours. */
export type PassOutcome =
  | { outcome: "transition" }
  | { outcome: "donothing" }
  | { outcome: "wait"; reason: string }
  | { outcome: "error"; err: string; manual?: true; kind?: PassErrorKind };

export function isManualWait(outcome: PassOutcome | null): boolean {
  return outcome?.outcome === "error" && outcome.manual === true;
}

export function isOverdue({ slaEndsAt }: { slaEndsAt: Date | null }, now: Date): boolean {
  return slaEndsAt !== null && now > slaEndsAt;
}

/** Time spent paused does not count against a state's SLA or deadline. */
export function deadlineAfterPause(
  { slaEndsAt, pause }: { slaEndsAt: Date | null; pause: { at: string } | null },
  now: Date,
): Date | null {
  return slaEndsAt && pause ? new Date(slaEndsAt.getTime() + now.getTime() - Date.parse(pause.at)) : slaEndsAt;
}
