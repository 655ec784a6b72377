// The one loop that every controller runs: load, check for a pause, decide, call, commit, and go straight on.
//
// A wake-up names an object and nothing more, so a message, a timer and a restart all take this same path, and
// recovery has none of its own. Objects are not leased to a replica: a commit holds only at the revision that was
// loaded, and a call that changes a device goes through a ledger, so two replicas on one object waste work but do
// no harm. Leases were rejected because every crash would then stall its objects for as long as the longest call.
import { setTimeout as sleep } from "node:timers/promises";
import { metrics } from "@opentelemetry/api";
import { createBatcher, isolatingFailures } from "@signalbox/batch";
import { type Bus, consumeWakeUps } from "@signalbox/bus";
import { errorMessage } from "@signalbox/model";
import { whyPaused } from "@signalbox/paused";
import { isRowError } from "@signalbox/store";
import { annotate, continuing, currentTraceparent, inSpan, isTracing } from "@signalbox/telemetry";
import type { Logger } from "pino";
import { type AnyCall, asCall, type Calls, type Decision, type Verdict } from "./decision.ts";
import { loopMetrics } from "./loop-metrics.ts";
import type { Change, Facts, Machine } from "./machine.ts";
import { announcement, changeFor, hold, LEASE_MS } from "./verdicts.ts";
import { startWorkLoop } from "./work-loop.ts";

export interface ReconcilerOptions {
  bus: Bus;
  log: Logger;
  timing: { iteration_time: number; processor_dispatch_interval: number; max_object_handling_time: number };
}

const BATCH = { maxSize: 250, concurrency: 2 };
/** Enough to fill batches. More would only wait in the services that they call, until they timed out and were repeated. */
const AT_ONCE = 500;
const MIN_SWEEP_MS = 100;
/** Gives a writer that holds the row time to finish. */
const STALE_PAUSE_MS = 10;

/** Starts the clock of a pass. The function it returns gives up on work that is not done when the time is over. */
function timeLimit(ms: number): <Result>(work: Promise<Result>) => Promise<Result> {
  const deadline = performance.now() + ms;
  return (work) => {
    const late = Promise.withResolvers<never>();
    const giveUp = (): void => late.reject(new Error(`the pass took longer than ${ms / 1000} s`));
    const timer = setTimeout(giveUp, Math.max(0, deadline - performance.now()));
    return Promise.race([work, late.promise]).finally(() => clearTimeout(timer));
  };
}

