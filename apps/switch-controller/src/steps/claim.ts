import {
  type Action,
  type GateFacts,
  gate,
  type Obstacles,
  obstaclesOn,
  type Refusal,
  type SwitchRecord,
} from "@signalbox/model";
import type { ClaimRequest } from "@signalbox/store";
import { type SwitchDecision, type SwitchFacts, wait } from "../decision.ts";

/** Nothing wakes a switch when somebody else's claim on it ends. */
const RECHECK_MS = 1_000;

export interface Claiming {
  slot: "maintenance" | "decommission";
  action: Action;
  /** What to do when the gate refuses. Unless it gives a decision, the operation waits its turn. */
  refused?(refusal: Refusal): SwitchDecision | undefined;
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
  { slot, action, refused }: Claiming,
  onward: SwitchDecision,
): SwitchDecision {
  const whyNot: ClaimRequest["whyNot"] = (current, obstacles, id) =>
    gate({ route: "routed", action, operation: id ? { id, hasClaim: false } : undefined }, factsOf(current, obstacles));
  return {
    kind: "call",
    name: "claim",
    request: { target: record.id, slot, switchIds: [record.id], whyNot },
    onReply: ([refusal]) => (refusal ? (refused?.(refusal) ?? wait(refusal.message, RECHECK_MS)) : onward),
  };
}
