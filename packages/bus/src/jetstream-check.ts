// Round trips that show whether JetStream does its work. A connection that is open shows nothing.
import { JetStreamApiError, jetstream } from "@nats-io/jetstream";
import { JOBS_PREFIX, JOBS_STREAM, LIFECYCLE_STREAM, Outage, WAKE_STREAM } from "@signalbox/model";
import type { Bus } from "./bus.ts";
import { ensureWakeStreams, findStream } from "./streams.ts";

/** No consumer takes this subject, so its messages only expire. */
const PROBE_SUBJECT = `${JOBS_PREFIX}.probe.write`;
/** Large enough to need a new block of the disk. */
const PROBE = new Uint8Array(4096);
/** The account's limit, the server's limit, and a write that failed. */
const CANNOT_STORE = [10002, 10023, 10077];

/** What a login may do, and so what it can check. */
export interface StreamAccess {
  seesWakeUps: boolean;
  seesEvents: boolean;
  publishes: boolean;
}

/** Each stream is asked, because one can hang alone. One that is missing is no fault, as long as a relay can create it. */
export async function checkJetStream(bus: Bus, { seesWakeUps, seesEvents, publishes }: StreamAccess): Promise<void> {
  try {
    const [jobs] = await Promise.all([
      seesWakeUps && findStream(bus.streams, JOBS_STREAM),
      seesWakeUps && findStream(bus.streams, WAKE_STREAM),
      seesEvents && findStream(bus.events, LIFECYCLE_STREAM),
    ]);
    if (!publishes) return;
    // A server that started on a full disk has no room for streams, and shows none of its old ones, until it is restarted.
    if (!jobs) await ensureWakeStreams(bus);
    await jetstream(bus.streams).publish(PROBE_SUBJECT, PROBE);
  } catch (error) {
    const isFull = error instanceof JetStreamApiError && CANNOT_STORE.includes(error.code);
    throw new Outage(isFull ? "jetStreamFull" : "jetStreamDown");
  }
}
