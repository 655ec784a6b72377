import { setTimeout as sleep } from "node:timers/promises";
import { type Consumer, type ConsumerMessages, type JsMsg, jetstream, jetstreamManager } from "@nats-io/jetstream";
import { connect, type NatsConnection, TimeoutError } from "@nats-io/transport-node";
import { errorMessage, escapeToken, LIFECYCLE_PREFIX, LIFECYCLE_STREAM } from "@signalbox/model";
import { newVersionTest } from "./seen-versions.ts";
import type { LifecycleMessage, SubscribeOptions, Subscription } from "./subscription.ts";

const DELIVER_POLICIES = { start: "all", newest: "last_per_subject", now: "new" } as const;
const ACK_WAIT_NANOS = 5e9;
const CHECK_STREAM_EVERY_MS = 2_000;
const PLACEMENT_TRIES = 12;

const KINDS: readonly string[] = [
  "rack.state",
  "switch.state",
  "switch.conditions",
] satisfies LifecycleMessage["kind"][];

/** Undefined for a kind of event that this client does not know. */
function decode(message: JsMsg): LifecycleMessage | undefined {
  const { subject } = message;
  const [object, , topic] = subject.slice(LIFECYCLE_PREFIX.length + 1).split(".");
  const kind = `${object}.${topic}`;
  if (!KINDS.includes(kind)) return undefined;
  const json = message.string();
  return { kind, subject, json, event: JSON.parse(json) } as LifecycleMessage;
}

async function openConsumer(connection: NatsConnection, options: SubscribeOptions): Promise<Consumer> {
  const { from = "start", switchId, durable } = options;
  const subject = switchId ? `${LIFECYCLE_PREFIX}.switch.${escapeToken(switchId)}.*` : `${LIFECYCLE_PREFIX}.>`;
  const deliver_policy = DELIVER_POLICIES[from];
  const { consumers } = jetstream(connection);
  if (!durable) return consumers.get(LIFECYCLE_STREAM, { filter_subjects: subject, deliver_policy });

  return consumers.get(LIFECYCLE_STREAM, durable).catch(async (error: Error) => {
    if (error.name !== "ConsumerNotFoundError") throw error;
    const manager = await jetstreamManager(connection, { checkAPI: false });
    await manager.consumers.add(LIFECYCLE_STREAM, {
      durable_name: durable,
      filter_subject: subject,
      deliver_policy,
      ack_policy: "explicit",
      ack_wait: ACK_WAIT_NANOS,
      // With more in flight, those left over from a crash would come after newer ones, and be taken for repeats.
      max_ack_pending: 1,
    });
    return consumers.get(LIFECYCLE_STREAM, durable);
  });
}

/** For some minutes after losing a server, a cluster still places new consumers on it, and then gives no answer. */
async function placeConsumer(connection: NatsConnection, options: SubscribeOptions): Promise<Consumer> {
  for (let tries = 1; ; tries++) {
    try {
      return await openConsumer(connection, options);
    } catch (error) {
      if (!(error instanceof TimeoutError) || tries === PLACEMENT_TRIES) throw error;
    }
  }
}

/** It tells a stream from an earlier one of the same name. */
async function streamCreated(connection: NatsConnection): Promise<string> {
  const { streams } = await jetstreamManager(connection, { checkAPI: false });
  return (await streams.info(LIFECYCLE_STREAM)).created;
}

export async function openSubscription(options: SubscribeOptions): Promise<Subscription> {
  const { url, user, password, ca, durable, follow = true } = options;
  const servers = url.split(",").map((address) => address.trim());
  const connection = await connect({
    servers,
    user,
    pass: password,
    ...((ca || /tls:\/\//i.test(url)) && { tls: { ca } }),
    timeout: 10_000,
    maxReconnectAttempts: follow ? -1 : 10,
    reconnectTimeWait: 500,
  }).catch((error: unknown) => {
    throw new Error(`cannot connect to the event stream: ${errorMessage(error)}`);
  });
  const open = async (from: SubscribeOptions["from"]): Promise<{ created: string; consumer: Consumer }> => ({
    created: await streamCreated(connection),
    consumer: await placeConsumer(connection, { ...options, from }),
  });
  let { created, consumer } = await open(options.from).catch(async (error: unknown) => {
    await connection.close();
    throw new Error(`cannot read ${LIFECYCLE_STREAM}: ${errorMessage(error)}`);
  });

  let messages: ConsumerMessages | undefined;
  let inHand: JsMsg | undefined;
  let closed = false;

  async function close(): Promise<void> {
    if (closed) return;
    closed = true;
    messages?.stop();
    if (durable && !connection.isClosed()) {
      // Handed back, so that the next reader gets it at once. Asking for the info first makes NATS 2.9 drop our own
      // pull request, on which it would spend the redelivery.
      if (inHand)
        await consumer.info().then(
          () => inHand?.nak(),
          () => {},
        );
      await connection.flush().catch(() => {});
    }
    await connection.close();
  }

  /** A position means nothing in a stream that was lost and made again, so that one is read from its start. */
  async function nextStream(): Promise<boolean> {
    while (!closed && !connection.isClosed()) {
      await sleep(CHECK_STREAM_EVERY_MS, undefined, { ref: false });
      const isNew = (await streamCreated(connection).catch(() => created)) !== created;
      const opened = isNew && (await open("start").catch(() => undefined));
      if (!opened) continue;
      ({ created, consumer } = opened);
      return true;
    }
    return false;
  }

  async function* deliveries(): AsyncGenerator<JsMsg> {
    for (let isReplaced = true; isReplaced && !closed; ) {
      isReplaced = false;
      const current = await consumer.consume({ max_messages: 1000 });
      messages = current;
      if (follow)
        void nextStream().then((isFound) => {
          isReplaced = isFound;
          current.stop();
        });
      yield* current;
    }
  }

  async function* read(): AsyncGenerator<LifecycleMessage> {
    const isNew = newVersionTest();
    try {
      const { num_pending, num_ack_pending } = await consumer.info(true);
      let left = follow ? Infinity : num_pending + num_ack_pending;
      if (left === 0 || closed) return;
      for await (const message of deliveries()) {
        if (closed) return;
        inHand = message;
        const decoded = decode(message);
        if (decoded && isNew(decoded.subject, decoded.event.version)) yield decoded;
        if (closed) return;
        inHand = undefined;
        if (durable) message.ack();
        if (--left === 0 || (!follow && message.info.pending === 0)) return;
      }
      if (!closed) throw new Error("lost the connection to the event stream");
    } finally {
      await close();
    }
  }

  return { [Symbol.asyncIterator]: read, close };
}
