// Holds the work that a failover of the database could repeat (X35). No other service may write both the site and the ledger.
import { metrics } from "@opentelemetry/api";
import { holdAfterFailover } from "@signalbox/recovery";
import { repeat, type ServiceContext } from "@signalbox/service";
import { watchTimeline } from "@signalbox/store";

/** All other work waits for the hold, so this is how long a failover may delay it. */
const LOOK_EVERY_MS = 500;

/** Resolves once a failover that happened while this service was down has been dealt with. */
export async function watchForFailover(context: ServiceContext): Promise<void> {
  const { db, log, settings } = context;
  const isWanted = settings.signalbox.database.hold_after_failover;
  await watchTimeline(db, isWanted);
  if (!isWanted) return;

  const mayIngestionFlash = Object.values(settings.rack_profiles).some(({ firmware_object }) => firmware_object);
  const failovers = metrics.getMeter("component-manager").createCounter("signalbox_database_failovers", {
    description: "Failovers of the database after which this replica held the work that could be repeated",
  });
  failovers.add(0);
  async function look(): Promise<void> {
    const failover = await holdAfterFailover(db, { mayIngestionFlash });
    if (!failover) return;
    failovers.add(1);
    log.warn({ audit: true, ...failover }, "the database has failed over, and work that could repeat a call is held");
  }
  await look();
  repeat(context, "look for a failover of the database", LOOK_EVERY_MS, look);
}
