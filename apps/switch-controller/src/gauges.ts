import { PHASES, SWITCH_STATE_TAGS, type SwitchState, switchMetricLabels } from "@signalbox/model";
import { countsBy, objectGauges, type Population, stateGauges, total } from "@signalbox/reconciler";
import type { ServiceContext } from "@signalbox/service";
import { SWITCH_TROUBLES, siteTotals, switchCensus } from "@signalbox/store";
import { type Gauge, gauge } from "@signalbox/telemetry";

const SWITCHES: Population<SwitchState> = {
  kind: "switch",
  plural: "switches",
  labels: switchMetricLabels,
  tags: SWITCH_STATE_TAGS,
  troubles: SWITCH_TROUBLES,
};

export async function switchGauges({ db, settings }: ServiceContext): Promise<Gauge[]> {
  const cohorts = await switchCensus(db);
  const { missingSwitches, openOperations } = await siteTotals(db);
  return [
    ...stateGauges(SWITCHES, cohorts),
    gauge(
      "signalbox_switches_per_phase",
      "By phase",
      countsBy(cohorts, "phase", PHASES, ({ phase }) => phase),
    ),
    gauge("signalbox_switches_usable", "Ready, with bring-up finished", total(cohorts.filter(({ usable }) => usable))),
    gauge("signalbox_switches_undiscovered", "Expected, and not found yet", missingSwitches),
    gauge("signalbox_operations_open", "Accepted requests that have not ended", openOperations),
    ...(settings.signalbox.metrics.per_object ? await objectGauges(db, SWITCHES) : []),
  ];
}
