// What subscribers get: one that stays connected through the faults, and one that reads the stream afterwards.
import { jetstream } from "@nats-io/jetstream";
import { connect } from "@nats-io/transport-node";
import { type Client, type EventsLogin, subscribe } from "@signalbox/client";
import { LIFECYCLE_STREAM, lifecycleSubject } from "@signalbox/model";
import { keepTrying } from "@signalbox/service";
import pLimit from "p-limit";
import type { SeenEvent, Snapshot } from "./guarantees.ts";

const PLACEMENT_MS = 90_000;

export interface Recording extends AsyncDisposable {
  events: SeenEvent[];
  /** Each entry into Error. */
  errors: string[];
}

export async function startRecording(login: EventsLogin): Promise<Recording> {
  const subscription = await subscribe(login);
  const events: SeenEvent[] = [];
  const errors: string[] = [];
  async function record(): Promise<void> {
    for await (const { kind, subject, event } of subscription) {
      events.push({ subject, version: event.version });
      if (kind !== "switch.conditions" && "state" in event && event.state.state === "error")
        errors.push(`${subject}: ${event.state.cause}`);
    }
  }
  // A subscriber that is thrown out lacks events, and that is reported.
  const recording = record().catch((error: Error) => void errors.push(error.message));
  return { events, errors, [Symbol.asyncDispose]: () => subscription.close().then(() => recording) };
}

/** Reads with a plain NATS client, because the product's client would hide repeats. */
export async function readStream({ url, user, password }: EventsLogin): Promise<SeenEvent[]> {
  const connection = await connect({ servers: url.split(","), user, pass: password });
  try {
    // A cluster may place the consumer on a server that it has lost.
    const giveUpAt = performance.now() + PLACEMENT_MS;
    const consumer = await keepTrying(giveUpAt, () => jetstream(connection).consumers.get(LIFECYCLE_STREAM));
    const events: SeenEvent[] = [];
    if ((await consumer.info(true)).num_pending === 0) return events;
    for await (const message of await consumer.consume()) {
      const { version } = message.json<SeenEvent>();
      events.push({ subject: message.subject, version, messageId: message.headers?.get("Nats-Msg-Id") });
      if (message.info.pending === 0) break;
    }
    return events;
  } finally {
    await connection.close();
  }
}

/** The versions of each switch and rack, by its subject. */
export async function historiesOf(client: Client, { switches, racks }: Snapshot): Promise<Map<string, string[]>> {
  const reads = [
    ...switches.map(({ id }) => ({
      subject: lifecycleSubject("switch", id, "state"),
      read: () => client.switches.getSwitchHistory({ switch: id }),
    })),
    ...racks.map(({ id }) => ({
      subject: lifecycleSubject("rack", id, "state"),
      read: () => client.racks.getRackHistory({ rackId: id }),
    })),
  ];
  return new Map(
    await pLimit(8).map(
      reads,
      async ({ subject, read }) => [subject, (await read()).entries.map(({ version }) => version)] as const,
    ),
  );
}
