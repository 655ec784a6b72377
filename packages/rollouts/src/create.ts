// Plans a rollout and stores it, for the API and for the rack controller alike (X44).
import type { Hardware } from "@signalbox/manifest";
import {
  type AppliedManifest,
  type CyclePlan,
  dealWaves,
  describePlan,
  newCycle,
  planCycle,
  type Refusal,
  type RolloutStrategy,
} from "@signalbox/model";
import {
  enqueue,
  insertRows,
  loadRackSnapshots,
  type Queryable,
  type RolloutRack,
  readAppliedManifests,
  readObstacles,
  readVersions,
  siteOutbox,
  wakeUp,
} from "@signalbox/store";
import { rolloutRacks, rollouts } from "@signalbox/store/site";
import { sql } from "drizzle-orm";
import { earlierFinder } from "./earlier.ts";
import { isAtManifest, standingOf, versionsOf } from "./standing.ts";

const RACKS_PER_READ = 500;

/** The manifests of a plan must have been stored. A rack for which no plan could be made comes with the refusal. */
export type RackToPlan =
  | { rackId: string; plan: CyclePlan; profile: Hardware; ofProfile?: AppliedManifest }
  | { rackId: string; refusal: Refusal };

export interface NewRollout {
  id: string;
  requester: string;
  strategy: RolloutStrategy;
  /** In the order in which they are taken. */
  racks: RackToPlan[];
  /** Racks that already run their manifest are updated too. */
  force?: boolean;
  /** Racks that are paused now are left out, and not waited for. */
  skipsPaused?: boolean;
  /** Racks that a person was told would be left out. They are, even if they could take part by now. */
  leftOut?: ReadonlySet<string>;
  rollbackOf?: string;
}

/** `refusal` is why the rack is left out. */
export type PlannedRack = Pick<RolloutRack, "rackId" | "plan" | "state" | "message" | "wave" | "reason" | "before"> & {
  refusal?: Refusal;
};

function leftOut(rackId: string, refusal: Refusal, plan = planCycle({ selected: [] })): PlannedRack {
  return {
    rackId,
    plan,
    state: "skipped",
    reason: "unavailable",
    message: refusal.message,
    wave: 0,
    before: null,
    refusal,
  };
}

/** Writes nothing. A rack that cannot take part stays in the plan, as skipped. */
export async function planRollout(db: Queryable, rollout: NewRollout): Promise<PlannedRack[]> {
  const findEarlier = earlierFinder(db);
  const planned: PlannedRack[] = [];
  for (let from = 0; from < rollout.racks.length; from += RACKS_PER_READ) {
    const asked = rollout.racks.slice(from, from + RACKS_PER_READ);
    const ids = asked.map(({ rackId }) => rackId);
    const racks = await loadRackSnapshots(db, ids);
    const members = racks.flatMap((rack) => rack?.members ?? []);
    const obstacles = await readObstacles(
      db,
      members.map(({ bmcMac }) => bmcMac),
    );
    const read = await readVersions(
      db,
      members.map(({ id }) => id),
    );
    const applied = await readAppliedManifests(db, ids);

    async function planRack(one: RackToPlan, index: number): Promise<PlannedRack> {
      const { rackId } = one;
      const rack = racks[index];
      if ("refusal" in one) return leftOut(rackId, one.refusal);
      if (!rack) return leftOut(rackId, { code: "removed", message: "the rack has been removed" });
      const { plan, profile: hardware, ofProfile } = one;
      const cycle = newCycle({ id: rollout.id, requestedAt: "", plan, scope: rack.members.map(({ id }) => id) });
      const standing = standingOf(rack, obstacles, cycle, read);
      if (standing && (standing.reason === "unavailable" || (standing.reason === "paused" && rollout.skipsPaused)))
        return leftOut(rackId, standing.refusal, plan);
      if (rollout.leftOut?.has(rackId))
        return leftOut(rackId, { code: "notReady", message: "it could not take part when the plan was shown" }, plan);
      const versions = versionsOf(rack, read);
      const before = { manifests: applied.get(rackId) ?? {}, versions };
      const manifests = await findEarlier({ plan, hardware, before, ofProfile });
      const waiting = { rackId, plan, state: "waiting", before: { manifests } } as const;
      if (!rollout.force && isAtManifest(rack, plan, versions))
        return {
          ...waiting,
          wave: 0,
          reason: "current",
          message: "at the manifest when last read; it is read again first",
        };
      return {
        ...waiting,
        wave: 1,
        reason: standing?.reason ?? null,
        message: standing?.refusal.message ?? describePlan(plan),
      };
    }
    for (const [index, one] of asked.entries()) planned.push(await planRack(one, index));
  }
  const taken = planned.filter(({ wave }) => wave > 0);
  const waves = dealWaves(rollout.strategy.waves, taken.length);
  for (const [index, rack] of taken.entries()) rack.wave = waves[index] as number;
  return planned;
}

/** Stores the rollout and wakes its runner. Give `planned` if `planRollout` has already been asked. */
export async function createRollout(
  tx: Queryable,
  rollout: NewRollout,
  planned?: PlannedRack[],
): Promise<PlannedRack[]> {
  const { id, requester, strategy, force, rollbackOf } = rollout;
  const racks = planned ?? (await planRollout(tx, rollout));
  await tx.insert(rollouts).values({
    id,
    requester,
    ...strategy,
    rollbackOf,
    skipsCurrent: !force,
    wave: 0,
    state: "running",
    dueAt: sql`now()`,
  });
  await insertRows(
    tx,
    rolloutRacks,
    racks.map((rack, position) => ({ ...rack, rolloutId: id, position })),
  );
  await enqueue(tx, siteOutbox, [wakeUp("rollout", id)]);
  return racks;
}
