// The requests that repeat the work of a rack's failed cycle. Pure.
import { ACTIVITIES, type Activity, isNamedToken, type NextAction, runningActivities } from "@signalbox/model";
import type { RackSnapshot } from "@signalbox/store";

const WORDS: Record<Activity, string> = {
  FirmwareUpgrade: "firmware",
  NvosUpdate: "nvos",
  ConfigureNmxCluster: "fabric",
};

/** A request takes one manifest, so a cycle that had two takes two requests. */
export function repeatActions({
  record: { id: rackId, cycle },
  members,
}: Pick<RackSnapshot, "record" | "members">): NextAction[] {
  // Ingestion has no plan until it has its manifest.
  if (!cycle?.plan) return [{ kind: "upgrade-rack", rackId }];
  const { firmware, nvos, nvosFirst, tokenPath } = cycle.plan;
  const last = nvosFirst ? firmware : (nvos ?? firmware);
  if (!last) return [{ kind: "configure-fabric", rackId }];
  const parts = { FirmwareUpgrade: firmware, NvosUpdate: nvos, ConfigureNmxCluster: last };
  const scoped = members.filter(({ id }) => cycle.scope?.includes(id) ?? true);
  const byManifest = Map.groupBy(
    runningActivities(cycle.plan),
    (activity) => (parts[activity] ?? last).manifest.digest,
  );
  return [...byManifest].map(([storedManifest, activities]) => {
    const flashed = activities.includes("FirmwareUpgrade") ? firmware : undefined;
    const upgrade = {
      storedManifest,
      activities: activities.length === ACTIVITIES.length ? [] : activities.map((activity) => WORDS[activity]),
      components: flashed?.components ?? [],
      switches: scoped.length === members.length ? [] : scoped.map(({ id }) => id),
      force: flashed?.force ?? false,
      nvosFirst: nvosFirst === true && byManifest.size === 1,
      needsToken: tokenPath !== undefined && !isNamedToken(tokenPath),
    };
    return { kind: "upgrade-rack", rackId, upgrade };
  });
}