/** Returns the function that stops it, after the steps that are under way. */
export function startReconciler<F extends Facts<State>, State, Patch, C extends Calls<C>>(
  machine: Machine<F, State, Patch, C>,
  { bus, log, timing }: ReconcilerOptions,
): () => Promise<void> {
  type Step = { facts: F; verdict: Verdict<State, Patch> } | "stale";
  /** `restMs` is given when the object has no more to do for now. */
  type PassEnd = { next: F | "removed" | "stale"; restMs?: number | null };

  const load = createBatcher<string, F | undefined>({ ...BATCH, run: machine.load });
  const commit = createBatcher<Change<F, State, Patch>, F | "removed" | "stale">({
    ...BATCH,
    run: isolatingFailures(machine.commit, isRowError),
  });
  const traceparentOf = isTracing() && machine.traceparents && createBatcher({ ...BATCH, run: machine.traceparents });
  const passes = metrics.getMeter("reconciler").createCounter("signalbox_passes", {
    description: "Passes over an object, by how they ended",
  });

  const measured = loopMetrics(machine.metrics?.prefix ?? `signalbox_${machine.kind}`);

  function measure(facts: F, { next }: PassEnd, ms: number): void {
    if (!machine.metrics || next === "stale") return;
    const { labels, enteredAt } = machine.metrics;
    const from = labels(facts.record.state);
    measured.passed(from, ms);
    const secondsUntil = (end: Date): number => (end.getTime() - enteredAt(facts).getTime()) / 1000;
    if (next === "removed") measured.moved(from, secondsUntil(facts.now));
    else if (next.record.outcome?.outcome === "transition")
      measured.moved(from, secondsUntil(next.now), labels(next.record.state));
  }

  function guarded(facts: F, verdict: Verdict<State, Patch>): Verdict<State, Patch> {
    const { state } = facts.record;
    if (verdict.kind !== "move" || machine.allows(state, verdict.to)) return verdict;
    return { kind: "retry", error: `no edge leads from ${machine.label(state)} to ${machine.label(verdict.to)}` };
  }

  async function decide(loaded: F): Promise<Step> {
    let facts = loaded;
    const inTime = timeLimit(timing.max_object_handling_time);
    try {
      let decision: Decision<State, Patch, C> = machine.decide(facts);
      for (let call = asCall(decision); call; call = asCall(decision)) {
        const { name, request, key }: AnyCall<State, Patch, C> = call;
        if (key !== undefined && key !== facts.record.callKey) {
          const announced = await commit(announcement(facts, key));
          if (typeof announced === "string") return "stale";
          facts = announced;
        }
        decision = call.onReply(await inTime(machine.calls[name](request)));
      }
      return { facts, verdict: guarded(facts, decision as Verdict<State, Patch>) };
    } catch (error) {
      return { facts, verdict: { kind: "retry", error: errorMessage(error) } };
    }
  }

  async function conclude(id: string, facts: F, verdict: Verdict<State, Patch>): Promise<PassEnd> {
    const change = changeFor(facts, verdict, timing.iteration_time);
    change.traceparent = currentTraceparent();
    const next = await commit(change);
    annotate({ "signalbox.verdict": next === "stale" ? "stale" : verdict.kind });
    passes.add(1, { kind: machine.kind, result: next === "stale" ? "stale" : verdict.kind });
    if (next === "stale") return { next };
    if (verdict.kind === "move") log.debug({ id, state: machine.label(verdict.to) }, "moved");
    if (change.outcome.outcome === "error")
      log.warn({ id, state: machine.label(facts.record.state) }, change.outcome.err);
    return change.to === undefined ? { next, restMs: change.dueInMs } : { next };
  }

  async function pass(id: string, facts: F): Promise<PassEnd> {
    const paused = whyPaused(facts.record);
    if (paused !== undefined) {
      const next = await commit(hold(facts, paused));
      return next === "stale" ? { next } : { next, restMs: null };
    }
    const step = await decide(facts);
    if (step === "stale") return { next: "stale" };
    try {
      return await conclude(id, step.facts, step.verdict);
    } catch (error) {
      if (!isRowError(error)) throw error;
      // Left to its timer, the object would fail in the same way again and again, and never say why.
      return conclude(id, step.facts, { kind: "retry", error: `the result cannot be stored: ${errorMessage(error)}` });
    }
  }

  /** Pass after pass, until the object rests or somebody else has changed it. */
  async function advance(id: string, loaded: F, stopping: AbortSignal): Promise<number | null | "stale"> {
    for (let facts = loaded; !stopping.aborted; ) {
      const attributes = { "signalbox.state": machine.label(facts.record.state) };
      const startedAt = performance.now();
      const end = await inSpan(`${machine.kind} pass`, { attributes }, () => pass(id, facts));
      measure(facts, end, performance.now() - startedAt);
      const { next, restMs } = end;
      if (restMs !== undefined) return restMs;
      if (next === "stale") return next;
      if (next === "removed") break;
      facts = next;
    }
    return null;
  }

  async function reconcile(id: string, stopping: AbortSignal): Promise<number | null> {
    const span = { startsTrace: true, attributes: { [`signalbox.${machine.kind}.id`]: id } };
    for (;;) {
      const facts = await load(id);
      if (!facts) return null;
      // Not left to the wake-up, since a timer may get to a request first.
      const requests = traceparentOf ? [await traceparentOf(id)] : undefined;
      const end = await continuing(requests, () =>
        inSpan(`reconcile ${machine.kind}`, span, () => advance(id, facts, stopping)),
      );
      if (end !== "stale") return end;
      await sleep(STALE_PAUSE_MS);
    }
  }

  const { atOnce = AT_ONCE } = machine;
  const loop = startWorkLoop({
    log,
    claimDue: measured.claiming(machine.claimDue),
    leaseMs: LEASE_MS,
    capacity: atOnce,
    sweepMs: Math.max(MIN_SWEEP_MS, Math.min(timing.iteration_time, timing.processor_dispatch_interval)),
    work: measured.working(reconcile),
  });
  const stopWakeUps = consumeWakeUps(
    bus,
    machine.kind,
    (id) => {
      measured.woken();
      return loop.wake(id);
    },
    atOnce,
  );
  return async () => {
    await stopWakeUps();
    await loop.stop();
  };
}
