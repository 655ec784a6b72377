import {
  parseRackState,
  RACK_ATTENTION,
  RACK_STATE_TAGS,
  type RackState,
  rackAttention,
  rackMetricLabels,
} from "@signalbox/model";
import { objectGauges, type Population, passError, stateGauges } from "@signalbox/reconciler";
import type { ServiceContext } from "@signalbox/service";
import { byFacts, RACK_FACTS, toRackFacts } from "@signalbox/store";
import { racks } from "@signalbox/store/site";
import type { Gauge } from "@signalbox/telemetry";
import { count } from "drizzle-orm";

const RACKS: Population<RackState> = {
  kind: "rack",
  plural: "racks",
  table: racks,
  parse: parseRackState,
  labels: rackMetricLabels,
  tags: RACK_STATE_TAGS,
  attentions: RACK_ATTENTION,
};

export async function rackGauges({ db, settings }: ServiceContext): Promise<Gauge[]> {
  const rows = await db
    .select({ stored: RACK_FACTS, error: passError(racks), count: count() })
    .from(racks)
    .groupBy(byFacts(RACK_FACTS, 1));
  const cohorts = rows.map(({ stored, ...rest }) => {
    const facts = toRackFacts(stored);
    return {
      ...rest,
      state: facts.state,
      aboveSla: facts.isPastSla && !facts.isPaused,
      outOfService: facts.isPaused ? ("paused" as const) : undefined,
      attention: rackAttention(facts),
    };
  });
  return [
    ...stateGauges(RACKS, cohorts),
    ...(settings.signalbox.metrics.per_object ? await objectGauges(db, RACKS) : []),
  ];
}
