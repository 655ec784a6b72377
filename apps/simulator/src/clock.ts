// Simulated time, with no timers. Nobody can see a job end except by asking, so every request first runs the events
// that have come due. An idle simulator therefore does nothing, whatever its size.

interface Event {
  due: number;
  order: number;
  run: () => void;
}

const before = (a: Event, b: Event): boolean => (a.due - b.due || a.order - b.order) < 0;

export class Clock {
  /** A binary heap, earliest first. */
  readonly #events: Event[] = [];
  #scheduled = 0;
  #offset = 0;
  #now = Date.now();

  /** During an event this is its due time, so that a chain of events does not drift with the polling. */
  get now(): number {
    return this.#now;
  }

  after(milliseconds: number, run: () => void): void {
    const event = { due: this.#now + milliseconds, order: this.#scheduled++, run };
    let at = this.#events.length;
    while (at > 0) {
      const parentAt = (at - 1) >> 1;
      const parent = this.#events[parentAt] as Event;
      if (before(parent, event)) break;
      this.#events[at] = parent;
      at = parentAt;
    }
    this.#events[at] = event;
  }

  advance(milliseconds: number): void {
    this.#offset += milliseconds;
    this.catchUp();
  }

  catchUp(): void {
    const target = Math.max(this.#now, Date.now() + this.#offset);
    for (let event = this.#events[0]; event && event.due <= target; event = this.#events[0]) {
      this.#removeFirst();
      this.#now = event.due;
      event.run();
    }
    this.#now = target;
  }

  #removeFirst(): void {
    const events = this.#events;
    const last = events.pop() as Event;
    if (events.length === 0) return;
    let at = 0;
    for (let childAt = 1; childAt < events.length; childAt = 2 * at + 1) {
      const right = events[childAt + 1];
      if (right && before(right, events[childAt] as Event)) childAt++;
      const child = events[childAt] as Event;
      if (before(last, child)) break;
      events[at] = child;
      at = childAt;
    }
    events[at] = last;
  }
}
