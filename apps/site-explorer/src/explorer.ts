import type { Change, Reconciler } from "@signalbox/reconciler";
import type { ServiceContext } from "@signalbox/service";
import type { Settings } from "@signalbox/service/settings";
import { timersOf } from "@signalbox/store";
import { explorations } from "@signalbox/store/site";
import { explorerCalls } from "./calls.ts";
import { commitExplorationWrites, type ExplorationWrite } from "./commit.ts";
import { decide, type ExplorerCalls } from "./decide.ts";
import type { Policy } from "./findings.ts";
import { type ExplorationSnapshot, loadExplorationSnapshots } from "./load.ts";

function policyOf({ site_explorer: explorer, signalbox }: Settings): Policy {
  const off = [
    !explorer.enabled && "enabled is false",
    !explorer.create_switches && "create_switches is false",
    explorer.switches_created_per_run === 0 && "switches_created_per_run is 0",
  ].find(Boolean);
  const creationOff = off ? `switches are not created: ${off} in [site_explorer]` : undefined;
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
