// Follows a bring-up as an outside subscriber would.
import type { NatsConnection } from "@nats-io/transport-node";
import { LIFECYCLE_PREFIX, type RackStateEvent, type SwitchStateEvent } from "@signalbox/model";

const SILENCE_LIMIT_MS = 300_000;

export interface Milestones {
  /** As `performance.now()`, and in order: when each switch was Ready for the first time. */
  switchesReadyAt: number[];
  /** When every rack was Ready, and every switch again. */
  racksReadyAt: number;
  transitions: number;
}

/** Rejects when anything reaches Error, except a rack that `repair` takes on. */
export async function follow(
  nats: NatsConnection,
  size: { switches: number; racks: number },
  repair?: (rackId: string, cause: string) => boolean,
): Promise<Milestones> {
  const events = nats.subscribe(`${LIFECYCLE_PREFIX}.*.*.state`);
  using silence = setTimeout(() => events.unsubscribe(), SILENCE_LIMIT_MS);
  const ready = new Set<string>();
  const usableAt = new Map<string, number>();
  let transitions = 0;
  for await (const message of events) {
    const event = message.json<SwitchStateEvent | RackStateEvent>();
    silence.refresh();
    transitions++;
    if (event.state.state === "error" && ("usable" in event || !repair?.(event.rack_id, event.state.cause)))
      throw new Error(`${message.subject} reports Error: ${event.state.cause}`);
    if ("usable" in event && event.usable && !usableAt.has(event.switch_id))
      usableAt.set(event.switch_id, performance.now());
    ready[event.state.state === "ready" ? "add" : "delete"](message.subject);
    if (ready.size === size.switches + size.racks)
      return { switchesReadyAt: [...usableAt.values()], racksReadyAt: performance.now(), transitions };
  }
  throw new Error(`progress stopped with ${ready.size} of ${size.switches + size.racks} switches and racks Ready`);
}
