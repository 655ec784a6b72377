import {
  PHASES,
  parseSwitchState,
  SWITCH_ATTENTION,
  SWITCH_STATE_TAGS,
  type SwitchState,
  switchAbsence,
  switchMetricLabels,
} from "@signalbox/model";
import { countsBy, objectGauges, type Population, stateGauges, total } from "@signalbox/reconciler";
import type { ServiceContext } from "@signalbox/service";
import { countSwitches, findTroubledSwitches, siteTotals } from "@signalbox/store";
import { switches } from "@signalbox/store/site";
import { type Gauge, gauge } from "@signalbox/telemetry";
import { sql } from "drizzle-orm";

const SWITCHES: Population<SwitchState> = {
  kind: "switch",
  plural: "switches",
  table: switches,
  name: sql`name`,
  rackId: sql`coalesce(rack_id, '')`,
  parse: parseSwitchState,
  labels: switchMetricLabels,
  tags: SWITCH_STATE_TAGS,
  attentions: SWITCH_ATTENTION,
};

export async function switchGauges({ db, settings }: ServiceContext): Promise<Gauge[]> {
  const cohorts = (await countSwitches(db)).map((cohort) => ({
    ...cohort,
    outOfService: switchAbsence(cohort.state, cohort.isPaused || cohort.isRackPaused),
  }));
  const { missingSwitches, openOperations } = await siteTotals(db);
  return [
    ...stateGauges(SWITCHES, cohorts, await findTroubledSwitches(db)),
    gauge(
      "signalbox_switches_per_phase",
      "By phase",
      countsBy(cohorts, "phase", PHASES, ({ phase }) => phase),
    ),
    gauge(
      "signalbox_switches_usable",
      "Ready, with bring-up finished and the NVOS password set",
      total(cohorts.filter(({ isUsable }) => isUsable)),
    ),
    gauge("signalbox_switches_undiscovered", "Expected, and not found yet", missingSwitches),
    gauge("signalbox_operations_open", "Accepted requests that have not ended", openOperations),
    ...(settings.signalbox.metrics.per_object ? await objectGauges(db, SWITCHES) : []),
  ];
}
