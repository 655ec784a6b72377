// One machine for every kind. The reconciler holds a paused resource back before `decide` is asked (P11).
import type { StateController } from "@signalbox/reconciler";
import type { ServiceContext } from "@signalbox/service";
import { type ResourceView, timersOf } from "@signalbox/store";
import { resources } from "@signalbox/store/site";
import { resourceCalls } from "./calls.ts";
import { commitResourceWrites } from "./commit.ts";
import { decide, type ResourceFacts } from "./decide.ts";
import type { Report, ResourceCalls } from "./kind.ts";
import { writeFor } from "./progress.ts";
import { createVisits, loadResources } from "./visits.ts";

export async function resourceMachine(
  context: ServiceContext,
  stopping: AbortSignal,
): Promise<StateController<ResourceFacts, string, Report, ResourceCalls>> {
  const { db, log, settings } = context;
  const visits = createVisits(context, stopping);

  /** A resource has no states. In their place it has the name by which the log knows it. */
  function factsOf(view: ResourceView): ResourceFacts {
    const state = `${view.kind}/${view.name} of ${view.owner.name || view.bmcMac}`;
    const record = { ...view, state, callKey: null, slaEndsAt: null };
    return { record, now: view.now, checkIntervalMs: settings.signalbox.config.check_interval };
  }

  return {
    kind: "resource",
    timers: visits.pacing(timersOf(db, resources, resources.id)),
    decide,
    calls: await resourceCalls(context, visits),
    deviceCalls: ["readCertificate", "readConfig", "writeConfig"],
    metrics: { prefix: "signalbox_resource", labels: () => ({ state: "", substate: "" }), enteredAt: ({ now }) => now },
    allows: () => false,
    label: (state) => state,
    load: async (ids) => (await loadResources(db, ids)).map((view) => view && factsOf(view)),
    async commit(changes) {
      const results = await commitResourceWrites(db, changes.map(writeFor));
      return results.map((result, index) => {
        if (typeof result === "string") return result;
        const facts = factsOf(result);
        const [earlier, ready] = [changes[index]?.facts.record.conditions?.[1], result.conditions?.[1]];
        if (ready?.status === "False" && ready.reason !== earlier?.reason && result.retries === 0)
          log.warn({ id: result.id, resource: facts.record.state, reason: ready.reason }, ready.message);
        return facts;
      });
    },
  };
}
