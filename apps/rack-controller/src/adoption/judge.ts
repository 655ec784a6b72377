// What the readings of an adopted rack's fabric come to (X41).
import { type AdoptedRack, type FabricManagerStatus, isFabricRunning } from "@signalbox/model";
import { namesOf } from "../activities/cycle.ts";
import type { RackFacts } from "../decision.ts";

export interface FabricEvidence {
  /** The switches whose cluster is enabled, and those of which that is not known. */
  enabled: string[];
  unread: string[];
  /** Why the backend gave no reading, or not of every switch. */
  troubles: string[];
  topology?: string;
  statuses?: Record<string, FabricManagerStatus>;
}

export interface FabricVerdict extends Pick<AdoptedRack, "fabric" | "findings"> {
  primary?: string;
}

function faultsOf(facts: RackFacts, { enabled, unread, topology, statuses }: FabricEvidence): string[] {
  const [primary] = enabled;
  if (enabled.length > 1) return [`the cluster is enabled on more than one switch: ${namesOf(facts, enabled)}`];
  if (!primary) {
    const isWhole = unread.length === 0 && facts.members.length >= (facts.profile?.rack_capabilities.switch.count ?? 0);
    return isWhole ? ["no switch has its cluster enabled, so there is no primary"] : [];
  }
  const wanted = facts.profile?.rack_hardware_topology;
  const status = statuses?.[primary];
  const why = status && (status.reason || status.addition_info || status.fabric_manager_state);
  return [
    ...(topology && wanted && topology !== wanted
      ? [`the fabric's topology is ${topology}, but the profile has ${wanted}`]
      : []),
    ...(status && !isFabricRunning(status)
      ? [`the fabric manager of the primary ${namesOf(facts, [primary])} is not running: ${why}`]
      : []),
  ];
}

function gapsOf(facts: RackFacts, { enabled, unread, troubles, topology }: FabricEvidence, isWrong: boolean): string[] {
  if (troubles.length > 0) return troubles;
  if (unread.length > 0) return [`the fabric was not read on ${namesOf(facts, unread)}`];
  if (isWrong) return [];
  if (enabled.length === 0) return ["no primary has been found yet"];
  return topology ? [] : ["the backend does not say which topology the fabric has"];
}

export function judgeFabric(facts: RackFacts, evidence: FabricEvidence): FabricVerdict {
  const faults = faultsOf(facts, evidence);
  const findings = [...faults, ...gapsOf(facts, evidence, faults.length > 0)];
  return {
    fabric: faults.length > 0 ? "wrong" : findings.length > 0 ? "unknown" : "verified",
    findings,
    primary: evidence.enabled.length === 1 ? evidence.enabled[0] : undefined,
  };
}
