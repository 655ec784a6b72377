// What one replica's loop has done, under NICo's names. Add these up over the replicas.
import { type Counter, type Histogram, metrics } from "@opentelemetry/api";
import type { StateLabels } from "@signalbox/model";
import type { ClaimDue } from "@signalbox/store";

const MILLISECONDS = { explicitBucketBoundaries: [5, 25, 100, 250, 1000, 2500, 10_000, 60_000] };
const SECONDS = { explicitBucketBoundaries: [1, 5, 15, 60, 300, 900, 3600, 7200, 86_400] };

type Work = (id: string, stopping: AbortSignal) => Promise<number | null>;

export interface LoopMetrics {
  passed(labels: StateLabels, ms: number): void;
  /** `to` is absent when the object was removed. */
  moved(from: StateLabels, seconds: number, to?: StateLabels): void;
  woken(): void;
  claiming(claimDue: ClaimDue): ClaimDue;
  working(work: Work): Work;
}

export function loopMetrics(prefix: string): LoopMetrics {
  const meter = metrics.getMeter("reconciler");
  const counter = (name: string, description: string): Counter =>
    meter.createCounter(`${prefix}_${name}`, { description });
  const histogram = (name: string, description: string): Histogram =>
    meter.createHistogram(`${prefix}_${name}`, {
      description,
      advice: name.endsWith("_seconds") ? SECONDS : MILLISECONDS,
    });

  const entered = counter("state_entered", "Transitions into a state");
  const exited = counter("state_exited", "Transitions out of a state");
  const timeInState = histogram("time_in_state_seconds", "How long a state lasted");
  const handlerLatency = histogram("handler_latency_in_state_milliseconds", "One pass, with its calls and its commit");
  const taskLatency = histogram("iteration_latency_milliseconds", "One task: the passes from a wake-up to a rest");
  const claimLatency = histogram("enqueuer_iteration_latency_milliseconds", "One look at the timers");
  const running = meter.createUpDownCounter(`${prefix}_object_tasks_running`, { description: "Tasks under way" });
  const tasks = {
    enqueued: counter("object_tasks_enqueued", "Wake-ups and timers"),
    dispatched: counter("object_tasks_dispatched", "Tasks begun"),
    completed: counter("object_tasks_completed", "Tasks ended, in any way"),
    requeued: counter("object_tasks_requeued", "Tasks that set a timer"),
    errored: counter("object_tasks_errored", "Tasks that could not load or commit their object"),
  };
  for (const instrument of [running, ...Object.values(tasks)]) instrument.add(0);

  return {
    passed: (labels, ms) => handlerLatency.record(ms, labels),
    moved(from, seconds, to) {
      exited.add(1, from);
      timeInState.record(seconds, from);
      if (to) entered.add(1, to);
    },
    woken: () => tasks.enqueued.add(1),
    claiming: (claimDue) => async (limit, leaseMs) => {
      const startedAt = performance.now();
      const claim = await claimDue(limit, leaseMs);
      claimLatency.record(performance.now() - startedAt);
      tasks.enqueued.add(claim.ids.length);
      return claim;
    },
    working: (work) => async (id, stopping) => {
      const startedAt = performance.now();
      tasks.dispatched.add(1);
      running.add(1);
      try {
        const dueInMs = await work(id, stopping);
        if (dueInMs !== null) tasks.requeued.add(1);
        return dueInMs;
      } catch (error) {
        tasks.errored.add(1);
        throw error;
      } finally {
        running.add(-1);
        tasks.completed.add(1);
        taskLatency.record(performance.now() - startedAt);
      }
    },
  };
}
