import { RACK_STATE_TAGS, type RackState, rackMetricLabels } from "@signalbox/model";
import { objectGauges, type Population, stateGauges } from "@signalbox/reconciler";
import type { ServiceContext } from "@signalbox/service";
import { RACK_TROUBLES, rackCensus } from "@signalbox/store";
import type { Gauge } from "@signalbox/telemetry";

const RACKS: Population<RackState> = {
  kind: "rack",
  plural: "racks",
  labels: rackMetricLabels,
  tags: RACK_STATE_TAGS,
  troubles: RACK_TROUBLES,
};

export async function rackGauges({ db, settings }: ServiceContext): Promise<Gauge[]> {
  return [
    ...stateGauges(RACKS, await rackCensus(db)),
    ...(settings.signalbox.metrics.per_object ? await objectGauges(db, RACKS) : []),
  ];
}
