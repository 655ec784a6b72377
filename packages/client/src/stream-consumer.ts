// Makes the JetStream consumer behind a subscription, and tells when it has to be made again.
import {
  type Consumer,
  type ConsumerConfig,
  type ConsumerInfo,
  JetStreamApiError,
  jetstream,
  jetstreamManager,
} from "@nats-io/jetstream";
import { type NatsConnection, TimeoutError } from "@nats-io/transport-node";
import { escapeToken, LIFECYCLE_PREFIX, LIFECYCLE_STREAM, namedSubscriber } from "@signalbox/model";
import { openOwnConsumer, Tally, unlessMissing } from "./own-consumers.ts";
import { type SubscribeOptions, TooManySubscribersError } from "./subscription.ts";

const ACK_WAIT_NANOS = 5e9;
const PLACEMENT_TRIES = 12;
const CONSUMER_LIMIT_REACHED = 10026;

export interface Cursor {
  consumer: Consumer;
  /** When the stream was created, which tells it from an earlier one of the same name. */
  streamCreated: string;
  /** The sequence to go on from. A reader from `newest` has none until its first event. */
  next: number | undefined;
  /** For a consumer that neither NATS nor its client keeps free of gaps. */
  tally?: Tally;
}

async function openConsumer(
  connection: NatsConnection,
  { switchId, durable, user = "" }: SubscribeOptions,
  next: Cursor["next"],
): Promise<Consumer> {
  const subject = switchId ? `${LIFECYCLE_PREFIX}.switch.${escapeToken(switchId)}.*` : `${LIFECYCLE_PREFIX}.>`;
  const start =
    next === undefined
      ? ({ deliver_policy: "last_per_subject" } as const)
      : ({ deliver_policy: "by_start_sequence", opt_start_seq: next } as const);
  const config: Partial<ConsumerConfig> = {
    filter_subject: subject,
    ...start,
    // With more in flight, those left over from a crash would come after newer ones, and be taken for repeats.
    ...(durable && { durable_name: durable, ack_policy: "explicit", ack_wait: ACK_WAIT_NANOS, max_ack_pending: 1 }),
  };
  const named = namedSubscriber(user);
  if (named) return openOwnConsumer(connection, named, config);
  const { consumers } = jetstream(connection);
  if (!durable) return consumers.get(LIFECYCLE_STREAM, { filter_subjects: subject, ...start });

  const kept = await consumers.get(LIFECYCLE_STREAM, durable).catch(unlessMissing);
  if (kept) return kept;
  await (await jetstreamManager(connection, { checkAPI: false })).consumers.add(LIFECYCLE_STREAM, config);
  return consumers.get(LIFECYCLE_STREAM, durable);
}

/** Starts where the options say, or goes on from an earlier cursor. */
export async function openCursor(
  connection: NatsConnection,
  options: SubscribeOptions,
  earlier?: Cursor,
): Promise<Cursor> {
  const { streams } = await jetstreamManager(connection, { checkAPI: false });
  const { created, state } = await streams.info(LIFECYCLE_STREAM);
  let next = { start: 1, newest: undefined, now: state.last_seq + 1 }[options.from ?? "start"];
  // A position means nothing in a stream that was lost and made again, so that one is read from its start.
  if (earlier) next = earlier.streamCreated === created ? earlier.next : 1;

  for (let tries = 1; ; tries++) {
    try {
      const tally = !options.durable && namedSubscriber(options.user ?? "") ? new Tally() : undefined;
      return { consumer: await openConsumer(connection, options, next), streamCreated: created, next, tally };
    } catch (error) {
      if (error instanceof JetStreamApiError && error.code === CONSUMER_LIMIT_REACHED) {
        throw new TooManySubscribersError(
          `${LIFECYCLE_STREAM} has ${state.consumer_count} consumers, and NATS allows no more; end a subscriber, or delete a durable consumer that is not in use`,
        );
      }
      // For some minutes after losing a server, a cluster still places new consumers on it, and then gives no answer.
      if (!(error instanceof TimeoutError) || tries === PLACEMENT_TRIES) throw error;
    }
  }
}

/** Undefined if it does not answer, or if it has expired and another reader has its name. */
async function infoOf(connection: NatsConnection, { consumer }: Cursor): Promise<ConsumerInfo | undefined> {
  const { consumers } = await jetstreamManager(connection, { checkAPI: false });
  const { name, config } = await consumer.info(true);
  const info = await consumers.info(LIFECYCLE_STREAM, name).catch(() => undefined);
  return info?.config.description === config.description ? info : undefined;
}

/** For a consumer that is not durable. NATS would keep it for a while, and count it against the limit. */
export async function deleteConsumer(connection: NatsConnection, cursor: Cursor): Promise<void> {
  if (!cursor.tally || (await infoOf(connection, cursor))) await cursor.consumer.delete();
}

/**
 * True if the stream answers but the consumer cannot serve it. A consumer that is not durable lives on one server, and
 * when a cluster loses that server the NATS client waits for it for ever. Rejects while the stream does not answer.
 */
export async function isLost(
  connection: NatsConnection,
  { durable }: SubscribeOptions,
  cursor: Cursor,
  arrived: () => number,
): Promise<boolean> {
  const { streams } = await jetstreamManager(connection, { checkAPI: false });
  if ((await streams.info(LIFECYCLE_STREAM)).created !== cursor.streamCreated) return true;
  if (durable) return false;
  const info = await infoOf(connection, cursor);
  return !info || Boolean(cursor.tally?.hasLost(info.delivered.consumer_seq, arrived()));
}
