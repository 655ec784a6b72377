import { type Bus, ensureLifecycleStream, ensureWakeStreams, lifecycleStreamCreated } from "@signalbox/bus";
import { AWAITING_HOLD, awaitsHold, type Database, type Outbox, siteOutbox } from "@signalbox/store";
import { refillStream } from "./refill.ts";

/** What a relay does for the lifecycle stream besides publishing to it. */
export interface StreamKeeper {
  /** Throws if the stream has been deleted or replaced since the relay began. */
  check(): Promise<void>;
  /** For a stream that was lost, queues the states of one more page of objects. Resolves false when none is left. */
  refillPage(): Promise<boolean>;
}

/** Creates the streams that are missing. Only the site's outbox feeds the lifecycle stream, so only it gets a keeper. */
export async function openStreams(db: Database, outbox: Outbox, bus: Bus): Promise<StreamKeeper | undefined> {
  await ensureWakeStreams(bus);
  if (outbox !== siteOutbox) return undefined;
  // A failover ends every relay. The next must not begin before the hold, which asks it for a refill (X35).
  if (await awaitsHold(db)) throw new Error(AWAITING_HOLD);
  // Only the relay creates this stream, so no new event can get into a new stream ahead of the replayed ones.
  const createdAt = await ensureLifecycleStream(bus);
  const refill = refillStream(db, createdAt);
  return {
    async check(): Promise<void> {
      if ((await lifecycleStreamCreated(bus)) !== createdAt) throw new Error("the lifecycle stream was lost");
    },
    refillPage: async () => !(await refill.next()).done,
  };
}
