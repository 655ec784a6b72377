/** One limit that a holder counts against, such as that of a caller or that of all callers together. */
export interface Share {
  key: string;
  most: number;
}

/** Counts what is held at once. Nothing is remembered of a share that holds nothing. */
export class Tally {
  readonly #held = new Map<string, number>();

  /** The first of the shares that has no room for the amount. */
  full<One extends Share>(shares: readonly One[], amount = 1): One | undefined {
    return shares.find(({ key, most }) => (this.#held.get(key) ?? 0) + amount > most);
  }

  /** Returns the function that gives the amount back. Calling that again does nothing. */
  take(shares: readonly Share[], amount = 1): () => void {
    let isHeld = true;
    this.#add(shares, amount);
    return () => {
      if (isHeld) this.#add(shares, -amount);
      isHeld = false;
    };
  }

  #add(shares: readonly Share[], amount: number): void {
    for (const { key } of shares) {
      const held = (this.#held.get(key) ?? 0) + amount;
      if (held === 0) this.#held.delete(key);
      else this.#held.set(key, held);
    }
  }
}
