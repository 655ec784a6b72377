// The one loop that runs every object: load, decide, call, commit.
//
// A wake-up names an object and nothing more, so a message, a timer and a restart all take this same path, and
// recovery has none of its own. A timer is claimed with a short lease, which is renewed while a call lasts, so a crash
// stalls an object for seconds only. A wake-up takes no lease, so two replicas may work on one object. That is safe
// because a commit holds only at the revision that was loaded, and a call that changes a device goes through a ledger.
import { setTimeout as sleep } from "node:timers/promises";
import { metrics } from "@opentelemetry/api";
import { createBatcher, isolatingFailures } from "@signalbox/batch";
import { type Bus, consumeWakeUps } from "@signalbox/bus";
import { backoffMs, errorMessage, type ObjectKind } from "@signalbox/model";
import { isRowError, type Timers } from "@signalbox/store";
import { annotate, continuing, currentTraceparent, inSpan, isTracing } from "@signalbox/telemetry";
import type { Logger } from "pino";
import { type Change, type CommitResult, LEASE_MS } from "./change.ts";
import type { Calls } from "./decision.ts";
import { loopMetrics } from "./loop-metrics.ts";
import { type Effect, type PassEnd, type PassLogic, PassTimeout, runPass, Unstorable } from "./pass.ts";
import { startWorkLoop, type Task } from "./work-loop.ts";

/** A kind of object. `load` and `commit` take many objects at a time, and answer in the order in which they were asked. */
export interface Reconciler<F, Patch, C extends Calls<C>, State = never> extends PassLogic<F, State, Patch, C> {
  /** Its name in logs, spans and metrics. */
  kind: string;
  /** How many objects are worked on at once, where the default would swamp the services that they call. */
  atOnce?: number;
  timers: Timers;
  /** Gives undefined for an object that has nothing more to do, and an Error for one that cannot be read. */
  load(ids: string[]): Promise<(F | undefined | Error)[]>;
  calls: C;
  /** The calls that wait for a device. One that hangs makes room for another object, up to a limit. */
  deviceCalls?: (keyof C)[];
  /** Writes each change with its timer. A call or a handler that throws gives a change with no patch. */
  commit(changes: Change<F, State, Patch>[]): Promise<(CommitResult<F> | Error)[]>;
  /** Runs after the commit that ends a pass, which took `ms` in all. */
  onCommitted?(end: PassEnd<F, State, Patch>, ms: number): void;
  /** Fields for the object's log lines and spans. */
  describe?(facts: F): Record<string, string>;
  /** Given for a kind that reports its tasks and their latency. */
  metricsPrefix?: string;
  /** Whether each task has a span. Routine polling has none, since it would bury the traces of requests. */
  isTraced?: boolean;
  /** The trace of the request that each object is serving, if any. Asked only while traces are collected. */
  traceparents?(ids: string[]): Promise<(string | undefined)[]>;
}

export interface ReconcilerOptions {
  log: Logger;
  /** Without it, work comes from the timers and the handle alone. */
  wakeUps?: { bus: Bus; kind: ObjectKind };
  /** The longest time between two readings of the timers, which other processes set too. */
  sweepMs: number;
  /** The timer of a wait that names no time of its own. */
  backstopMs?: number;
  /** How long the calls of one pass may take together. Without it, each call must have a limit of its own. */
  timeLimitMs?: number;
}

export interface ReconcilerHandle {
  /** Resolves when a task that began after this call has ended, or has been left waiting for a device. */
  wake(id: string): Promise<void>;
  /** Has the timers read no later than this. */
  sweepIn(ms: number): void;
  /** Begins no more passes, and resolves when those under way have made their calls and committed. */
  stop(): Promise<void>;
}

const BATCH = { maxSize: 250, concurrency: 2 };
/**
 * This many objects at once fill the batches. More would only wait in the services that they call, and time out there.
 */
const AT_ONCE = 500;
const BACKSTOP_MS = 30_000;
const CONFLICT_BACKOFF = { firstMs: 10, maxMs: 1_000 };
/** How often a change is offered to a locked row: for about half a minute, or for a second during a stop. */
const LOCKED_TRIES = { running: 45, stopping: 8 };

/** Starts the clock of a pass. The function it returns gives up on work that is not done when the time is over. */
function timeLimit(ms: number | undefined): <Result>(work: Promise<Result>) => Promise<Result> {
  if (ms === undefined) return (work) => work;
  const deadline = performance.now() + ms;
  return (work) => {
    const late = Promise.withResolvers<never>();
    const giveUp = (): void => late.reject(new PassTimeout(`the pass took longer than ${ms / 1000} s`));
    const timer = setTimeout(giveUp, Math.max(0, deadline - performance.now()));
    return Promise.race([work, late.promise]).finally(() => clearTimeout(timer));
  };
}

/** These come from a mistake in the program, so only their stack says what to mend. */
function isBug(error: unknown): boolean {
  return error instanceof TypeError || error instanceof RangeError || error instanceof ReferenceError;
}

