// A service's connections to NATS, which can move to another login while it runs.
//
// Connecting again in place would drop the replies and requests that arrive in the gap. So the new login's connections
// are opened beside the old ones, and those are closed only when the work that began on them has ended.
import { setTimeout as sleep } from "node:timers/promises";
import type { Subscription, SubscriptionOptions } from "@nats-io/transport-node";
import type { Logger } from "pino";
import { type BusLogins, type BusOptions, briefly, type Link, openLink } from "./connection.ts";

/** For the other servers of a cluster to learn of the new subscriptions. */
const SPREAD_MS = 1_000;
/** Longer than a request to JetStream waits for its answer. */
const JETSTREAM_MS = 6_000;

type Account = "internal" | "events";

export type BusSubscription = Pick<Subscription, "unsubscribe" | "drain">;

/** Its connections are those of the newest login, so take them for each piece of work and do not keep them. */
export interface Bus extends Readonly<Link> {
  /** How many servers of a cluster hold a stream that we create. */
  streamReplicas: number;
  eventsPerSubject: number;
  log: Logger;
  /** Rises with every lost connection, after which the server may lack messages that it had acknowledged. */
  interruptions(): number;
  /** It moves with the login. Without a queue, a message may come twice meanwhile. */
  subscribe(account: Account, subject: string, options: SubscriptionOptions): BusSubscription;
  /** Keeps the connections on which `work` began open until it has ended. */
  holding<Result>(work: Promise<Result>): Promise<Result>;
  /** Aborts when the present connections cease to be the newest. */
  untilMoved(): AbortSignal;
  /** Rejects, and changes nothing, unless NATS takes the logins and they pass `check`. */
  logIn(logins: BusLogins, check?: (link: Link) => Promise<void>): Promise<void>;
}

export async function connectBus(options: BusOptions, name: string, log: Logger): Promise<Bus> {
  let interruptions = 0;
  const open = (logins: BusLogins): Promise<Link> =>
    openLink({ ...options, ...logins }, name, log, () => interruptions++);
  let link = await open({});
  let moved = new AbortController();
  const closed = new AbortController();
  const links = new Set([link]);
  const underWay = new Set<Promise<unknown>>();
  const subscriptions = new Set<{ make(): Subscription; made: Subscription[] }>();

  async function close(one: Link): Promise<void> {
    if (links.delete(one)) await one.close();
  }

  async function leave(old: Link, left: Subscription[]): Promise<void> {
    const pause = (ms: number): Promise<void> => sleep(ms, undefined, { signal: closed.signal });
    await briefly([link.internal.flush(), link.events.flush()]);
    await pause(SPREAD_MS);
    await briefly(left.map((subscription) => subscription.drain()));
    await Promise.all([pause(JETSTREAM_MS), Promise.allSettled([...underWay])]);
    await close(old);
  }

  return {
    get internal() {
      return link.internal;
    },
    get streams() {
      return link.streams;
    },
    get events() {
      return link.events;
    },
    streamReplicas: options.stream_replicas ?? 1,
    eventsPerSubject: options.eventsPerSubject ?? 250,
    log,
    isConnected: () => link.isConnected(),
    interruptions: () => interruptions,
    untilMoved: () => moved.signal,
    subscribe(account, subject, how) {
      const make = (): Subscription => link[account].subscribe(subject, how);
      const entry = { make, made: [make()] };
      subscriptions.add(entry);
      const end = (): Subscription[] => {
        subscriptions.delete(entry);
        return entry.made.filter((one) => !one.isClosed() && !one.isDraining());
      };
      return {
        unsubscribe() {
          for (const one of end()) one.unsubscribe();
        },
        drain: async () => void (await Promise.all(end().map((one) => one.drain()))),
      };
    },
    holding(work) {
      underWay.add(work);
      return work.finally(() => underWay.delete(work));
    },
    async logIn({ user, password, events }, check) {
      const next = await open({ user, password, events });
      try {
        await check?.(next);
        closed.signal.throwIfAborted();
      } catch (error) {
        await next.close();
        throw error;
      }
      const [old, left] = [link, [...subscriptions].flatMap(({ made }) => made.slice(-1))];
      link = next;
      links.add(next);
      for (const entry of subscriptions) entry.made = [...entry.made.filter((one) => !one.isClosed()), entry.make()];
      moved.abort();
      moved = new AbortController();
      // It rejects only when the whole bus is closed, and the old connections with it.
      leave(old, left).catch(() => {});
    },
    async close() {
      closed.abort();
      await Promise.all([...links].map(close));
    },
  };
}
