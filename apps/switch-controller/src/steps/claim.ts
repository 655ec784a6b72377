import { type Action, type GateFacts, gate, type Obstacles, obstaclesOn, type SwitchRecord } from "@signalbox/model";
import type { ClaimRequest } from "@signalbox/store";
import { type SwitchDecision, type SwitchFacts, wait } from "../decision.ts";

/** Nothing wakes a switch when somebody else's claim on it ends. */
const RECHECK_MS = 1_000;

export interface Claiming {
  slot: "maintenance" | "decommission";
  action: Action;
  /** What to do when the gate refuses. By default the operation waits its turn. */
  refused?: SwitchDecision;
  /** What to do instead when the refusal is a hold's. */
  held?(message: string): SwitchDecision;
}

/**
 * Nothing probes a switch that is being decommissioned, so a doubt about one of its ports would never be lifted. Each
 * of its resets reads the port afresh instead, and is refused on what that shows.
 */
function factsOf(record: SwitchRecord, obstacles: Obstacles): GateFacts {
  const { identity, ...facts } = obstaclesOn(obstacles, record.bmcMac);
  const doubts = identity.doubts.filter(
    ({ code }) => code === "addressShared" || record.state.state !== "decommissioning",
  );
  return { ...facts, record, rackPause: null, identity: { ...identity, doubts } };
}

/** Goes on once the operation in a slot has the switch's claim, and the gate has nothing against its action (X30, X31). */
export function withClaim(
  { record }: SwitchFacts,
  { slot, action, refused, held }: Claiming,
  onward: SwitchDecision,
): SwitchDecision {
  const whyNot: ClaimRequest["whyNot"] = (current, obstacles, id) =>
    gate({ route: "routed", action, operation: id ? { id, hasClaim: false } : undefined }, factsOf(current, obstacles));
  return {
    kind: "call",
    name: "claim",
    request: { target: record.id, slot, switchIds: [record.id], whyNot },
    onReply([refusal]) {
      if (!refusal) return onward;
      return refusal.code === "held" && held ? held(refusal.message) : (refused ?? wait(refusal.message, RECHECK_MS));
    },
  };
}
