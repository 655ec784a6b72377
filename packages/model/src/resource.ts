// A piece of one switch's configuration. What its spec and details hold is known only to its kind.
import { type Condition, pausedCondition } from "./conditions.ts";
import type { PassOutcome } from "./outcome.ts";
import type { Pause } from "./switch-record.ts";
import { formatMicros } from "./version.ts";

export type ResourceSpec = Record<string, unknown>;
export type ResourceConditions = [paused: Condition, ready: Condition];
export type Readiness = Pick<Condition, "status" | "reason" | "message">;

/** A field that the switch has otherwise than the spec. Each value is JSON, and empty where there is none. */
export interface Difference {
  path: string;
  beforeJson: string;
  afterJson: string;
}

/** How a switch has come to differ from a spec that it was seen to have. */
export interface Drift {
  foundAt: string;
  fields: Difference[];
}

/** What the config controller writes. */
export interface ResourceProgress {
  /** Null before the first pass. */
  conditions: ResourceConditions | null;
  /** The generation that the condition Ready speaks of. */
  observedGeneration: number;
  appliedGeneration: number;
  details: object | null;
  /** Found in the observed generation, and not yet repaired. */
  drift: Drift | null;
  checkedAt: Date | null;
  outcome: PassOutcome | null;
  retries: number;
}

export interface ResourceRecord extends ResourceProgress {
  id: string;
  revision: number;
  /** Unlike an id, a switch has this before it is discovered. */
  bmcMac: string;
  kind: string;
  name: string;
  spec: ResourceSpec;
  generation: number;
  changedBy: string;
  changedAt: Date;
  pause: Pause | null;
  /** The pause came from the annotation, and goes when a document without it is applied. */
  isAnnotated: boolean;
  /** The selector that keeps it. Null for one that is declared for its switch, and for one that 0.1.0 stored. */
  declarationId: string | null;
  /** The set that it was applied in, which alone may prune it. */
  applySet: string | null;
}

/** What whoever declares a resource writes. */
export type DeclaredResource = Omit<ResourceRecord, keyof ResourceProgress | "revision">;

const UNCHECKED: Readiness = { status: "Unknown", reason: "Pending", message: "waiting for the config controller" };

export function findCondition(conditions: ResourceConditions | null, type: Condition["type"]): Condition | undefined {
  return conditions?.find((condition) => condition.type === type);
}

/** The last finding, unless a pause or a new spec has outdated it. */
function knownReadiness({ conditions, generation, observedGeneration }: ResourceRecord): Readiness {
  const isCurrent = findCondition(conditions, "Paused")?.status === "False" && observedGeneration === generation;
  return (isCurrent && findCondition(conditions, "Ready")) || UNCHECKED;
}

/** The conditions as they stand now, given the cause of any pause and anything that has just been found. */
export function resourceConditions(
  record: ResourceRecord,
  pausedBecause: string | undefined,
  now: Date,
  found: Readiness = knownReadiness(record),
): ResourceConditions {
  const time = formatMicros(now.getTime() * 1000);
  const readiness: Readiness =
    pausedBecause === undefined ? found : { status: "Unknown", reason: "Paused", message: pausedBecause };
  const dated = (condition: Condition, earlier: Condition | undefined): Condition =>
    earlier?.status === condition.status
      ? { ...condition, last_transition_time: earlier.last_transition_time }
      : condition;
  return [
    dated(pausedCondition(pausedBecause, time), findCondition(record.conditions, "Paused")),
    dated({ ...readiness, type: "Ready", last_transition_time: time }, findCondition(record.conditions, "Ready")),
  ];
}
