// Takes an outbox to JetStream. One replica at a time does so, which keeps each object's messages in order.
import type { Bus } from "@signalbox/bus";
import {
  type Database,
  type Outbox,
  type OutboxSession,
  openOutboxSession,
  outboxBacklog,
  outboxName,
} from "@signalbox/store";
import { type Gauge, gauge, reportGauges, watchProgress } from "@signalbox/telemetry";
import type { Logger } from "pino";
import { createPublisher, type Publisher } from "./publisher.ts";
import { pruneSynced, replay } from "./replay.ts";
import { openStreams } from "./streams.ts";

const PAGE = 1_000;
const POLL_MS = 500;
const PRUNE_EVERY_MS = 30_000;
/** An idle site publishes nothing, and so would not notice that its stream is gone. */
const CHECK_STREAM_EVERY_MS = 5_000;
/** Longer than it takes to give up on a silent connection and open another. */
const STALLED_MS = 60_000;

async function backlogGauges(db: Database, outbox: Outbox): Promise<Gauge[]> {
  const { pending, lagSeconds } = await outboxBacklog(db, outbox);
  const labels = { outbox: outboxName(outbox) };
  return [
    gauge("signalbox_outbox_pending", "Messages that are committed and not yet published", [[pending, labels]]),
    gauge("signalbox_outbox_lag_seconds", "The age of the oldest of them", [[lagSeconds, labels]]),
  ];
}

/** Returns a function that runs `task` if the interval has passed since it last did, and otherwise does nothing. */
function atMostEvery(intervalMs: number, task: () => Promise<void> | undefined): () => Promise<void> {
  let dueAt = performance.now() + intervalMs;
  return async () => {
    if (performance.now() < dueAt) return;
    await task();
    dueAt = performance.now() + intervalMs;
  };
}

/** Publishes one page of waiting messages. Resolves true if more may be waiting. */
async function publishPending(session: OutboxSession, publisher: Publisher): Promise<boolean> {
  const rows = await session.pending(PAGE);
  if (rows.length === 0) return false;
  await publisher.publish(rows);
  await session.markPublished(rows);
  return rows.length === PAGE;
}

/** Returns the function that stops it, after it has sent what is waiting. */
export function startRelay(db: Database, outbox: Outbox, bus: Bus, log: Logger): () => Promise<void> {
  const stopGauges = reportGauges(() => backlogGauges(db, outbox));
  const progress = watchProgress(`the relay of ${outboxName(outbox)}`, STALLED_MS);
  let stopping = false;
  let woken = Promise.withResolvers<void>();

  async function waitForWork(): Promise<void> {
    const timer = setTimeout(woken.resolve, POLL_MS);
    await woken.promise;
    clearTimeout(timer);
    woken = Promise.withResolvers();
  }

  /** Runs until the relay is stopped or has a new login, and throws when NATS, the stream or the database session is lost. */
  async function relay(session: OutboxSession): Promise<void> {
    const publisher = createPublisher(bus);
    publisher.checkConnection();
    const stream = await openStreams(db, outbox, bus);
    await replay(session, publisher, PAGE);

    const checkStream = atMostEvery(CHECK_STREAM_EVERY_MS, () => stream?.check());
    const prune = atMostEvery(PRUNE_EVERY_MS, () => pruneSynced(session));
    while (stopping || !session.isOutdated()) {
      const isLastRound = stopping;
      publisher.checkConnection();
      await checkStream();
      await prune();
      const isRefilling = !isLastRound && (await stream?.refillPage());
      const hasMore = await publishPending(session, publisher);
      progress.made();
      if (hasMore || isRefilling) continue;
      if (isLastRound) return;
      if (!stopping) await waitForWork();
    }
  }

  async function run(): Promise<void> {
    while (!stopping) {
      let session: OutboxSession | undefined;
      try {
        session = await openOutboxSession(db, outbox, () => woken.resolve());
        let hasLock = await session.tryLock();
        while (!hasLock && !stopping && !session.isOutdated()) {
          // Standing by is this relay's whole work while another has the lock.
          progress.made();
          hasLock = await waitForWork().then(session.tryLock);
        }
        if (hasLock) await relay(session);
      } catch (error) {
        log.warn({ err: error }, "cannot relay the outbox");
      }
      await session?.close();
      woken = Promise.withResolvers();
      if (!stopping) await waitForWork();
    }
  }

  const running = run();
  return () => {
    stopGauges();
    progress.end();
    stopping = true;
    woken.resolve();
    return running;
  };
}
