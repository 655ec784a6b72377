// How one rack stands towards a rollout's plan for it. Planning and the runner both ask here. Pure.
import {
  type Cycle,
  type CyclePlan,
  compareVersions,
  currentVersions,
  describeUnlevel,
  isFabricOutdated,
  joiningUnlevel,
  type Obstacles,
  type RackReason,
  type Refusal,
  runningActivities,
  unlevelTrays,
  type VersionMap,
  whyNoCycle,
} from "@signalbox/model";
import type { RackSnapshot, VersionsRecord } from "@signalbox/store";
import { partsOf } from "./earlier.ts";

type Rack = Pick<RackSnapshot, "record" | "members">;

/** What the rack's switches were last read to run, once for each set of them that runs the same. */
export function versionsOf({ members }: Rack, read: ReadonlyMap<string, VersionsRecord>): VersionMap[] {
  const all = members.map(({ id }) => currentVersions(read.get(id)?.observed ?? {}));
  return [...new Map(all.map((versions) => [JSON.stringify(versions), versions])).values()];
}

/** Whether the plan has nothing to do for a rack that runs these versions. One in Error needs a cycle to get out. */
export function isAtManifest({ record, members }: Rack, plan: CyclePlan, versions: VersionMap[]): boolean {
  const parts = partsOf(plan);
  if (record.state.state !== "ready" || record.maintenanceRequested || parts.length === 0 || versions.length === 0)
    return false;
  if (runningActivities(plan).includes("ConfigureNmxCluster") && isFabricOutdated(record, members)) return false;
  return parts.every((part) =>
    versions.every((one) => compareVersions(one, plan[part]?.wanted ?? []).match === "matches"),
  );
}

export interface Standing {
  /** A rollout waits for the rack unless it is `unavailable`. */
  reason: Extract<RackReason, "held" | "paused" | "busy" | "unavailable">;
  refusal: Refusal;
}

type Read = ReadonlyMap<string, VersionsRecord>;

/** Nobody watches a rollout, so a warning would not do (X49). */
function unlevelStanding({ record, members }: Rack, cycle: Cycle, read: Read): Standing | undefined {
  const versions = new Map(members.map(({ id }) => [id, currentVersions(read.get(id)?.observed ?? {})]));
  const joining = joiningUnlevel(cycle, unlevelTrays(record, members, versions));
  const message = describeUnlevel(joining.filter(({ gaps }) => gaps.some(({ runs }) => runs !== null)));
  return message ? { reason: "unavailable", refusal: { code: "versionMismatch", message } } : undefined;
}

/** Undefined for a rack that is free. */
export function standingOf(
  { record, members }: Rack,
  obstacles: Obstacles,
  cycle: Cycle,
  read: Read,
): Standing | undefined {
  const found = whyNoCycle(record, members, obstacles, cycle);
  if (!found) return unlevelStanding({ record, members }, cycle, read);
  const { isBusy, ...refusal } = found;
  if (refusal.code === "held") return { reason: "held", refusal };
  if (refusal.code === "rackPaused") return { reason: "paused", refusal };
  return { reason: isBusy ? "busy" : "unavailable", refusal };
}
