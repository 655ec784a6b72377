import { hash } from "node:crypto";
import type { KindName } from "@signalbox/resources";
import type { ResourceView } from "@signalbox/store";
import type { KindFacts, ResourceDecision } from "./kind.ts";
import { CONTROLLERS } from "./kinds/index.ts";

export interface ResourceFacts {
  record: ResourceView & { state: string; callKey: null; slaEndsAt: null };
  checkIntervalMs: number;
  now: Date;
}

export function decide({ record, checkIntervalMs, now }: ResourceFacts): ResourceDecision {
  const { id, generation, conditions, restUntil } = record;
  if (restUntil && now < restUntil)
    return { kind: "wait", reason: conditions?.[1].reason ?? "", recheckMs: restUntil.getTime() - now.getTime() };
  const controller = CONTROLLERS[record.kind as KindName];
  if (!controller) return { kind: "retry", error: `this version does not know the kind ${record.kind}` };

  // Each switch keeps a place of its own in the interval, so that those applied together are not checked together.
  const place = hash("sha256", record.bmcMac, "buffer").readUInt32BE() / 2 ** 32;
  const isCurrent = record.observedGeneration === generation;
  const facts: KindFacts<object, object> = {
    caller: { id, generation },
    spec: record.spec,
    details: isCurrent ? record.details : null,
    wasReady: isCurrent && conditions?.[1].status === "True",
    hasRequest: record.device?.hasRequest ?? false,
    place,
    nextCheckMs: checkIntervalMs - ((now.getTime() - Math.floor(place * checkIntervalMs)) % checkIntervalMs),
    now,
  };
  return controller(facts as never);
}
