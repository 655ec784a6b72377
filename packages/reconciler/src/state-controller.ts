// Runs a state machine on the reconciler, with NICo's settings and its metrics for each state.
import type { Bus } from "@signalbox/bus";
import type { ObjectKind, StateLabels } from "@signalbox/model";
import type { Logger } from "pino";
import type { Change, CommitResult } from "./change.ts";
import type { Calls } from "./decision.ts";
import { stateMetrics } from "./loop-metrics.ts";
import { type Reconciler, type ReconcilerHandle, startReconciler } from "./reconciler.ts";
import { type StateFacts, type StateMachine, stateLogic } from "./state-machine.ts";

export interface StateController<F extends StateFacts<State>, State, Patch, C extends Calls<C>>
  extends StateMachine<F, State, Patch, C>,
    Pick<Reconciler<F, Patch, C, State>, "atOnce" | "timers" | "load" | "traceparents" | "calls" | "deviceCalls"> {
  kind: ObjectKind;
  metrics: { prefix: string; labels(state: State): StateLabels; enteredAt(facts: F): Date };
  /** Writes each state with its history and its event, in one transaction. Gives the facts as they stand afterwards. */
  commit(changes: Change<F, State, Patch>[]): Promise<Exclude<CommitResult<F>, "committed">[]>;
}

export interface StateControllerOptions {
  bus: Bus;
  log: Logger;
  timing: { iteration_time: number; processor_dispatch_interval: number; max_object_handling_time: number };
}

const MIN_SWEEP_MS = 100;

export function startStateController<F extends StateFacts<State>, State, Patch, C extends Calls<C>>(
  controller: StateController<F, State, Patch, C>,
  { bus, log, timing }: StateControllerOptions,
): ReconcilerHandle {
  const { prefix, labels, enteredAt } = controller.metrics;
  const measured = stateMetrics(prefix);
  const reconciler: Reconciler<F, Patch, C, State> = {
    ...controller,
    ...stateLogic(controller),
    metricsPrefix: prefix,
    isTraced: true,
    describe: ({ record }) => ({ state: controller.label(record.state) }),
    onCommitted({ change: { facts, to }, result }, ms) {
      const from = labels(facts.record.state);
      measured.passed(from, ms);
      if (to === undefined) return;
      const after = typeof result === "string" ? undefined : result;
      const seconds = ((after ?? facts).now.getTime() - enteredAt(facts).getTime()) / 1000;
      measured.moved(from, seconds, after && labels(after.record.state));
    },
  };
  return startReconciler(reconciler, {
    log,
    wakeUps: { bus, kind: controller.kind },
    sweepMs: Math.max(MIN_SWEEP_MS, Math.min(timing.iteration_time, timing.processor_dispatch_interval)),
    backstopMs: timing.iteration_time,
    timeLimitMs: timing.max_object_handling_time,
  });
}
