import { consumeWakeUps } from "@signalbox/bus";
import { startReconciler } from "@signalbox/reconciler";
import { type ServiceMain, startHeartbeat } from "@signalbox/service";
import { reportGauges } from "@signalbox/telemetry";
import { resourceGauges } from "./gauges.ts";
import { resourceReconciler } from "./reconciler.ts";

const SWEEP_MS = 5_000;

export const main: ServiceMain = async (context) => {
  const { db, bus, log, onStop } = context;
  startHeartbeat(context, "config-controller");
  onStop(reportGauges(() => resourceGauges(db)));
  const stopping = new AbortController();
  const resources = startReconciler(await resourceReconciler(context, stopping.signal), { log, sweepMs: SWEEP_MS });
  onStop(() => {
    stopping.abort();
    return resources.stop();
  });
  // A write to a switch passes no ledger, so two replicas must not make it at once, and a repeated message must not cut
  // short the wait after a fault. So a wake-up only has the timers read, and every pass holds its resource's lease.
  onStop(consumeWakeUps(bus, "resource", async () => resources.sweepIn(0)));
};
