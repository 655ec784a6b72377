// Runs `work` for objects that are woken or due, one task at a time for each object within this replica.
//
// This is also where overload is controlled. A task counts against the capacity for as long as it lasts, so a slow
// database or vault leaves the backlog in the timers and in JetStream. The one exception is a task that waits for a
// device that hangs: a limited number of those are parked, and stop counting, so that dead devices cannot starve the rest.
import { setMaxListeners } from "node:events";
import type { Timers } from "@signalbox/store";
import { currentTraces, NO_TRACES, type Traces, watchProgress, within } from "@signalbox/telemetry";
import type { Logger } from "pino";

export interface Task {
  stopping: AbortSignal;
  /** Awaits a call, and renews the object's lease meanwhile so that no other replica claims its timer. */
  during<Reply>(call: Promise<Reply>, waitsForDevice: boolean): Promise<Reply>;
}

/** Returns how soon the object is due again, if it has set a timer. */
export type Work = (id: string, task: Task) => Promise<number | null>;

export interface WorkLoopOptions {
  /** What a probe calls the loop when it has stalled. */
  name: string;
  log: Logger;
  timers: Timers;
  leaseMs: number;
  /** Timers are claimed only while fewer tasks than this are under way, not counting those that are parked. */
  capacity: number;
  /** The longest time between two readings of the timers, which other replicas set too. */
  sweepMs: number;
  work: Work;
}

export interface WorkLoop {
  /** Resolves when a task that began after this call has ended, or when the object's task is parked. */
  wake(id: string): Promise<void>;
  /** Has the timers read no later than this. */
  sweepIn(ms: number): void;
  stop(): Promise<void>;
}

interface Run {
  /** The traces of a wake-up that no task has begun for. */
  again: Traces | undefined;
  done: Promise<void>;
  /** Settles when the run no longer counts against the capacity. */
  released: PromiseWithResolvers<void>;
}

interface CallInFlight {
  taskStartedAt: number;
  startedAt: number;
  waitsForDevice: boolean;
  renewal?: Promise<void>;
}

/** Timers that fall due within this time of each other are claimed together. */
const MIN_SWEEP_GAP_MS = 10;
/** This many renewals fall within one lease, so that a late one does not lose it. */
const RENEWALS_PER_LEASE = 4;
/** How many tasks may be parked for each one that the capacity allows. */
const PARKED_PER_SLOT = 3;
/** A loop has stalled when it is this late in reading its timers. */
const STALLED_MS = 60_000;

export function startWorkLoop({ name, log, timers, leaseMs, capacity, sweepMs, work }: WorkLoopOptions): WorkLoop {
  const progress = watchProgress(name, sweepMs + STALLED_MS);
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  const active = new Map<string, Run>();
  const calls = new Map<string, CallInFlight>();
  const parked = new Set<string>();
  const freeSlots = (): number => capacity - active.size + parked.size;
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
      const room = freeSlots();
      const { ids, nextInMs } = room > 0 ? await timers.claim(room, leaseMs) : { ids: [], nextInMs: null };
      // A full loop reads no timers, but it is at work while it waits for calls, which have limits of their own.
      if (room > 0 || calls.size > 0) progress.made();
      // A task that is under way will notice for itself if its object has changed.
      for (const id of ids) if (!active.has(id)) void wake(id);
      backlog = ids.length >= room;
      nextMs = Math.min(sweepMs, nextInMs ?? sweepMs, backlog && freeSlots() > 0 ? 0 : sweepMs);
    } catch (error) {
      log.warn({ err: error }, "cannot read the timers");
    }
    sweepIn(Math.max(nextMs, MIN_SWEEP_GAP_MS));
  }

  function parkHangingTasks(): void {
    for (const [id, { startedAt, waitsForDevice }] of calls) {
      if (parked.size >= capacity * PARKED_PER_SLOT) return;
      if (!waitsForDevice || parked.has(id) || performance.now() - startedAt < leaseMs / 2) continue;
      parked.add(id);
      active.get(id)?.released.resolve();
      if (backlog) sweepIn(MIN_SWEEP_GAP_MS);
    }
  }

  let isRenewing = false;
  function renewLeases(): void {
    const startedBefore = performance.now() - leaseMs / RENEWALS_PER_LEASE;
    const due = [...calls].filter(([, { taskStartedAt }]) => taskStartedAt < startedBefore);
    if (isRenewing || due.length === 0) return;
    isRenewing = true;
    const renewal = timers
      .renew(
        due.map(([id]) => id),
        leaseMs,
      )
      .catch((error: unknown) => log.warn({ err: error }, "cannot renew the leases"))
      .finally(() => {
        isRenewing = false;
      });
    for (const [, call] of due) call.renewal = renewal;
  }

  const upkeep = setInterval(() => {
    parkHangingTasks();
    renewLeases();
  }, leaseMs / RENEWALS_PER_LEASE).unref();

  function taskFor(id: string): Task {
    const taskStartedAt = performance.now();
    return {
      stopping: stopping.signal,
      async during(call, waitsForDevice) {
        calls.set(id, { taskStartedAt, startedAt: performance.now(), waitsForDevice });
        try {
          return await call;
        } finally {
          const renewal = calls.get(id)?.renewal;
          calls.delete(id);
          parked.delete(id);
          // A renewal that landed after the task's commit would overwrite the timer that the commit sets.
          await renewal;
        }
      },
    };
  }

  async function runTasks(id: string, run: Run): Promise<void> {
    while (run.again && !stopping.signal.aborted) {
      const traces = run.again;
      run.again = undefined;
      try {
        const dueInMs = await within(traces, () => work(id, taskFor(id)));
        progress.made();
        if (dueInMs !== null) sweepIn(dueInMs);
      } catch (error) {
        log.error({ err: error, id }, "work failed, and is left to its timer");
      }
    }
    active.delete(id);
    run.released.resolve();
    if (backlog) sweepIn(MIN_SWEEP_GAP_MS);
  }

  function wake(id: string): Promise<void> {
    const running = active.get(id);
    if (running) {
      running.again = currentTraces();
      return running.released.promise;
    }
    const run: Run = { again: currentTraces(), done: Promise.resolve(), released: Promise.withResolvers() };
    active.set(id, run);
    run.done = runTasks(id, run);
    return run.released.promise;
  }

  sweepIn(0);
  return {
    wake,
    sweepIn,
    async stop(): Promise<void> {
      stopping.abort();
      progress.end();
      clearTimeout(timer);
      await sweeping;
      await Promise.all([...active.values()].map(({ done }) => done));
      clearInterval(upkeep);
    },
  };
}
