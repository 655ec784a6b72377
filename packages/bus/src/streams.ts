import { setTimeout as sleep } from "node:timers/promises";
import {
  JetStreamApiCodes,
  JetStreamApiError,
  jetstream,
  jetstreamManager,
  type PubAck,
  RetentionPolicy,
  type StreamConfig,
  type StreamInfo,
} from "@nats-io/jetstream";
import { type NatsConnection, nanos } from "@nats-io/transport-node";
import { SpanKind } from "@opentelemetry/api";
import {
  JOBS_PREFIX,
  JOBS_STREAM,
  LIFECYCLE_PREFIX,
  LIFECYCLE_STREAM,
  WAKE_PREFIX,
  WAKE_STREAM,
} from "@signalbox/model";
import { continuing, inSpan } from "@signalbox/telemetry";
import type { Bus } from "./bus.ts";
import { traceHeaders } from "./trace-headers.ts";

const MINUTE_MS = 60_000;
const STREAM_WAIT_MS = 10_000;

export async function findStream(connection: NatsConnection, name: string): Promise<StreamInfo | undefined> {
  const { streams } = await jetstreamManager(connection, { checkAPI: false });
  try {
    return await streams.info(name);
  } catch (error) {
    if (error instanceof JetStreamApiError && error.code === JetStreamApiCodes.StreamNotFound) return undefined;
    throw error;
  }
}

/** A stream that exists is left as it is, so that a site may tune its replicas and storage. */
async function ensureStream(
  connection: NatsConnection,
  config: Partial<StreamConfig> & { name: string },
): Promise<StreamInfo> {
  const { streams } = await jetstreamManager(connection, { checkAPI: false });
  return (await findStream(connection, config.name)) ?? streams.add(config);
}

/** Returns the time of its creation, which changes only if it has been lost. */
export async function ensureLifecycleStream(bus: Bus): Promise<string> {
  // Events are dropped by count and never by age, so that the newest event of an idle switch stays.
  const retention = { max_msgs_per_subject: bus.eventsPerSubject };
  const { created, config } = await ensureStream(bus.events, {
    name: LIFECYCLE_STREAM,
    subjects: [`${LIFECYCLE_PREFIX}.>`],
    num_replicas: bus.streamReplicas,
    duplicate_window: nanos(30 * MINUTE_MS),
    ...retention,
  });
  if (config.max_msgs_per_subject !== bus.eventsPerSubject) {
    const { streams } = await jetstreamManager(bus.events, { checkAPI: false });
    await streams.update(LIFECYCLE_STREAM, retention);
  }
  return created;
}

export async function lifecycleStreamCreated(bus: Bus): Promise<string | undefined> {
  return (await findStream(bus.events, LIFECYCLE_STREAM))?.created;
}

/**
 * A service waits for the stream at its start, so that a site that is serving can be subscribed to. The wait is
 * limited, so that a NATS in trouble cannot prevent the start.
 */
export async function awaitLifecycleStream(bus: Bus): Promise<void> {
  const giveUpAt = performance.now() + STREAM_WAIT_MS;
  while (performance.now() < giveUpAt && !(await lifecycleStreamCreated(bus).catch(() => undefined))) await sleep(20);
}

export async function ensureWakeStreams(bus: Bus): Promise<void> {
  // Messages in these two streams may expire unread, because the database's timers wake the object in any case.
  await ensureStream(bus.streams, {
    name: WAKE_STREAM,
    subjects: [`${WAKE_PREFIX}.>`],
    num_replicas: bus.streamReplicas,
    retention: RetentionPolicy.Workqueue,
    max_age: nanos(60 * MINUTE_MS),
  });
  await ensureStream(bus.streams, {
    name: JOBS_STREAM,
    subjects: [`${JOBS_PREFIX}.>`],
    num_replicas: bus.streamReplicas,
    max_age: nanos(60 * MINUTE_MS),
  });
}

export interface StreamMessage {
  subject: string;
  messageId: string;
  payload: string;
  traceparent?: string | null;
}

/** Resolves once the stream has acknowledged the message. A duplicate is one whose id the stream already had. */
export function streamPublisher(bus: Bus): (message: StreamMessage) => Promise<{ duplicate: boolean }> {
  return async ({ subject, messageId, payload, traceparent }) => {
    const account = jetstream(subject.startsWith(LIFECYCLE_PREFIX) ? bus.events : bus.streams);
    const publish = (): Promise<PubAck> =>
      account.publish(subject, payload, { msgID: messageId, headers: traceHeaders() });
    const span = { kind: SpanKind.PRODUCER, attributes: { "messaging.destination.name": subject } };
    return continuing([traceparent], () => inSpan("publish", span, publish));
  };
}
