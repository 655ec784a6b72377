// What a pass over a policy decides from.
import type { Match, PolicyRack } from "@signalbox/model";
import type { Policy } from "@signalbox/policies";
import type { RolloutRack, RolloutRecord } from "@signalbox/store";

export interface RackFacts {
  id: string;
  match: Match;
  /** In what it differs, or what is unknown. */
  detail: string;
  /** Another enforcing policy that names it. */
  rival?: string;
  /** Work on it that will end by itself. A hold or a pause is none, since a rollout waits for those. */
  otherWork?: string;
  /** One of its trays is being replaced, which levels that to the others first. */
  isUnderRepair?: boolean;
  /** Why it cannot run a cycle. */
  obstacle?: string;
  /** The cycle that has left it in Error. */
  failedCycleId?: string;
  /** What the last pass found. */
  earlier?: PolicyRack;
}

export interface RolloutFacts
  extends Pick<RolloutRecord, "id" | "state" | "message" | "endedAt" | "cancelledBy" | "pause" | "stop"> {
  racks: ReadonlyMap<string, Pick<RolloutRack, "state" | "operationId">>;
}

export interface PolicyFacts {
  policy: Pick<Policy, "name" | "spec" | "pause" | "stop" | "rollout" | "checkedDigest" | "seenRollback">;
  /** In the order in which a rollout would take them. */
  racks: RackFacts[];
  /** The one that the policy names, while it is on record. */
  rollout?: RolloutFacts;
  /** The newest rollback of any of its rollouts. */
  rollback?: Pick<RolloutRecord, "id" | "sequence" | "requester">;
  now: Date;
}
