// A subscriber with a login of its own may use only a few consumers, whose names are fixed. So a consumer's description
// says whose it is. The NATS client's ordered consumer makes names up, and so this does its work of noticing a gap.
import { randomInt, randomUUID } from "node:crypto";
import {
  type Consumer,
  type ConsumerConfig,
  type ConsumerInfo,
  JetStreamApiError,
  jetstream,
  jetstreamManager,
} from "@nats-io/jetstream";
import type { NatsConnection } from "@nats-io/transport-node";
import { LIFECYCLE_STREAM, type NamedSubscriber } from "@signalbox/model";
import { TooManySubscribersError } from "./subscription.ts";

/** How long a program that has crashed keeps one of the names. */
const INACTIVE_NANOS = 30e9;
/** The two codes with which NATS refuses a name that is in use. */
const NAME_IS_TAKEN = [10148, 10013];

export function unlessMissing(error: Error): undefined {
  if (error.name !== "ConsumerNotFoundError") throw error;
  return undefined;
}

/** `config` has the `durable_name` that the program chose, if it chose one. */
export async function openOwnConsumer(
  connection: NatsConnection,
  { name: subscriber, consumers: names }: NamedSubscriber,
  { durable_name: durable, ...config }: Partial<ConsumerConfig>,
): Promise<Consumer> {
  const { consumers } = await jetstreamManager(connection, { checkAPI: false });
  const from = (info: ConsumerInfo): Consumer => jetstream(connection).consumers.getConsumerFromInfo(info);
  const description = durable ? `durable ${durable}` : `reader ${randomUUID()}`;
  if (durable) {
    const all = await Promise.all(names.map((name) => consumers.info(LIFECYCLE_STREAM, name).catch(unlessMissing)));
    const kept = all.find((info) => info?.config.description === description);
    if (kept) return from(kept);
  }
  // Readers begin at different names, so that one whose server a cluster has lost does not hold up every try.
  const first = durable ? 0 : randomInt(names.length);
  for (const name of [...names.slice(first), ...names.slice(0, first)]) {
    const kind: Partial<ConsumerConfig> = durable
      ? { durable_name: name }
      : { name, ack_policy: "none", mem_storage: true, num_replicas: 1, inactive_threshold: INACTIVE_NANOS };
    try {
      return from(await consumers.add(LIFECYCLE_STREAM, { ...config, ...kind, description }));
    } catch (error) {
      if (!(error instanceof JetStreamApiError && NAME_IS_TAKEN.includes(error.code))) throw error;
    }
  }
  throw new TooManySubscribersError(
    `the subscriber ${subscriber} has all its ${names.length} consumers in use; end a subscription, or delete a durable consumer that is not in use`,
  );
}

/** Keeps count of what a consumer without acknowledgements has sent, since a message that is lost is not sent again. */
export class Tally {
  #received = 0;
  #sentEarlier = 0;
  #hasGap = false;

  /** False from the first gap on. */
  follows(deliverySequence: number): boolean {
    this.#hasGap ||= deliverySequence !== ++this.#received;
    return !this.#hasGap;
  }

  /** What had been sent at the last look has had time to arrive, so this also finds a loss that no message follows. */
  hasLost(sent: number, arrived: number): boolean {
    this.#hasGap ||= arrived < this.#sentEarlier;
    this.#sentEarlier = sent;
    return this.#hasGap;
  }
}
