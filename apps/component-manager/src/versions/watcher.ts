// Keeps every switch's versions current, and reads them at once for an update that needs them (X40).
import { addAbortListener } from "node:events";
import { createBatcher } from "@signalbox/batch";
import { currentVersions, type VersionReading } from "@signalbox/model";
import { startReconciler } from "@signalbox/reconciler";
import type { ServiceContext } from "@signalbox/service";
import { inTransaction, requestVersions, timersOf } from "@signalbox/store";
import { switchVersions } from "@signalbox/store/site";
import { reportGauges } from "@signalbox/telemetry";
import { versionGauges } from "./gauges.ts";
import { observedIn, saveVersions, type VersionWrite } from "./records.ts";
import { decide, type VersionCalls } from "./schedule.ts";
import { createObserver, type Sources } from "./sources.ts";
import { loadSubjects, type Observation, type VersionSubject } from "./subjects.ts";

/** For whoever holds the switch's claim, or is about to. Trouble with the switch is part of the answer. */
export type ReadVersions = (switchId: string) => Promise<VersionReading>;

const BATCH = { maxSize: 250 };

export function startVersionWatcher(context: ServiceContext, sources: Sources, stopping: AbortSignal): ReadVersions {
  const { db, log, settings, onStop } = context;
  const observer = createObserver(context, sources);

  /** A stop does not wait for a reading, and must not pass for the switch's silence. */
  async function observe(subject: VersionSubject): Promise<Observation> {
    stopping.throwIfAborted();
    const stopped = Promise.withResolvers<never>();
    using _ = addAbortListener(stopping, () => stopped.reject(stopping.reason));
    return await Promise.race([stopped.promise, observer(subject)]);
  }

  const loop = startReconciler<VersionSubject, Observation, VersionCalls>(
    {
      kind: "versions",
      atOnce: 128,
      timers: timersOf(db, switchVersions, switchVersions.id),
      load: (ids) => loadSubjects(db, ids),
      decide: (subject) => decide(subject, settings.signalbox.versions.interval),
      deviceCalls: ["observe"],
      calls: { observe },
      async commit(changes) {
        const writes = changes.map(({ facts, patch, dueInMs }) => ({
          subject: facts,
          observation: patch,
          dueInMs: dueInMs ?? undefined,
        }));
        await inTransaction(db, (tx) => saveVersions(tx, writes));
        return changes.map(() => "committed");
      },
    },
    { log, sweepMs: 2_000 },
  );
  onStop(loop.stop);
  onStop(reportGauges(() => versionGauges(db)));

  const load = createBatcher({
    ...BATCH,
    async run(ids: string[]) {
      const found = await loadSubjects(db, ids);
      const lacking = ids.filter((_, index) => !found[index]);
      if (lacking.length === 0) return found;
      await requestVersions(db, lacking);
      return loadSubjects(db, ids);
    },
  });
  const save = createBatcher({
    ...BATCH,
    run: (writes: VersionWrite[]) => inTransaction(db, (tx) => saveVersions(tx, writes)),
  });

  return async (switchId) => {
    const subject = await load(switchId);
    if (!subject) return { versions: {}, problem: "the switch has no record" };
    // The loop is left to work out when the next reading is due.
    const observation = await save({ subject, observation: await observe(subject), dueInMs: 5_000 });
    if (!observation) return { versions: {}, problem: "the switch changed while it was being read", isUnasked: true };
    const { trouble } = observation;
    const versions = currentVersions(observedIn(observation, subject.now));
    return {
      versions,
      problem: trouble?.message,
      isSilent: trouble?.kind === "silent",
      isUnasked: trouble?.kind === "unasked",
    };
  };
}
