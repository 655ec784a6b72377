import type { Change, Reconciler } from "@signalbox/reconciler";
import type { ServiceContext } from "@signalbox/service";
import { creationStop, type Settings } from "@signalbox/service/settings";
import { timersOf } from "@signalbox/store";
import { explorations } from "@signalbox/store/site";
import { explorerCalls } from "./calls.ts";
import { commitExplorationWrites, type ExplorationWrite } from "./commit.ts";
import { decide, type ExplorerCalls } from "./decide.ts";
import type { Policy } from "./findings.ts";
import { type ExplorationSnapshot, loadExplorationSnapshots } from "./load.ts";

function policyOf(settings: Settings): Policy {
  const { site_explorer: explorer, signalbox } = settings;
  const stop = creationStop(settings);
  const creationOff = stop ? `switches are not created: ${stop} is ${explorer[stop]} in [site_explorer]` : undefined;
  // One summary tells both power and health, so it is read as often as either is wanted.
  return { intervalMs: Math.ceil(Math.min(signalbox.explorer.interval, signalbox.health.interval)), creationOff };
}

/** A pass that has found nothing only sets the timer. */
function writeOf({ facts, patch, dueInMs }: Change<ExplorationSnapshot, never, ExplorationWrite>): ExplorationWrite {
  if (patch) return patch;
  const dueAt = dueInMs === null ? null : new Date(facts.now.getTime() + dueInMs);
  return { before: facts, exploration: { ...facts.exploration, dueAt }, ports: [], lostPorts: [] };
}

export function explorer(
  context: ServiceContext,
  stopping: AbortSignal,
): Reconciler<ExplorationSnapshot, ExplorationWrite, ExplorerCalls> {
  const { db, log, settings } = context;
  const policy = policyOf(settings);

  function report({ before, exploration: { bmcMac, problem }, create }: ExplorationWrite): void {
    if (problem && problem !== before.exploration.problem) log.warn({ bmcMac }, problem);
    if (create) log.debug({ bmcMac, id: create.id }, "discovered a switch");
  }

  return {
    kind: "exploration",
    atOnce: 256,
    timers: timersOf(db, explorations, explorations.bmcMac),
    load: (bmcMacs) => loadExplorationSnapshots(db, bmcMacs),
    decide: (snapshot) => decide(snapshot, policy),
    calls: explorerCalls(context, stopping),
    deviceCalls: ["probe"],
    async commit(changes) {
      const results = await commitExplorationWrites(db, changes.map(writeOf));
      for (const result of results) if (typeof result === "object") report(result);
      return results.map((result) => (typeof result === "object" ? "committed" : result));
    },
  };
}
