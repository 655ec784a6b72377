import { metrics } from "@opentelemetry/api";
import { type Bus, streamPublisher } from "@signalbox/bus";
import type { OutboxRow } from "@signalbox/store";

/** Publishes over one unbroken connection to NATS, and throws once that connection has been lost. */
export interface Publisher {
  checkConnection(): void;
  /** Resolves with those rows that the stream already had. */
  publish<Row extends OutboxRow>(rows: Row[]): Promise<Row[]>;
}

/** The first four tokens of a subject name its object. */
function objectOf({ subject }: OutboxRow): string {
  return subject.split(".", 4).join(".");
}

export function createPublisher(bus: Bus): Publisher {
  const publishOne = streamPublisher(bus);
  const published = metrics.getMeter("relay").createCounter("signalbox_outbox_published", {
    description: "Messages taken from an outbox to JetStream, repeats included",
  });
  const interruptions = bus.interruptions();

  // NATS may have lost messages along with the connection. Going on would put new messages ahead of those.
  function checkConnection(): void {
    if (!bus.isConnected() || bus.interruptions() !== interruptions) throw new Error("the connection to NATS was lost");
  }

  return {
    checkConnection,
    async publish<Row extends OutboxRow>(rows: Row[]): Promise<Row[]> {
      const duplicates: Row[] = [];
      // Objects go in parallel. Each has at most one unacknowledged message, which keeps its messages in order.
      const chains = [...Map.groupBy(rows, objectOf).values()].map(async (chain) => {
        for (const row of chain) {
          checkConnection();
          if ((await publishOne(row)).duplicate) duplicates.push(row);
        }
      });
      // Every chain must end before a failure is thrown, or it could overlap with the relay's next attempt.
      for (const chain of await Promise.allSettled(chains)) if (chain.status === "rejected") throw chain.reason;
      published.add(rows.length);
      return duplicates;
    },
  };
}
