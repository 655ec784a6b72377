import { hash } from "node:crypto";
import { whyPaused } from "@signalbox/paused";
import type { KindName } from "@signalbox/resources";
import type { ResourceView } from "@signalbox/store";
import type { KindFacts, ResourceDecision } from "./kind.ts";
import { CONTROLLERS } from "./kinds/index.ts";

/** Each switch keeps an offset of its own in the interval, so that those applied together are not checked together. */
export function offsetOf(bmcMac: string): number {
  return hash("sha256", bmcMac, "buffer").readUInt32BE() / 2 ** 32;
}

/** One decision serves every kind. A kind is never asked about a resource that is paused (P11). */
export function decide(record: ResourceView, checkIntervalMs: number): ResourceDecision {
  const { id, generation, conditions, now } = record;
  // Whatever lifts the pause makes the resource due again.
  if (whyPaused(record) !== undefined) return { kind: "idle" };
  const controller = CONTROLLERS[record.kind as KindName];
  if (!controller) return { kind: "retry", error: `this version does not know the kind ${record.kind}` };

  const offset = offsetOf(record.bmcMac);
  const isCurrent = record.observedGeneration === generation;
  const ready = conditions?.find(({ type }) => type === "Ready");
  const facts: KindFacts<object, object> = {
    caller: { id, generation },
    spec: record.spec,
    details: isCurrent ? record.details : null,
    wasReady: isCurrent && ready?.status === "True",
    knownDrift: record.appliedGeneration === generation ? (record.drift?.fields ?? []) : undefined,
    hasRequest: record.device?.hasRequest ?? false,
    mayBeUnbound: record.device?.mayBeUnbound ?? false,
    offset,
    nextCheckMs: checkIntervalMs - ((now.getTime() - Math.floor(offset * checkIntervalMs)) % checkIntervalMs),
    now,
  };
  return controller(facts as never);
}
