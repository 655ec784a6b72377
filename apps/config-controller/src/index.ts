import { startStateController } from "@signalbox/reconciler";
import type { ServiceMain } from "@signalbox/service";
import { reportGauges } from "@signalbox/telemetry";
import { resourceGauges } from "./gauges.ts";
import { resourceMachine } from "./machine.ts";

const TIMING = {
  // Every change sends a wake-up, so the timers that other replicas set can be looked at seldom.
  iteration_time: 30_000,
  processor_dispatch_interval: 30_000,
  // A pass may wait long for its turn, and each call has a deadline of its own.
  max_object_handling_time: 3_600_000,
};

export const main: ServiceMain = async (context) => {
  const { db, bus, log, onStop } = context;
  onStop(reportGauges(() => resourceGauges(db)));
  const stopping = new AbortController();
  onStop(startStateController(await resourceMachine(context, stopping.signal), { bus, log, timing: TIMING }).stop);
  onStop(() => stopping.abort());
};
