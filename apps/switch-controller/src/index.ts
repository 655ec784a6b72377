import { awaitLifecycleStream } from "@signalbox/bus";
import { healthGauges, startRelay, startStateController } from "@signalbox/reconciler";
import { type ServiceMain, startHeartbeat } from "@signalbox/service";
import { siteOutbox } from "@signalbox/store";
import { reportGauges } from "@signalbox/telemetry";
import { switchGauges } from "./gauges.ts";
import { policyOf, switchMachine } from "./machine.ts";
import { wakeOutdatedFindings } from "./outdated-findings.ts";
import { startTurnSweeps } from "./turns.ts";

export const main: ServiceMain = async (context) => {
  const { db, bus, log, settings, onStop } = context;
  startHeartbeat(context, "switch-controller");
  onStop(reportGauges(() => switchGauges(context)));
  onStop(reportGauges(() => healthGauges(db, { kind: "switch", plural: "switches" })));
  onStop(startRelay(db, siteOutbox, bus, log));
  const timing = settings.switch_state_controller.controller;
  onStop(startStateController(switchMachine(context), { bus, log, timing }).stop);
  startTurnSweeps(context, policyOf(settings));
  await wakeOutdatedFindings(db, policyOf(settings));
  await awaitLifecycleStream(bus);
};
