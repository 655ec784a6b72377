import type {
  AttentionEvent,
  EventTopic,
  HealthEvent,
  RackDetailsEvent,
  RackHoldsEvent,
  RackStateEvent,
  SwitchConditionsEvent,
  SwitchDetailsEvent,
  SwitchStateEvent,
  VersionsEvent,
} from "@signalbox/model";
import type { EventsLogin } from "./site.ts";

export interface SubscribeOptions extends EventsLogin {
  /** A folder with `user`, `password` and `ca.crt`, in place of those options. A change in it is taken up. TLS needs a `tls://` address. */
  secrets?: string;
  /** Every retained event (the default), the newest of each subject, or only what comes from now on. */
  from?: "start" | "newest" | "now";
  /** Only this switch's events. */
  switchId?: string;
  /** A name under which the server keeps the position. `from` and `switchId` count only at its first use. */
  durable?: string;
  /** False ends the loop after the events that are already in the stream. */
  follow?: boolean;
}

export interface TopicOptions extends SubscribeOptions {
  /** Without it, only `state` and `conditions` come. "all" is every topic that this client knows. */
  topics: readonly EventTopic[] | "all";
}

/** NATS has reached its limit of consumers. It is worth trying again later. */
export class TooManySubscribersError extends Error {}

interface Delivery<Kind, Event> {
  kind: Kind;
  event: Event;
  subject: string;
  /** The event as it was published. */
  json: string;
}

export type LifecycleMessage =
  | Delivery<"rack.state", RackStateEvent>
  | Delivery<"switch.state", SwitchStateEvent>
  | Delivery<"switch.conditions", SwitchConditionsEvent>;

/** What comes to a subscriber that names its topics. */
export type SiteMessage =
  | LifecycleMessage
  | Delivery<"switch.details", SwitchDetailsEvent>
  | Delivery<"rack.holds", RackHoldsEvent>
  | Delivery<"rack.details", RackDetailsEvent>
  | Delivery<"switch.attention" | "rack.attention" | "site.attention", AttentionEvent>
  | Delivery<"switch.health" | "rack.health", HealthEvent>
  | Delivery<"switch.versions", VersionsEvent>;

/** For one `for await` loop. Leaving the loop closes the connection, as `close` does. */
export interface Subscription<Message = LifecycleMessage> extends AsyncIterable<Message> {
  close(): Promise<void>;
}
