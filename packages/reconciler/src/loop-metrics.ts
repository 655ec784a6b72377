// What one replica's loop has done, under NICo's names. Add these up over the replicas.
import { type Counter, type Histogram, metrics } from "@opentelemetry/api";
import type { StateLabels } from "@signalbox/model";
import type { Timers } from "@signalbox/store";
import type { Work } from "./work-loop.ts";

const MILLISECONDS = { explicitBucketBoundaries: [5, 25, 100, 250, 1000, 2500, 10_000, 60_000] };
const SECONDS = { explicitBucketBoundaries: [1, 5, 15, 60, 300, 900, 3600, 7200, 86_400] };

function counter(name: string, description: string): Counter {
  return metrics.getMeter("reconciler").createCounter(name, { description });
}

function histogram(name: string, description: string): Histogram {
  const advice = name.endsWith("_seconds") ? SECONDS : MILLISECONDS;
  return metrics.getMeter("reconciler").createHistogram(name, { description, advice });
}

export interface StateMetrics {
  passed(labels: StateLabels, ms: number): void;
  /** `to` is absent when the object was removed. */
  moved(from: StateLabels, seconds: number, to?: StateLabels): void;
}

export function stateMetrics(prefix: string): StateMetrics {
  const entered = counter(`${prefix}_state_entered`, "Transitions into a state");
  const exited = counter(`${prefix}_state_exited`, "Transitions out of a state");
  const timeInState = histogram(`${prefix}_time_in_state_seconds`, "How long a state lasted");
  const latency = histogram(
    `${prefix}_handler_latency_in_state_milliseconds`,
    "One pass, with its calls and its commit",
  );
  return {
    passed: (labels, ms) => latency.record(ms, labels),
    moved(from, seconds, to) {
      exited.add(1, from);
      timeInState.record(seconds, from);
      if (to) entered.add(1, to);
    },
  };
}

export interface LoopMetrics {
  woken(): void;
  claiming(claim: Timers["claim"]): Timers["claim"];
  working(work: Work): Work;
}

export function loopMetrics(prefix: string): LoopMetrics {
  const taskLatency = histogram(
    `${prefix}_iteration_latency_milliseconds`,
    "One task: the passes from a wake-up until the object waits or is idle",
  );
  const claimLatency = histogram(`${prefix}_enqueuer_iteration_latency_milliseconds`, "One reading of the timers");
  const running = metrics
    .getMeter("reconciler")
    .createUpDownCounter(`${prefix}_object_tasks_running`, { description: "Tasks under way" });
  const tasks = {
    enqueued: counter(`${prefix}_object_tasks_enqueued`, "Wake-ups and timers"),
    dispatched: counter(`${prefix}_object_tasks_dispatched`, "Tasks begun"),
    completed: counter(`${prefix}_object_tasks_completed`, "Tasks ended, in any way"),
    requeued: counter(`${prefix}_object_tasks_requeued`, "Tasks that set a timer"),
    errored: counter(`${prefix}_object_tasks_errored`, "Tasks that could not load or commit their object"),
  };
  for (const instrument of [running, ...Object.values(tasks)]) instrument.add(0);

  return {
    woken: () => tasks.enqueued.add(1),
    claiming: (claimDue) => async (limit, leaseMs) => {
      const startedAt = performance.now();
      const claim = await claimDue(limit, leaseMs);
      claimLatency.record(performance.now() - startedAt);
      tasks.enqueued.add(claim.ids.length);
      return claim;
    },
    working: (work) => async (id, task) => {
      const startedAt = performance.now();
      tasks.dispatched.add(1);
      running.add(1);
      try {
        const dueInMs = await work(id, task);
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
