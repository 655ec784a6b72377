// The watches of one kind of object. An event only names an object, whose record is then read and encoded once for all
// of them. So a slow watcher costs a mark for each object, not a queue of events.
import { setTimeout as sleep } from "node:timers/promises";
import type { Bus } from "@signalbox/bus";
import { LIFECYCLE_PREFIX, unescapeToken } from "@signalbox/model";
import { SlotSet } from "./slot-set.ts";

/** Changes that come within this time of each other are merged. Each message costs a write, so many watchers wait longer. */
const GATHER_MS = { least: 50, perWatcher: 0.25 };
/** So that a crowd of new watchers does not hold up the changes for the others. */
const LISTINGS_PER_ROUND = 32;
const IDS_PER_READ = 500;

export interface Watched<Criteria, View> {
  kind: "switch" | "rack";
  perMessage: number;
  findIds(criteria: Criteria): Promise<string[]>;
  /** Those that exist, by id. */
  read(ids: string[]): Promise<[string, View][]>;
  /** Agrees with `findIds`, except that it need not look at `ids`. */
  matches(view: View, criteria: Criteria): boolean;
  /** A response with only these fields. Protobuf reads several in a row as one. */
  encode(found: View[], rest?: { removedIds: string[]; synced: boolean }): Uint8Array;
}

interface Watcher<Criteria> {
  criteria: Criteria;
  /** The same for equal criteria. */
  key: string;
  /** When the filter names objects, no others are read. */
  named: Set<string> | undefined;
  /** At first, and whenever events may have been missed, everything is read. */
  mustList: boolean;
  /** What is left of the first listing, in order of id. */
  listing: Uint32Array;
  changed: SlotSet;
  sent: SlotSet;
  synced: boolean;
  /** Set while it is ready for a message. */
  next?: PromiseWithResolvers<Buffer | undefined>;
}

/** Lasts while it has watchers. All reads are made in turn, so no watcher is sent an older record after a newer one. */
class Feed<Criteria, View> {
  readonly watchers = new Set<Watcher<Criteria>>();
  readonly #bus: Bus;
  readonly #watched: Watched<Criteria, View>;
  readonly #ids: string[] = [];
  readonly #slots = new Map<string, number>();
  #interruptions: number | undefined;
  #rest = new AbortController();

  constructor(bus: Bus, watched: Watched<Criteria, View>) {
    this.#bus = bus;
    this.#watched = watched;
  }

  /** Resolves with the watcher's next message. */
  next(watcher: Watcher<Criteria>): Promise<Buffer | undefined> {
    watcher.next = Promise.withResolvers();
    if (this.#isBehind(watcher)) this.#rest.abort();
    return watcher.next.promise;
  }

  async run(): Promise<void> {
    const subscription = this.#bus.subscribe("events", `${LIFECYCLE_PREFIX}.${this.#watched.kind}.*.*`, {
      callback: (error, message) => {
        if (!error) this.#noteChange(unescapeToken(message.subject.split(".")[3] ?? ""));
      },
    });
    try {
      while (this.watchers.size > 0) {
        this.#rest = new AbortController();
        await this.#round();
        if (this.#ready().some((watcher) => this.#isBehind(watcher))) this.#rest.abort();
        const restMs = Math.max(GATHER_MS.least, GATHER_MS.perWatcher * this.watchers.size);
        await sleep(restMs, undefined, { signal: this.#rest.signal }).catch(() => sleep(1));
      }
    } finally {
      subscription.unsubscribe();
    }
  }

  #isBehind({ synced, mustList, changed }: Watcher<Criteria>): boolean {
    return !synced || mustList || changed.size >= this.#watched.perMessage;
  }

  #ready(): Watcher<Criteria>[] {
    return [...this.watchers].filter(({ next }) => next);
  }

