// Turns a pass's change into what is stored. The bookkeeping that holds in every state is here, and in no state file.
import {
  isBroughtUp,
  isManualWait,
  NO_ATTEMPTS,
  phaseAfter,
  type SwitchProgress,
  type SwitchState,
  switchStateLabel,
  UNRECOGNIZED_RECHECK_MS,
} from "@signalbox/model";
import type { Change } from "@signalbox/reconciler";
import type { OperationProgress } from "@signalbox/store";
import type { SwitchWrite } from "./commit.ts";
import type { Patch, SwitchFacts } from "./decision.ts";
import { hasRotationClaim } from "./rotation-writes.ts";
import { afterWork } from "./steps/adoption.ts";
import { whyUnmanaged } from "./steps/bring-up.ts";

function stepOf(state: SwitchState): string {
  return switchStateLabel(state).replace(/\/(Start|WaitForComplete)$/, "");
}

/** What a transition resets, unless its decision says otherwise. */
function entering(state: SwitchState, before: SwitchProgress): Partial<SwitchProgress> {
  const isSameStep = stepOf(state) === stepOf(before.state);
  return {
    state,
    callKey: null,
    failure: null,
    resolution: null,
    attempts: isSameStep ? before.attempts : NO_ATTEMPTS,
  };
}

/** A resume lasts until the switch is Ready, or is stuck again. */
function resumeProgress(before: SwitchProgress, after: SwitchProgress): OperationProgress | undefined {
  const slot = "resume";
  if (!after.resumeRequested) return undefined;
  if (isBroughtUp(after)) return { slot, state: "succeeded", message: "the switch is Ready" };
  if (!after.resumeRequested.started) return undefined;
  if (after.state.state === "error" || isManualWait(after.outcome)) {
    return { slot, state: "failed", code: after.failure?.code, message: after.failure?.cause };
  }
  return before.resumeRequested?.started ? undefined : { slot, state: "running" };
}

export function writeFor(change: Change<SwitchFacts, SwitchState, Patch>): SwitchWrite {
  const { facts, to, outcome, retries, dueInMs, callKey = facts.record.callKey } = change;
  const {
    linkPorts = [],
    suppress = [],
    operations = [],
    rotation,
    wantsTurn,
    isUnsent,
    bmcResult,
    ...patch
  } = change.patch ?? {};
  const before = facts.record;
  const write: Omit<SwitchWrite, "after"> = {
    before,
    moved: to !== undefined,
    dueInMs,
    linkPorts,
    suppress,
    operations,
    rotation,
    isUnsent,
    bmcResult,
    endsHoldBack:
      typeof rotation === "object" &&
      rotation.family === "nvos" &&
      rotation.stagedVersion === null &&
      facts.rotations.nvos.stagedVersion !== null,
    traceparent: change.traceparent,
  };
  if (before.state.state === "unrecognized") return { ...write, after: before, dueInMs: UNRECOGNIZED_RECHECK_MS };
  if (to === "removed") return { ...write, after: "removed" };

  const after = { ...before, outcome, retries, callKey, ...(to && entering(to, before)), ...patch };
  if (to?.state === "ready") Object.assign(after, afterWork(before));
  if (to) {
    const provisions = whyUnmanaged(facts) === undefined;
    after.phase = phaseAfter(before, to, { provisions, broughtUp: after.bringUpFailure === null });
  }
  const endsTurn = facts.turn !== null && !hasRotationClaim(after);
  write.turn = wantsTurn ? "queue" : endsTurn ? "end" : undefined;
  const resume = resumeProgress(before, after);
  if (!resume) return { ...write, after };
  if (resume.state !== "running") after.resumeRequested = null;
  return { ...write, after, operations: [...operations, resume] };
}

/** The next pass is not preceded by a load, so it must be given what the commit has stored. */
export function afterRotation(facts: SwitchFacts, { rotation, turn }: SwitchWrite): SwitchFacts {
  const stored = typeof rotation === "object" ? { [rotation.family]: rotation } : {};
  return { ...facts, rotations: { ...facts.rotations, ...stored }, turn: turn === "end" ? null : facts.turn };
}
