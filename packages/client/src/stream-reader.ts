import { setTimeout as sleep } from "node:timers/promises";
import type { ConsumerMessages, JsMsg } from "@nats-io/jetstream";
import { connect } from "@nats-io/transport-node";
import { EVENT_TOPICS, errorMessage, LIFECYCLE_PREFIX, LIFECYCLE_STREAM } from "@signalbox/model";
import { followLoginFolder, readLoginFolder } from "./login-folder.ts";
import { newVersionTest } from "./seen-versions.ts";
import { deleteConsumer, isLost, openCursor } from "./stream-consumer.ts";
import {
  type SiteMessage,
  type SubscribeOptions,
  type Subscription,
  TooManySubscribersError,
  type TopicOptions,
} from "./subscription.ts";

const CHECK_EVERY_MS = 2_000;
const DELETE_WAIT_MS = 500;

const KINDS: readonly SiteMessage["kind"][] = [
  "rack.state",
  "rack.details",
  "rack.health",
  "rack.attention",
  "rack.holds",
  "site.attention",
  "switch.state",
  "switch.conditions",
  "switch.details",
  "switch.health",
  "switch.attention",
  "switch.versions",
];

/** A program that names no topics may have been written when there were only these. */
const FIRST_TOPICS = ["state", "conditions"] as const;

function kindsOf(topics: TopicOptions["topics"] = FIRST_TOPICS): readonly string[] {
  if (topics === "all") return KINDS;
  const unknown = topics.find((topic) => !EVENT_TOPICS.includes(topic));
  if (unknown !== undefined || topics.length === 0)
    throw new Error(`topics must be "all", or a list of some of ${EVENT_TOPICS.join(", ")}`);
  return KINDS.filter((kind) => topics.some((topic) => kind.endsWith(`.${topic}`)));
}

/** Undefined for a kind of event that is not wanted. */
function decode(message: JsMsg, kinds: readonly string[]): SiteMessage | undefined {
  const { subject } = message;
  const [object, , topic] = subject.slice(LIFECYCLE_PREFIX.length + 1).split(".");
  const kind = `${object}.${topic}`;
  if (!kinds.includes(kind)) return undefined;
  const json = message.string();
  return { kind, subject, json, event: JSON.parse(json) } as SiteMessage;
}

export async function openSubscription(
  given: Partial<TopicOptions> & SubscribeOptions,
): Promise<Subscription<SiteMessage>> {
  // A change in the folder is written into these, and the NATS client reads them again for each connection.
  const options = { ...given, ...(given.secrets && (await readLoginFolder(given.secrets))) };
  const kinds = kindsOf(options.topics);
  const { url, secrets, durable, follow = true } = options;
  const servers = url.split(",").map((address) => address.trim());
  const tls = {
    get ca() {
      return options.ca;
    },
  };
  const connection = await connect({
    servers,
    authenticator: () => (options.user ? { user: options.user, pass: options.password } : undefined),
    ...((given.ca || /tls:\/\//i.test(url)) && { tls }),
    timeout: 10_000,
    maxReconnectAttempts: follow ? -1 : 10,
    reconnectTimeWait: 500,
  }).catch((error: unknown) => {
    throw new Error(`cannot connect to the event stream: ${errorMessage(error)}`);
  });
  let cursor = await openCursor(connection, options).catch(async (error: unknown) => {
    await connection.close();
    if (error instanceof TooManySubscribersError) throw error;
    throw new Error(`cannot read ${LIFECYCLE_STREAM}: ${errorMessage(error)}`);
  });

  if (secrets) void followLoginFolder(secrets, options, connection);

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
        await cursor.consumer.info().then(
          () => inHand?.nak(),
          () => {},
        );
      await connection.flush().catch(() => {});
    }
    if (!durable && !connection.isClosed())
      await Promise.race([
        deleteConsumer(connection, cursor).catch(() => {}),
        sleep(DELETE_WAIT_MS, undefined, { ref: false }),
      ]);
    await connection.close();
  }

  /** Repeats the attempt until it gives something, or the subscription ends. A failure counts as nothing. */
  async function poll<Result>(attempt: () => Promise<Result>): Promise<Result | undefined> {
    while (!closed && !connection.isClosed()) {
      await sleep(CHECK_EVERY_MS, undefined, { ref: false });
      const result = await attempt().catch(() => undefined);
      if (result) return result;
    }
    return undefined;
  }

  async function* deliveries(): AsyncGenerator<JsMsg> {
    while (!closed) {
      const current = await cursor.consumer.consume({ max_messages: 1000 });
      messages = current;
      let lost: boolean | undefined;
      void poll(() => isLost(connection, options, cursor, () => current.getReceived())).then((result) => {
        lost = result;
        current.stop();
      });
      for await (const message of current) {
        if (cursor.tally && !cursor.tally.follows(message.info.deliverySequence)) continue;
        cursor.next = message.seq + 1;
        yield message;
      }
      if (lost && cursor.tally) await deleteConsumer(connection, cursor).catch(() => {});
      const reopened = lost && (await poll(() => openCursor(connection, options, cursor)));
      if (!reopened) return;
      cursor = reopened;
    }
  }

  async function* read(): AsyncGenerator<SiteMessage> {
    const isNew = newVersionTest();
    try {
      const { num_pending, num_ack_pending } = await cursor.consumer.info(true);
      let left = follow ? Infinity : num_pending + num_ack_pending;
      if (left === 0 || closed) return;
      for await (const message of deliveries()) {
        if (closed) return;
        inHand = message;
        const decoded = decode(message, kinds);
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
