import type { Reconciler } from "@signalbox/reconciler";
import type { ServiceContext } from "@signalbox/service";
import { type ResourceView, timersOf } from "@signalbox/store";
import { resources } from "@signalbox/store/site";
import { resourceCalls } from "./calls.ts";
import { commitResourceWrites } from "./commit.ts";
import { decide } from "./decide.ts";
import type { Report, ResourceCalls } from "./kind.ts";
import { writeFor } from "./progress.ts";
import { createSessions, loadResources } from "./sessions.ts";

function describe({ kind, name, owner, bmcMac }: ResourceView): { resource: string } {
  return { resource: `${kind}/${name} of ${owner.name || bmcMac}` };
}

export async function resourceReconciler(
  context: ServiceContext,
  stopping: AbortSignal,
): Promise<Reconciler<ResourceView, Report, ResourceCalls>> {
  const { db, log, settings } = context;
  const { check_interval, max_concurrency } = settings.signalbox.config;
  return {
    kind: "resource",
    // Half of these have a session, and half wait for one so that no session is idle. The others stay in the database.
    atOnce: 2 * max_concurrency,
    timers: timersOf(db, resources, resources.id),
    load: (ids) => loadResources(db, ids),
    decide: (view) => decide(view, check_interval),
    retries: (view) => view.retries,
    calls: await resourceCalls(context, createSessions(context, stopping)),
    commit: (changes) => commitResourceWrites(db, changes.map(writeFor)),
    onCommitted({ change, decision }) {
      // The reconciler logs retries, but a fault that is waited out would otherwise reach no log.
      const { facts, patch } = change;
      const earlier = facts.conditions?.find(({ type }) => type === "Ready");
      if (decision.kind === "wait" && patch?.status === "False" && patch.reason !== earlier?.reason)
        log.warn({ id: facts.id, ...describe(facts), reason: patch.reason }, patch.message);
    },
    describe,
    metricsPrefix: "signalbox_resource",
    isTraced: true,
  };
}
