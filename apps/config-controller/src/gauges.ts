import { GAP_REASONS } from "@signalbox/model";
import { countsBy } from "@signalbox/reconciler";
import { KIND_NAMES } from "@signalbox/resources";
import type { Queryable } from "@signalbox/store";
import { racks, resources, selectorGaps, switches } from "@signalbox/store/site";
import { type Gauge, gauge, type Sample, summed } from "@signalbox/telemetry";
import { count, sql } from "drizzle-orm";

type ResourceCohort = {
  kind: string;
  /** The status of the condition Ready. */
  ready: string;
  inTrouble: boolean;
  count: number;
};

/** Waiting for a claim is no trouble, and a paused rack's switches page nobody. */
async function resourceCensus(db: Queryable): Promise<ResourceCohort[]> {
  const { rows } = await db.execute<ResourceCohort>(sql`
    select kind, coalesce(ready->>'status', 'Unknown') as ready,
      coalesce(ready->>'status' = 'False' and ready->>'reason' <> 'Locked', false) and bmc_mac not in (
        select bmc_mac from ${switches}
        where bmc_mac is not null and rack_id in (select id from ${racks} where pause is not null)
      ) as "inTrouble", count(*)::int as count
    from (
      select kind, bmc_mac, case when observed_generation = generation
        then jsonb_path_query_first(conditions, '$[*] ? (@.type == "Ready")') end as ready from ${resources}
    ) as own group by 1, 2, 3`);
  return rows;
}

export async function resourceGauges(db: Queryable): Promise<Gauge[]> {
  const cohorts = await resourceCensus(db);
  const troubled = cohorts.filter(({ inTrouble }) => inTrouble);
  const gaps = await db
    .select({ reason: selectorGaps.reason, count: count() })
    .from(selectorGaps)
    .groupBy(selectorGaps.reason);
  return [
    gauge(
      "signalbox_resources",
      "By kind, and by the status of the condition Ready",
      summed(cohorts.map(({ count, kind, ready }): Sample => [count, { kind, ready }])),
    ),
    gauge(
      "signalbox_resources_in_trouble",
      "Not held, and failing",
      countsBy(troubled, "kind", KIND_NAMES, ({ kind }) => kind),
    ),
    gauge(
      "signalbox_selector_gaps",
      "Switches that lack what a selector has for them, by why",
      countsBy(gaps, "reason", GAP_REASONS, ({ reason }) => reason),
    ),
  ];
}
