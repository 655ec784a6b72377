// Takes an outbox to JetStream. One replica at a time does so, with at most one unacknowledged message per object.
import { metrics } from "@opentelemetry/api";
import {
  type Bus,
  ensureLifecycleStream,
  ensureWakeStreams,
  lifecycleStreamCreated,
  streamPublisher,
} from "@signalbox/bus";
import {
  type Database,
  type Outbox,
  type OutboxRow,
  type OutboxSession,
  openOutboxSession,
  outboxBacklog,
  outboxName,
  refillStream,
  siteOutbox,
} from "@signalbox/store";
import { type Gauge, gauge, reportGauges } from "@signalbox/telemetry";
import type { Logger } from "pino";

const PAGE = 1_000;
const POLL_MS = 500;
/** NATS acknowledges before it syncs, which by default it does every two minutes. Until then a crash can lose a message. */
const UNSYNCED_MS = 180_000;
const FORGET_EVERY_MS = 30_000;
/** An idle site publishes nothing, and so would not notice that its stream is gone. */
const CHECK_STREAM_EVERY_MS = 5_000;

/** The first four tokens of a subject name its object. */
function objectOf({ subject }: OutboxRow): string {
  return subject.split(".", 4).join(".");
}

async function backlogGauges(db: Database, outbox: Outbox): Promise<Gauge[]> {
  const { pending, lagSeconds } = await outboxBacklog(db, outbox);
  const labels = { outbox: outboxName(outbox) };
  return [
    gauge("signalbox_outbox_pending", "Messages that are committed and not yet published", [[pending, labels]]),
    gauge("signalbox_outbox_lag_seconds", "The age of the oldest of them", [[lagSeconds, labels]]),
  ];
}

/** Returns the function that stops it, after it has sent what is waiting. */
export function startRelay(db: Database, outbox: Outbox, bus: Bus, log: Logger): () => Promise<void> {
  const publish = streamPublisher(bus);
  const published = metrics.getMeter("relay").createCounter("signalbox_outbox_published", {
    description: "Messages taken from an outbox to JetStream, repeats included",
  });
  const stopGauges = reportGauges(() => backlogGauges(db, outbox));
  let stopping = false;
  let nudged = Promise.withResolvers<void>();

  async function rest(): Promise<void> {
    const timer = setTimeout(nudged.resolve, POLL_MS);
    await nudged.promise;
    clearTimeout(timer);
    nudged = Promise.withResolvers();
  }

  async function drain(session: OutboxSession): Promise<void> {
    const interruptions = bus.interruptions();
    const checkUninterrupted = (): void => {
      // Going on could put new messages ahead of ones that NATS has lost.
      if (!bus.isConnected() || bus.interruptions() !== interruptions)
        throw new Error("the connection to NATS was lost");
    };
    const send = async (rows: OutboxRow[]): Promise<void> => {
      const chains = [...Map.groupBy(rows, objectOf).values()].map(async (chain) => {
        for (const row of chain) {
          checkUninterrupted();
          await publish(row);
        }
      });
      for (const chain of await Promise.allSettled(chains)) if (chain.status === "rejected") throw chain.reason;
      published.add(rows.length);
    };

    checkUninterrupted();
    await ensureWakeStreams(bus);
    // Nobody else creates it, so no new event can get into a new stream ahead of the recent ones.
    const created = outbox === siteOutbox ? await ensureLifecycleStream(bus) : undefined;
    for (let rows = await session.published(0, PAGE); rows.length > 0; ) {
      await send(rows);
      rows = await session.published(rows.at(-1)?.id ?? 0, PAGE);
    }

    const refill = created === undefined ? undefined : refillStream(db, created);
    let forgetAt = performance.now() + UNSYNCED_MS;
    let checkStreamAt = performance.now() + CHECK_STREAM_EVERY_MS;
    for (;;) {
      const isLast = stopping;
      checkUninterrupted();
      if (created && performance.now() > checkStreamAt) {
        if ((await lifecycleStreamCreated(bus)) !== created) throw new Error("the lifecycle stream was lost");
        checkStreamAt = performance.now() + CHECK_STREAM_EVERY_MS;
      }
      const isRefilling = !isLast && (await refill?.next())?.done === false;
      const rows = await session.pending(PAGE);
      if (rows.length > 0) {
        await send(rows);
        await session.markPublished(rows);
      }
      if (performance.now() > forgetAt) {
        await session.forgetPublished(UNSYNCED_MS);
        forgetAt = performance.now() + FORGET_EVERY_MS;
      }
      if (rows.length === PAGE || isRefilling) continue;
      if (isLast) return;
      if (!stopping) await rest();
    }
  }

  async function run(): Promise<void> {
    while (!stopping) {
      let session: OutboxSession | undefined;
      try {
        session = await openOutboxSession(db, outbox, () => nudged.resolve());
        let isRelay = await session.tryLock();
        while (!isRelay && !stopping) isRelay = await rest().then(session.tryLock);
        if (isRelay) await drain(session);
      } catch (error) {
        log.warn({ err: error }, "cannot relay the outbox");
      }
      await session?.close();
      nudged = Promise.withResolvers();
      if (!stopping) await rest();
    }
  }

  const running = run();
  return () => {
    stopGauges();
    stopping = true;
    nudged.resolve();
    return running;
  };
}
