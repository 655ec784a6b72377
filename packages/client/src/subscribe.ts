import type { SiteMessage, SubscribeOptions, Subscription, TopicOptions } from "./subscription.ts";

/**
 * Reads NICO_LIFECYCLE in order and without repeats, through lost connections. It resolves once the position is
 * fixed. A durable subscription counts an event as handled when the loop asks for the next one.
 */
export function subscribe(options: TopicOptions): Promise<Subscription<SiteMessage>>;
export function subscribe(options: SubscribeOptions): Promise<Subscription>;
export async function subscribe(options: Partial<TopicOptions> & SubscribeOptions): Promise<Subscription<SiteMessage>> {
  // Loaded here, so that a program that only calls the API does not pay for NATS.
  return (await import("./stream-reader.ts")).openSubscription(options);
}
