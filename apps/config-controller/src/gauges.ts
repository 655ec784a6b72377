import { countsBy } from "@signalbox/reconciler";
import { KIND_NAMES } from "@signalbox/resources";
import { type Queryable, resourceCensus } from "@signalbox/store";
import { type Gauge, gauge, type Sample, summed } from "@signalbox/telemetry";

export async function resourceGauges(db: Queryable): Promise<Gauge[]> {
  const cohorts = await resourceCensus(db);
  const troubled = cohorts.filter(({ inTrouble }) => inTrouble);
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
  ];
}
