// The same rollout, asked for again while the first is open, must neither cycle a rack twice nor go past the first's checks.
import { type CyclePlan, type Refusal, runningActivities } from "@signalbox/model";
import type { NewRollout, RackToPlan } from "@signalbox/rollouts";
import { anyOf, type Queryable } from "@signalbox/store";
import { rolloutRacks, rollouts } from "@signalbox/store/site";
import { and, eq, inArray, isNull, sql } from "drizzle-orm";

function workOf(plan: CyclePlan): string {
  const { firmware, nvos } = plan;
  const components = firmware?.components.toSorted();
  return JSON.stringify([
    runningActivities(plan).toSorted(),
    firmware?.manifest.digest,
    components,
    nvos?.manifest.digest,
  ]);
}

/** Lasts until the commit, so that of two starts at once the second sees the first. */
export async function lockRolloutStarts(tx: Queryable): Promise<void> {
  await tx.execute(sql`select pg_advisory_xact_lock(hashtext('signalbox.rollout-starts'))`);
}

/** By rack, why it is not given work that an open rollout has given it, or will. */
export async function findTwins(
  db: Queryable,
  racks: RackToPlan[] | { rackId: string; plan: CyclePlan }[],
  { rollbackOf }: Pick<NewRollout, "rollbackOf">,
): Promise<Map<string, Refusal>> {
  const wanted = new Map(racks.flatMap((rack) => ("plan" in rack ? [[rack.rackId, workOf(rack.plan)]] : [])));
  const open = await db
    .select({ id: rollouts.id, person: rollouts.requester, rackId: rolloutRacks.rackId, plan: rolloutRacks.plan })
    .from(rollouts)
    .innerJoin(rolloutRacks, eq(rolloutRacks.rolloutId, rollouts.id))
    .where(
      and(
        isNull(rollouts.endedAt),
        isNull(rollouts.cancelledBy),
        inArray(rolloutRacks.state, ["waiting", "running", "succeeded"]),
        anyOf(rolloutRacks.rackId, [...wanted.keys()]),
      ),
    );
  const twins = open.filter(({ id, rackId, plan }) => id !== rollbackOf && workOf(plan) === wanted.get(rackId));
  return new Map(
    twins.map(({ id, person, rackId }) => [
      rackId,
      {
        code: "claimed",
        message: `the open rollout ${id} of ${person} has the same work for it`,
        blocker: { rackId, person, rolloutId: id },
      },
    ]),
  );
}
