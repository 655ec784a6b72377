import { healthGauges, startRelay, startStateController } from "@signalbox/reconciler";
import { type ServiceMain, startHeartbeat } from "@signalbox/service";
import { siteOutbox } from "@signalbox/store";
import { reportGauges } from "@signalbox/telemetry";
import { startReplacements } from "./followed/replacements.ts";
import { startRetirements } from "./followed/retirements.ts";
import { rackGauges } from "./gauges.ts";
import { rackMachine } from "./machine.ts";
import { policyGauges } from "./policies/gauges.ts";
import { startPolicies } from "./policies/reconciler.ts";
import { startRollouts } from "./rollouts/runner.ts";

export const main: ServiceMain = async (context) => {
  const { db, bus, log, settings, onStop } = context;
  startHeartbeat(context, "rack-controller");
  onStop(reportGauges(() => rackGauges(context)));
  onStop(reportGauges(() => healthGauges(db, { kind: "rack", plural: "racks" })));
  onStop(startRelay(db, siteOutbox, bus, log));
  const timing = settings.rack_state_controller.controller;
  onStop(startStateController(rackMachine(context), { bus, log, timing }).stop);
  onStop(startReplacements(context).stop);
  onStop(startRetirements(context).stop);
  onStop(startRollouts(context).stop);
  onStop(reportGauges(() => policyGauges(db)));
  onStop(startPolicies(context).stop);
};
