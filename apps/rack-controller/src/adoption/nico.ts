// What NICo had on record of an adopted rack. The fabric's own word wins over it.
import { isUsable, type RackState } from "@signalbox/model";
import { namesOf } from "../activities/cycle.ts";
import type { RackFacts } from "../decision.ts";
import type { FabricEvidence } from "./judge.ts";

/** NICo's rack was in service with the switches that it had, however many its profile wants. */
export function hasNicosSwitches({ expected, members, missing }: RackFacts): boolean {
  return Boolean(expected?.adoption?.nicoRack) && members.length > 0 && missing.length === 0;
}

/** The state that the rack had in NICo, once each of its switches is usable or in Error. */
export function nicosState(facts: RackFacts): RackState | undefined {
  const isAtRest = facts.members.every((one) => isUsable(one) || one.state.state === "error");
  if (!hasNicosSwitches(facts) || !isAtRest) return undefined;
  return facts.expected?.adoption?.nicoRack?.error ?? { state: "ready" };
}

/** NICo's primary stands if it could not be asked, and no other says that it is the one. Any other gets a finding. */
export function againstNico(
  facts: RackFacts,
  { enabled, unread }: FabricEvidence,
): { primary?: string; findings: string[] } {
  const { expected, record } = facts;
  const recorded = expected?.adoption?.nicoRack?.primaryId;
  const isFilling = record.state.state === "created" || record.state.state === "discovering";
  // NICo's record is out of date once the fabric has been verified, or configured here.
  if (!recorded || record.cycle || (!isFilling && record.adoption?.fabric === "verified")) return { findings: [] };
  if (enabled.length === 0) return { primary: unread.includes(recorded) ? recorded : undefined, findings: [] };
  if (enabled.includes(recorded)) return { findings: [] };
  return { findings: [`the primary is ${namesOf(facts, enabled)}, where NICo had ${namesOf(facts, [recorded])}`] };
}
