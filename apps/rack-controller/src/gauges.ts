import { parseRackState, RACK_ATTENTION, RACK_STATE_TAGS, type RackState, rackMetricLabels } from "@signalbox/model";
import { objectGauges, type Population, stateGauges } from "@signalbox/reconciler";
import type { ServiceContext } from "@signalbox/service";
import { countRacks, findTroubledRacks } from "@signalbox/store";
import { expectedRacks, rackDetails, racks } from "@signalbox/store/site";
import type { Gauge } from "@signalbox/telemetry";
import { sql } from "drizzle-orm";

const RACKS: Population<RackState> = {
  kind: "rack",
  plural: "racks",
  table: racks,
  name: sql`coalesce(
    (select edited->'own'->>'name' from ${rackDetails} as own where own.id = ${racks}.id),
    (select nullif(name, '') from ${expectedRacks} where rack_id = ${racks}.id), id)`,
  rackId: sql`id`,
  parse: parseRackState,
  labels: rackMetricLabels,
  tags: RACK_STATE_TAGS,
  attentions: RACK_ATTENTION,
};

export async function rackGauges({ db, settings }: ServiceContext): Promise<Gauge[]> {
  const cohorts = (await countRacks(db)).map((cohort) => ({
    ...cohort,
    outOfService: cohort.isRetired ? ("decommissioned" as const) : cohort.isPaused ? ("paused" as const) : undefined,
  }));
  return [
    ...stateGauges(RACKS, cohorts, await findTroubledRacks(db, settings)),
    ...(settings.signalbox.metrics.per_object ? await objectGauges(db, RACKS) : []),
  ];
}
