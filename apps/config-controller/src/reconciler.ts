import { metrics } from "@opentelemetry/api";
import type { Reconciler } from "@signalbox/reconciler";
import { KIND_NAMES } from "@signalbox/resources";
import type { ServiceContext } from "@signalbox/service";
import { type ResourceView, timersOf } from "@signalbox/store";
import { resources } from "@signalbox/store/site";
import { commitResourceWrites } from "./commit.ts";
import { decide } from "./decide.ts";
import type { Report, ResourceCalls } from "./kind.ts";
import { repairedDrift, writeFor } from "./progress.ts";
import { loadResources } from "./sessions.ts";

function describe({ kind, name, owner, bmcMac }: ResourceView): { resource: string } {
  return { resource: `${kind}/${name} of ${owner.name || bmcMac}` };
}

export function resourceReconciler(
  context: ServiceContext,
  calls: ResourceCalls,
): Reconciler<ResourceView, Report, ResourceCalls> {
  const { db, log, settings } = context;
  const { check_interval, max_concurrency } = settings.signalbox.config;
  const repairs = metrics.getMeter("config-controller").createCounter("signalbox_drift_repairs", {
    description: "Times that a switch had left a spec that it had, and was brought back",
  });
  // An increase can only be seen in a series that was there before it.
  for (const kind of KIND_NAMES) repairs.add(0, { kind });
  return {
    kind: "resource",
    // Half of these have a session, and half wait for one so that no session is idle. The others stay in the database.
    atOnce: 2 * max_concurrency,
    timers: timersOf(db, resources, resources.id),
    load: (ids) => loadResources(db, ids),
    decide: (view) => decide(view, check_interval),
    retries: (view) => view.retries,
    calls,
    commit: (changes) => commitResourceWrites(db, changes.map(writeFor)),
    onCommitted({ change, decision }) {
      const { facts, patch } = change;
      const repaired = repairedDrift(facts, patch);
      if (repaired) {
        repairs.add(1, { kind: facts.kind });
        log.info(
          { id: facts.id, ...describe(facts), fields: repaired.fields.map(({ path }) => path) },
          "repaired drift",
        );
      }
      // The reconciler logs retries, but a fault that is waited out would otherwise reach no log.
      const earlier = facts.conditions?.find(({ type }) => type === "Ready");
      if (decision.kind === "wait" && patch?.status === "False" && patch.reason !== earlier?.reason)
        log.warn({ id: facts.id, ...describe(facts), reason: patch.reason }, patch.message);
    },
    describe,
    metricsPrefix: "signalbox_resource",
    isTraced: true,
  };
}
