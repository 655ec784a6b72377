import {
  areUsable,
  PHASES,
  parseSwitchState,
  SWITCH_ATTENTION,
  SWITCH_STATE_TAGS,
  type SwitchState,
  switchAbsence,
  switchAttention,
  switchMetricLabels,
} from "@signalbox/model";
import { countsBy, objectGauges, type Population, passError, stateGauges, total } from "@signalbox/reconciler";
import type { ServiceContext } from "@signalbox/service";
import { byFacts, siteTotals, switchFacts, toSwitchFacts } from "@signalbox/store";
import { switches } from "@signalbox/store/site";
import { type Gauge, gauge } from "@signalbox/telemetry";
import { count } from "drizzle-orm";

const SWITCHES: Population<SwitchState> = {
  kind: "switch",
  plural: "switches",
  table: switches,
  parse: parseSwitchState,
  labels: switchMetricLabels,
  tags: SWITCH_STATE_TAGS,
  attentions: SWITCH_ATTENTION,
};

export async function switchGauges({ db, settings }: ServiceContext): Promise<Gauge[]> {
  const columns = switchFacts("all");
  const rows = await db
    .select({ stored: columns, error: passError(switches), phase: switches.phase, count: count() })
    .from(switches)
    .groupBy(byFacts(columns, 2));
  const cohorts = rows.map(({ stored, ...rest }) => {
    const facts = toSwitchFacts(stored);
    return {
      ...rest,
      state: facts.state,
      aboveSla: facts.isPastSla && !facts.isPaused,
      outOfService: switchAbsence(facts),
      attention: switchAttention(facts),
      usable: areUsable(facts),
    };
  });
  const { missingSwitches, openOperations } = await siteTotals(db);
  return [
    ...stateGauges(SWITCHES, cohorts),
    gauge(
      "signalbox_switches_per_phase",
      "By phase",
      countsBy(cohorts, "phase", PHASES, ({ phase }) => phase),
    ),
    gauge(
      "signalbox_switches_usable",
      "Ready, with bring-up finished and the NVOS password set",
      total(cohorts.filter(({ usable }) => usable)),
    ),
    gauge("signalbox_switches_undiscovered", "Expected, and not found yet", missingSwitches),
    gauge("signalbox_operations_open", "Accepted requests that have not ended", openOperations),
    ...(settings.signalbox.metrics.per_object ? await objectGauges(db, SWITCHES) : []),
  ];
}
