import { setMaxListeners } from "node:events";
import { consumeWakeUps } from "@signalbox/bus";
import { startReconciler } from "@signalbox/reconciler";
import { type ServiceMain, startHeartbeat } from "@signalbox/service";
import { SUPPRESSIONS_WAKE_ID } from "@signalbox/store";
import { acknowledger } from "./acknowledger.ts";
import { explorer } from "./explorer.ts";

export const main: ServiceMain = async (context) => {
  const { db, bus, log, onStop } = context;
  startHeartbeat(context, "site-explorer");
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  const explorations = startReconciler(explorer(context, stopping.signal), { log, sweepMs: 2_000 });
  onStop(() => {
    stopping.abort();
    return explorations.stop();
  });
  const suppressions = startReconciler(acknowledger(db), { log, sweepMs: 5_000 });
  onStop(suppressions.stop);
  // A wake-up only has the timers read, so that a large import is taken at the pace that the gateway can keep.
  onStop(
    consumeWakeUps(bus, "exploration", async (id) =>
      id === SUPPRESSIONS_WAKE_ID ? suppressions.wake(id) : explorations.sweepIn(0),
    ),
  );
};
