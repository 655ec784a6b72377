// Runs `work` for objects that are woken or due, one run at a time for each object within this replica.
// Between replicas nothing is exclusive: work must be safe to do twice, which is also what makes a crash harmless.
import { setMaxListeners } from "node:events";
import type { ClaimDue } from "@signalbox/store";
import { currentTraces, NO_TRACES, type Traces, within } from "@signalbox/telemetry";
import type { Logger } from "pino";

export interface WorkLoopOptions {
  log: Logger;
  claimDue: ClaimDue;
  leaseMs: number;
  /** Timers are claimed only while fewer objects than this are being worked on, not counting those that hang. */
  capacity: number;
  /** The longest time between two looks at the timers, which other replicas set too. */
  sweepMs: number;
  /** Returns how soon the object is due again, if it has set a timer. */
  work(id: string, stopping: AbortSignal): Promise<number | null>;
}

export interface WorkLoop {
  /** Resolves when a run that began after this call has ended. */
  wake(id: string): Promise<void>;
  /** Has the timers looked at no later than this. */
  sweepIn(ms: number): void;
  stop(): Promise<void>;
}

interface Run {
  /** The traces of a wake-up that no run has begun for. */
  again: Traces | undefined;
  startedAt: number;
  done: Promise<void>;
}

/** Timers that fall due within this time of each other are claimed together. */
const MIN_SWEEP_GAP_MS = 10;
/** A run this old is waiting for something that does not answer, and must not keep other objects out. */
const HANGING_MS = 5_000;

export function startWorkLoop({ log, claimDue, leaseMs, capacity, sweepMs, work }: WorkLoopOptions): WorkLoop {
  const stopping = new AbortController();
  const active = new Map<string, Run>();
  setMaxListeners(0, stopping.signal);
  let timer: NodeJS.Timeout | undefined;
  let sweepAt = Number.POSITIVE_INFINITY;
  let sweeping = Promise.resolve();
  let backlog = false;

  function sweepIn(ms: number): void {
    const at = performance.now() + Math.max(ms, 0);
    if (at >= sweepAt || stopping.signal.aborted) return;
    clearTimeout(timer);
    sweepAt = at;
    timer = setTimeout(() => {
      sweepAt = Number.POSITIVE_INFINITY;
      sweeping = sweeping.then(() => within(NO_TRACES, sweep));
    }, ms);
  }

  async function sweep(): Promise<void> {
    let nextMs = sweepMs;
    try {
      const hangingBefore = performance.now() - HANGING_MS;
      const room = active.values().reduce((left, { startedAt }) => left - Number(startedAt > hangingBefore), capacity);
      const { ids, nextInMs } = room > 0 ? await claimDue(room, leaseMs) : { ids: [], nextInMs: null };
      // A run that is under way will notice for itself if its object has changed.
      for (const id of ids) if (!active.has(id)) void wake(id);
      backlog = ids.length >= room;
      nextMs = Math.min(sweepMs, nextInMs ?? sweepMs, backlog && active.size < capacity ? 0 : sweepMs);
    } catch (error) {
      log.warn({ err: error }, "cannot read the timers");
    }
    sweepIn(Math.max(nextMs, MIN_SWEEP_GAP_MS));
  }

  async function run(id: string, entry: Run): Promise<void> {
    while (entry.again && !stopping.signal.aborted) {
      const traces = entry.again;
      entry.again = undefined;
      try {
        const dueInMs = await within(traces, () => work(id, stopping.signal));
        if (dueInMs !== null) sweepIn(dueInMs);
      } catch (error) {
        log.error({ err: error, id }, "work failed, and is left to its timer");
      }
    }
    active.delete(id);
    if (backlog) sweepIn(MIN_SWEEP_GAP_MS);
  }

  function wake(id: string): Promise<void> {
    const running = active.get(id);
    if (running) {
      running.again = currentTraces();
      return running.done;
    }
    const entry = { again: currentTraces(), startedAt: performance.now(), done: Promise.resolve() };
    active.set(id, entry);
    entry.done = run(id, entry);
    return entry.done;
  }

  sweepIn(0);
  return {
    wake,
    sweepIn,
    async stop(): Promise<void> {
      stopping.abort();
      clearTimeout(timer);
      await sweeping;
      await Promise.all([...active.values()].map(({ done }) => done));
    },
  };
}
