// What to do about one BMC: wait, write what the inventory has changed, or probe it.
import type { Decision, FinalDecision } from "@signalbox/reconciler";
import type { ExplorationWrite } from "./commit.ts";
import { type Policy, type ProbeResult, reasonNotToProbe, writeBeforeProbe, writeFor } from "./findings.ts";
import type { ExplorationSnapshot } from "./load.ts";

export interface ExplorerCalls {
  /** Gives nothing if the BMC was suppressed meanwhile, or the explorer is stopping. */
  probe(snapshot: ExplorationSnapshot): Promise<{ result: ProbeResult; tookMs: number } | undefined>;
}

function record(
  snapshot: ExplorationSnapshot,
  result: ProbeResult,
  policy: Policy,
): FinalDecision<never, ExplorationWrite> {
  const patch = writeFor(snapshot, result, policy);
  const { dueAt } = patch.exploration;
  if (dueAt === null) return { kind: "idle", patch };
  return { kind: "wait", reason: "until the next probe", recheckMs: dueAt.getTime() - snapshot.now.getTime(), patch };
}

export function decide(
  snapshot: ExplorationSnapshot,
  policy: Policy,
): Decision<never, ExplorationWrite, ExplorerCalls> {
  const { exploration, suppression, now } = snapshot;
  // A suppressed BMC's switch does not come back, so there is no reason to delay saying so.
  const recheckMs = (exploration.notBefore?.getTime() ?? 0) - now.getTime();
  if (recheckMs > 0 && suppression === null) return { kind: "wait", reason: "its switch was just removed", recheckMs };

  const patch = writeBeforeProbe(snapshot);
  if (patch) return { kind: "continue", patch };
  const reason = reasonNotToProbe(snapshot, policy);
  if (reason) return record(snapshot, reason, policy);
  return {
    kind: "call",
    name: "probe",
    request: snapshot,
    onReply(reply) {
      if (!reply) return { kind: "continue" };
      // The next probe is timed from the end of this one. Otherwise one that hung would be followed at once by another.
      return record({ ...snapshot, now: new Date(now.getTime() + reply.tookMs) }, reply.result, policy);
    },
  };
}
