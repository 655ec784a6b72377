// What callers may hold at once. Each lane has its own allowance, so a viewer's calls never stand in an operator's way.
import { type Share, Tally } from "@signalbox/model";
import { exhausted } from "../refusals.ts";

const PLACES = { caller: 1024, source: 2048, all: 4096 };
const TURNS = { caller: 1, all: 2 };
const MAX_WAITING = 256;

export interface Holder {
  lane: string;
  name: string;
  /** The proxy that the call came through, or the address of a caller whose name nobody vouches for. */
  source: string;
}

const keyOf = (...parts: string[]): string => JSON.stringify(parts);

/** Calls that can stay open: streams, and whatever needs no certificate. */
export class Places {
  readonly #tally = new Tally();

  /** Refuses when there is no room. Returns the function that gives the places back. */
  take({ lane, name, source }: Holder, amount: number): () => void {
    const shares = [
      { key: keyOf(lane, source, name), most: PLACES.caller, whose: "one caller" },
      { key: keyOf(lane, source), most: PLACES.source, whose: "one proxy or address" },
      { key: keyOf(lane), most: PLACES.all, whose: "all callers together" },
    ];
    const full = this.#tally.full(shares, amount);
    if (full) throw exhausted(`too many streams are open; the limit for ${full.whose} is ${full.most}`);
    return this.#tally.take(shares, amount);
  }
}

interface Waiter {
  shares: Share[];
  admit(giveBack: () => void): void;
}

/** Large requests take turns, from their first byte to their answer. That bounds their memory and their share of the database. */
export class Turns {
  readonly #tally = new Tally();
  readonly #waiters = new Set<Waiter>();

  /** Resolves with the function that ends the turn. */
  async take({ lane, name, source }: Holder, signal: AbortSignal): Promise<() => void> {
    signal.throwIfAborted();
    const queue = [{ key: keyOf("waiting", lane, source, name), most: MAX_WAITING }];
    if (this.#tally.full(queue))
      throw exhausted(`too many large requests are waiting; the limit for one caller is ${MAX_WAITING}`);
    const shares = [
      { key: keyOf("turn", lane, source, name), most: TURNS.caller },
      { key: keyOf("turn", lane), most: TURNS.all },
    ];
    const { promise, resolve, reject } = Promise.withResolvers<() => void>();
    const waiter = { shares, admit: resolve };
    const leaveQueue = this.#tally.take(queue);
    signal.addEventListener("abort", () => this.#waiters.delete(waiter) && reject(signal.reason));
    this.#waiters.add(waiter);
    this.#admit();
    const giveBack = await promise.finally(leaveQueue);
    return () => {
      giveBack();
      // The caller goes to the back of the line, or two callers with many requests would keep a third waiting.
      for (const other of [...this.#waiters]) {
        if (other.shares[0]?.key === shares[0]?.key && this.#waiters.delete(other)) this.#waiters.add(other);
      }
      this.#admit();
    };
  }

  #admit(): void {
    for (const waiter of this.#waiters) {
      if (this.#tally.full(waiter.shares)) continue;
      this.#waiters.delete(waiter);
      waiter.admit(this.#tally.take(waiter.shares));
    }
  }
}
