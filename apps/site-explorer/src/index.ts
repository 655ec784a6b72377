import { consumeWakeUps } from "@signalbox/bus";
import { startWorkLoop } from "@signalbox/reconciler";
import type { ServiceMain } from "@signalbox/service";
import { SUPPRESSIONS_WAKE_ID, timersOf } from "@signalbox/store";
import { explorations } from "@signalbox/store/site";
import { startAcknowledger } from "./acknowledger.ts";
import { createExplorer } from "./explorer.ts";

export const main: ServiceMain = async (context) => {
  const { db, bus, log, onStop } = context;
  const loop = startWorkLoop({
    log,
    timers: timersOf(db, explorations, explorations.bmcMac),
    leaseMs: 10_000,
    capacity: 256,
    sweepMs: 2_000,
    work: createExplorer(context),
  });
  onStop(loop.stop);
  const acknowledger = startAcknowledger(context);
  onStop(acknowledger.stop);
  // Work comes from the timers alone, so that a large import is taken at the pace that the gateway can keep.
  onStop(
    consumeWakeUps(bus, "exploration", async (id) =>
      id === SUPPRESSIONS_WAKE_ID ? acknowledger.wake(id) : loop.sweepIn(0),
    ),
  );
};
