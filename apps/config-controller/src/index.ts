import { consumeWakeUps, serveRequests } from "@signalbox/bus";
import { ComparisonServiceService } from "@signalbox/proto/internal";
import { startReconciler } from "@signalbox/reconciler";
import { type ServiceMain, startHeartbeat } from "@signalbox/service";
import { reportGauges } from "@signalbox/telemetry";
import { resourceCalls } from "./calls.ts";
import { comparisonHandlers } from "./compare.ts";
import { resourceGauges } from "./gauges.ts";
import { createReadings } from "./readings.ts";
import { resourceReconciler } from "./reconciler.ts";
import { selectorReconciler } from "./selectors/reconciler.ts";
import { createSessions } from "./sessions.ts";

const SWEEP_MS = 5_000;
/** No message tells of a switch that is to be matched, so this is how soon it is seen. */
const MATCH_SWEEP_MS = 1_000;

export const main: ServiceMain = async (context) => {
  const { db, bus, log, onStop } = context;
  startHeartbeat(context, "config-controller");
  onStop(reportGauges(() => resourceGauges(db)));
  onStop(startReconciler(selectorReconciler(context), { log, sweepMs: MATCH_SWEEP_MS }).stop);
  const stopping = new AbortController();
  const [sessions, readings] = [createSessions(context, stopping.signal), await createReadings(context)];
  onStop(await serveRequests(bus, ComparisonServiceService, comparisonHandlers(db, sessions, readings)));
  const calls = resourceCalls(context, sessions, readings);
  const resources = startReconciler(resourceReconciler(context, calls), { log, sweepMs: SWEEP_MS });
  onStop(() => {
    stopping.abort();
    return resources.stop();
  });
  // A write to a switch passes no ledger, so two replicas must not make it at once, and a repeated message must not cut
  // short the wait after a fault. So a wake-up only has the timers read, and every pass holds its resource's lease.
  onStop(consumeWakeUps(bus, "resource", async () => resources.sweepIn(0)));
};
