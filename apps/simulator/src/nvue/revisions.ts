// A revision's way from `apply` to its end, one revision of a switch at a time.
import { isDeepStrictEqual } from "node:util";
import { FaultKind, JobKind } from "@signalbox/proto/simulator";
import type { Fault } from "../faults.ts";
import type { Tray } from "../tray.ts";
import type { World } from "../world.ts";
import type { Issue, Revision } from "./config.ts";

const WORKING = ["verifying", "readying", "reloading"];

export function newRevision(world: World, tray: Tray): Revision {
  const { nvos } = tray;
  const number = ++nvos.revisionsMade;
  const id = world.faults.strike(FaultKind.NVUE_OTHER_BUILD, { trays: [tray] })
    ? `changeset/admin/${number}`
    : `${number}`;
  const revision = { id, tree: nvos.applied, state: "pending", issues: [] };
  nvos.revisions.set(id, revision);
  return revision;
}

export function save({ nvos }: Tray): void {
  nvos.startup = nvos.applied;
  for (const revision of nvos.revisions.values())
    if (revision.state === "applied") revision.state = "applied_and_saved";
}

export function apply(world: World, tray: Tray, revision: Revision, answersWarnings: boolean): void {
  const { nvos } = tray;
  const { queue } = nvos;
  const strike = (kind: FaultKind): Fault | undefined => world.faults.strike(kind, { trays: [tray] });
  /** A reboot ends whatever was under way. */
  const later = (run: () => void): void =>
    world.clock.after(world.duration(JobKind.NVUE_APPLY) / WORKING.length, () => nvos.queue === queue && run());

  function next(): void {
    queue.shift();
    queue[0]?.();
  }

  function end(state: string, issue?: Issue): void {
    revision.state = state;
    if (issue) revision.issues.push(issue);
    next();
  }

  function failAndRollBack({ message }: Fault): void {
    const rollback = { id: `rev_${revision.id}_apply_1/start`, tree: nvos.applied, state: "reloading", issues: [] };
    nvos.revisions.set(rollback.id, rollback);
    revision.state = "apply_fail";
    revision.issues.push(
      { severity: "error", code: "service_failed", message: message || "Unable to reload services" },
      { severity: "warning", code: "rollback", message: "Rolling back", data: { rollback_target: rollback.id } },
    );
    later(() => {
      rollback.state = "applied";
      next();
    });
  }

  function takeEffect(): void {
    nvos.applied = revision.tree;
    tray.record.nvueApplies++;
    const autoSaves = strike(FaultKind.NVUE_OTHER_BUILD);
    if (autoSaves) nvos.startup = nvos.applied;
    end(autoSaves ? "applied_and_saved" : "applied");
  }

  function rejection(): [state: string, issue: Issue] | undefined {
    const invalid = strike(FaultKind.NVUE_INVALID);
    if (invalid) {
      const data = { location: "system", reason: invalid.message || "a dependency is not met" };
      return ["invalid", { severity: "error", code: "config_invalid", message: "Config invalid", data }];
    }
    const warning = strike(FaultKind.NVUE_WARNING);
    if (!warning) return undefined;
    revision.issues.push({ severity: "warning", code: "ays", message: warning.message || "A service will restart" });
    if (answersWarnings) return undefined;
    return ["ays_fail", { severity: "error", code: "client_timeout", message: "Nobody answered the prompt" }];
  }

  function finish(): void {
    const stuck = strike(FaultKind.NVUE_APPLY_STUCK);
    if (stuck) {
      stuck.onClear.push(() => later(finish));
      return;
    }
    const rejected = rejection();
    const failure = !rejected && strike(FaultKind.NVUE_APPLY_FAILS);
    if (rejected) end(...rejected);
    else if (failure) failAndRollBack(failure);
    else takeEffect();
  }

  function work(step: number): void {
    revision.state = WORKING[step] as string;
    later(() => (step + 1 < WORKING.length ? work(step + 1) : finish()));
  }

  revision.state = "apply";
  queue.push(() => {
    if (!isDeepStrictEqual(revision.tree, nvos.applied)) return work(0);
    end("pending", { severity: "warning", code: "no_diff", message: "config apply executed with no config diff" });
  });
  if (queue.length === 1) queue[0]?.();
}
