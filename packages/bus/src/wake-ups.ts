import { setTimeout as sleep } from "node:timers/promises";
import {
  AckPolicy,
  type ConsumerMessages,
  JetStreamApiCodes,
  JetStreamApiError,
  type JsMsg,
  jetstream,
  jetstreamManager,
} from "@nats-io/jetstream";
import { nanos } from "@nats-io/transport-node";
import { JOBS_PREFIX, JOBS_STREAM, type ObjectKind, unescapeToken, WAKE_PREFIX, WAKE_STREAM } from "@signalbox/model";
import type { Bus } from "./bus.ts";
import { ensureWakeStreams } from "./streams.ts";
import { inTracesOf } from "./trace-headers.ts";

/** How soon another replica gets the wake-ups that one took with it when it died. */
const ACK_WAIT_MS = 5_000;
/** Work may outlast the wait for its acknowledgement, so NATS is told this often that it still goes on. */
const PROGRESS_MS = 2_000;
const REOPEN_MS = 500;

/** The wake-up counts as under way until this resolves. */
export type Wake = (id: string) => Promise<void>;

interface Consumer {
  kind: ObjectKind;
  wake: Wake;
  atOnce: number;
  stopping: AbortSignal;
}

async function open(
  bus: Bus,
  stream: string,
  prefix: string,
  { kind, wake, atOnce, stopping }: Consumer,
): Promise<ConsumerMessages> {
  await ensureWakeStreams(bus);
  const { streams: connection } = bus;
  const { consumers } = await jetstreamManager(connection, { checkAPI: false });
  // A consumer that exists is used as it is: from 2.10 on, NATS refuses to add it again with other settings.
  const info = await consumers.info(stream, kind).catch((error: unknown) => {
    if (!(error instanceof JetStreamApiError && error.code === JetStreamApiCodes.ConsumerNotFound)) throw error;
    return consumers.add(stream, {
      durable_name: kind,
      filter_subject: `${prefix}.${kind}.*`,
      ack_policy: AckPolicy.Explicit,
      ack_wait: nanos(ACK_WAIT_MS),
      max_ack_pending: atOnce,
    });
  });
  return jetstream(connection)
    .consumers.getConsumerFromInfo(info)
    .consume({
      max_messages: 500,
      expires: 10_000,
      abort_on_missing_resource: true,
      callback(message: JsMsg): void {
        const id = unescapeToken(message.subject.slice(message.subject.lastIndexOf(".") + 1));
        const reportProgress = (): unknown => stopping.aborted || connection.isClosed() || message.working();
        const progress = setInterval(reportProgress, PROGRESS_MS).unref();
        // A failure is ignored here, because NATS delivers the message again, and the object also has a timer in the
        // database.
        bus
          .holding(inTracesOf(message, () => wake(id)).then(() => message.ack()))
          .catch(() => {})
          .finally(() => clearInterval(progress));
      },
    });
}

/**
 * Hands each wake-up and job event for this kind of object to one replica. All replicas together get `atOnce` of either
 * at a time, so a backlog waits in JetStream and not in calls that time out. The function it returns stops that.
 */
export function consumeWakeUps(bus: Bus, kind: ObjectKind, wake: Wake, atOnce = 400): () => Promise<void> {
  const stopping = new AbortController();

  async function consume(stream: string, prefix: string): Promise<void> {
    while (!stopping.signal.aborted) {
      try {
        const ending = AbortSignal.any([stopping.signal, bus.untilMoved()]);
        const messages = await open(bus, stream, prefix, { kind, wake, atOnce, stopping: stopping.signal });
        const stop = (): void => messages.stop();
        if (ending.aborted) stop();
        ending.addEventListener("abort", stop);
        await messages.closed();
        ending.removeEventListener("abort", stop);
      } catch (error) {
        bus.log.warn({ err: error, stream }, "cannot consume wake-ups");
      }
      await sleep(REOPEN_MS, undefined, { signal: stopping.signal }).catch(() => {});
    }
  }

  const consumers = [consume(WAKE_STREAM, WAKE_PREFIX), consume(JOBS_STREAM, JOBS_PREFIX)];
  return async () => {
    stopping.abort();
    await Promise.all(consumers);
  };
}