export function startReconciler<F extends object, Patch, C extends Calls<C>, State = never>(
  reconciler: Reconciler<F, Patch, C, State>,
  { log, wakeUps, sweepMs, backstopMs = BACKSTOP_MS, timeLimitMs }: ReconcilerOptions,
): ReconcilerHandle {
  type End = PassEnd<F, State, Patch> | "stale";

  const { kind, timers, atOnce = AT_ONCE } = reconciler;
  const load = createBatcher<string, F | undefined>({ ...BATCH, run: reconciler.load });
  const commitOnce = createBatcher<Change<F, State, Patch>, CommitResult<F>>({
    ...BATCH,
    run: isolatingFailures(reconciler.commit, isRowError),
  });
  const traceparentOf =
    isTracing() && reconciler.traceparents && createBatcher({ ...BATCH, run: reconciler.traceparents });
  const traced: typeof inSpan = reconciler.isTraced ? inSpan : (_name, _options, work) => work();
  const passes = metrics.getMeter("reconciler").createCounter("signalbox_passes", {
    description: "Passes over an object, by how they ended",
  });

  /** The holder of a lock may leave the row as it was, so the same change is offered again and no call is repeated. */
  async function commit(change: Change<F, State, Patch>, { stopping }: Task): Promise<CommitResult<F>> {
    for (let tries = 1; ; tries++) {
      const result = await commitOnce({ ...change, traceparent: currentTraceparent() }).catch((error: unknown) => {
        throw isRowError(error) ? new Unstorable(errorMessage(error)) : error;
      });
      if (result !== "locked") return result;
      if (tries >= LOCKED_TRIES[stopping.aborted ? "stopping" : "running"]) throw new Error("its row stays locked");
      await sleep(backoffMs(tries, CONFLICT_BACKOFF));
    }
  }

  async function perform(facts: F, task: Task): Promise<End> {
    const inTime = timeLimit(timeLimitMs);
    const answer = async (effect: Effect<F, State, Patch, C>): Promise<unknown> => {
      if (effect.kind === "commit") return commit(effect.change, task);
      const { name, request } = effect;
      return task.during(inTime(reconciler.calls[name](request)), reconciler.deviceCalls?.includes(name) ?? false);
    };
    const pass = runPass(reconciler, facts, backstopMs);
    let step = pass.next();
    while (!step.done) {
      step = await answer(step.value).then(
        (reply) => pass.next(reply),
        (error: unknown) => pass.throw(error),
      );
    }
    return step.value;
  }

  function observedPass(id: string, facts: F, task: Task): Promise<End> {
    const fields = reconciler.describe?.(facts) ?? {};
    const attributes = Object.fromEntries(Object.entries(fields).map(([name, value]) => [`signalbox.${name}`, value]));
    return traced(`${kind} pass`, { attributes }, async () => {
      const startedAt = performance.now();
      const end = await perform(facts, task);
      const result = end === "stale" ? end : end.decision.kind;
      annotate({ "signalbox.verdict": result });
      passes.add(1, { kind, result });
      if (end === "stale") return end;

      const { change, thrown } = end;
      if (isBug(thrown)) log.error({ id, ...fields, err: thrown }, `a pass over a ${kind} met a bug`);
      else if (change.outcome.outcome === "error") log.warn({ id, ...fields }, change.outcome.err);
      if (result === "move" && typeof end.result === "object")
        log.debug({ id, ...reconciler.describe?.(end.result) }, "moved");
      reconciler.onCommitted?.(end, performance.now() - startedAt);
      return end;
    });
  }

  /** Makes pass after pass, until the object has set its timer or must be loaded again. */
  async function advance(id: string, loaded: F, task: Task): Promise<number | null | "stale" | "reload"> {
    for (let facts = loaded; !task.stopping.aborted; ) {
      const end = await observedPass(id, facts, task);
      if (end === "stale") return end;
      const { decision, change, result } = end;
      if (decision.kind !== "move" && decision.kind !== "continue") return change.dueInMs;
      if (typeof result === "string") return "reload";
      facts = result;
    }
    return null;
  }

  async function reconcile(id: string, task: Task): Promise<number | null> {
    const span = { startsTrace: true, attributes: { [`signalbox.${kind}.id`]: id } };
    for (let conflicts = 0; !task.stopping.aborted; ) {
      const facts = await load(id);
      if (!facts) break;
      // A timer may get to a request before its wake-up does, so the trace is read from the store.
      const requests = traceparentOf ? [await traceparentOf(id)] : undefined;
      const end = await continuing(requests, () => traced(`reconcile ${kind}`, span, () => advance(id, facts, task)));
      if (end === "stale") await sleep(backoffMs(++conflicts, CONFLICT_BACKOFF));
      else if (end !== "reload") return end;
    }
    return null;
  }

  const measured = reconciler.metricsPrefix === undefined ? undefined : loopMetrics(reconciler.metricsPrefix);
  const loop = startWorkLoop({
    name: `the ${kind} loop`,
    log,
    timers: { ...timers, claim: measured?.claiming(timers.claim) ?? timers.claim },
    leaseMs: LEASE_MS,
    capacity: atOnce,
    sweepMs,
    work: measured?.working(reconcile) ?? reconcile,
  });
  function onWakeUp(id: string): Promise<void> {
    measured?.woken();
    return loop.wake(id);
  }
  const stopWakeUps = wakeUps && consumeWakeUps(wakeUps.bus, wakeUps.kind, onWakeUp, atOnce);
  return {
    ...loop,
    async stop() {
      await stopWakeUps?.();
      await loop.stop();
    },
  };
}
