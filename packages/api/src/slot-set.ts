/** A set of small whole numbers, at a byte for each that could be in it. A thousand watchers each have two. */
export class SlotSet {
  size = 0;
  #marks = new Uint8Array(64);
  #cursor = 0;

  add(slot: number): void {
    if (slot >= this.#marks.length) {
      const marks = new Uint8Array(2 * slot);
      marks.set(this.#marks);
      this.#marks = marks;
    }
    if (!this.#marks[slot]) this.size++;
    this.#marks[slot] = 1;
  }

  delete(slot: number): boolean {
    if (!this.#marks[slot]) return false;
    this.#marks[slot] = 0;
    this.size--;
    return true;
  }

  /** Removes up to so many. It goes on from where it last stopped, so that none waits for ever. */
  take(most: number): number[] {
    const taken: number[] = [];
    while (this.size > 0 && taken.length < most) {
      const slot = this.#marks.indexOf(1, this.#cursor);
      this.#cursor = slot + 1;
      if (this.delete(slot)) taken.push(slot);
    }
    return taken;
  }

  *[Symbol.iterator](): Generator<number> {
    for (let slot = this.#marks.indexOf(1); slot >= 0; slot = this.#marks.indexOf(1, slot + 1)) yield slot;
  }
}