  #slotOf(id: string): number {
    const slot = this.#slots.get(id) ?? this.#ids.push(id) - 1;
    this.#slots.set(id, slot);
    return slot;
  }

  #noteChange(id: string | undefined): void {
    if (!id) return;
    const slot = this.#slotOf(id);
    for (const { named, changed } of this.watchers) if (!named || named.has(id)) changed.add(slot);
  }

  async #round(): Promise<void> {
    await this.#noticeInterruption();
    const unlisted = Map.groupBy(
      this.#ready().filter(({ mustList }) => mustList),
      ({ key }) => key,
    );
    for (const group of unlisted.values().take(LISTINGS_PER_ROUND)) await this.#list(group).catch(failing(group));
    const due = this.#ready().filter(({ mustList, synced, changed }) => !mustList && (!synced || changed.size > 0));
    await this.#serve(due).catch(failing(due));
  }

  async #noticeInterruption(): Promise<void> {
    const bus = this.#bus;
    if (this.#interruptions !== undefined && (this.#interruptions === bus.interruptions() || !bus.isConnected()))
      return;
    this.#interruptions = bus.interruptions() - Number(!bus.isConnected());
    for (const watcher of this.watchers) watcher.mustList = true;
    // A flush fails only if the connection is lost again, which the next round notices.
    if (bus.isConnected()) await bus.events.flush().catch(() => {});
  }

  /** For watchers with the same criteria. */
  async #list(group: Watcher<Criteria>[]): Promise<void> {
    const ids = await this.#watched.findIds((group[0] as Watcher<Criteria>).criteria);
    const slots = Uint32Array.from(ids, (id) => this.#slotOf(id));
    for (const watcher of group) {
      watcher.mustList = false;
      for (const slot of watcher.sent) watcher.changed.add(slot);
      if (watcher.synced) for (const slot of slots) watcher.changed.add(slot);
      else watcher.listing = slots;
    }
  }

  #takeBatch(watcher: Watcher<Criteria>): number[] {
    const { perMessage } = this.#watched;
    if (watcher.synced) return watcher.changed.take(perMessage);
    const batch = [...watcher.listing.subarray(0, perMessage)];
    watcher.listing = watcher.listing.subarray(perMessage);
    return batch;
  }

  async #serve(watchers: Watcher<Criteria>[]): Promise<void> {
    const { read, matches, encode } = this.#watched;
    const batches = new Map(watchers.map((watcher) => [watcher, this.#takeBatch(watcher)]));
    const wanted = [...new Set([...batches.values()].flat())].map((slot) => this.#ids[slot] as string);
    const found = new Map<number, { view: View; bytes?: Uint8Array }>();
    for (let from = 0; from < wanted.length; from += IDS_PER_READ)
      for (const [id, view] of await read(wanted.slice(from, from + IDS_PER_READ)))
        found.set(this.#slotOf(id), { view });

    for (const [watcher, batch] of batches) {
      const parts: Uint8Array[] = [];
      const removedIds: string[] = [];
      for (const slot of batch) {
        const one = found.get(slot);
        if (one && matches(one.view, watcher.criteria)) {
          one.bytes ??= encode([one.view]);
          parts.push(one.bytes);
          watcher.sent.add(slot);
        } else if (watcher.sent.delete(slot)) removedIds.push(this.#ids[slot] as string);
      }
      const completesListing = !watcher.synced && watcher.listing.length === 0;
      watcher.synced ||= completesListing;
      if (!completesListing && parts.length + removedIds.length === 0) continue;
      watcher.next?.resolve(Buffer.concat([...parts, encode([], { removedIds, synced: watcher.synced })]));
      watcher.next = undefined;
    }
  }
}

/** Returns a `catch` handler that ends these watches with the error. */
function failing(watchers: Iterable<Watcher<unknown>>): (error: unknown) => void {
  return (error) => {
    for (const watcher of watchers) {
      watcher.next?.reject(error);
      watcher.next = undefined;
    }
  };
}

/** Its messages are already encoded. */
export type OpenWatch<Criteria> = (criteria: Criteria, ended: AbortSignal) => AsyncGenerator<Buffer>;

export function sharedWatch<Criteria extends { ids?: string[] }, View>(
  bus: Bus,
  watched: Watched<Criteria, View>,
): OpenWatch<Criteria> {
  let current: Feed<Criteria, View> | undefined;
  return async function* (criteria, ended) {
    const watcher: Watcher<Criteria> = {
      criteria,
      key: JSON.stringify(criteria),
      named: criteria.ids && new Set(criteria.ids),
      mustList: true,
      listing: new Uint32Array(),
      changed: new SlotSet(),
      sent: new SlotSet(),
      synced: false,
    };
    const feed = current ?? new Feed(bus, watched);
    feed.watchers.add(watcher);
    if (!current) feed.run().catch(failing(feed.watchers));
    current = feed;
    ended.addEventListener("abort", () => watcher.next?.resolve(undefined));
    try {
      while (!ended.aborted) {
        const message = await feed.next(watcher);
        if (message) yield message;
      }
    } finally {
      feed.watchers.delete(watcher);
      if (feed.watchers.size === 0) current = undefined;
    }
  };
}
