// Carries out the steps that `nextStep` decides on.
import { dealWaves, describeWindow, nextOpening, type Window } from "@signalbox/model";
import { countOf, failuresLeft, type Step, whyStopped } from "@signalbox/rollouts";
import { findOperations, findRolloutRacks, type RackCount, type RolloutRack, saveRolloutRacks } from "@signalbox/store";
import { checkWave } from "./check.ts";
import type { Pass, Rest } from "./pass.ts";
import { takeRacks } from "./take.ts";

export async function settleRunning({ tx, rollout: { id } }: Pass): Promise<void> {
  const running = await findRolloutRacks(tx, id, { state: "running" });
  const operations = await findOperations(tx, { ids: running.flatMap(({ operationId }) => operationId ?? []) });
  const byId = new Map(operations.map((operation) => [operation.id, operation]));
  const ended = running.flatMap((row): RolloutRack[] => {
    const { state = "failed", message = "its operation is no longer on record" } =
      byId.get(row.operationId ?? "") ?? {};
    if (state === "pending" || state === "running") return [];
    if (state === "cancelled") return [{ ...row, state: "skipped", reason: "cancelled", message }];
    return [{ ...row, state, reason: state === "failed" ? "cycleFailed" : null, message }];
  });
  await saveRolloutRacks(tx, id, ended);
}

async function skipRest({ tx, rollout }: Pass): Promise<void> {
  const reason = rollout.cancelledBy === null ? "stopped" : "cancelled";
  const skipped = { state: "skipped", reason, message: `the rollout was ${whyStopped(rollout)}` } as const;
  const rows = await findRolloutRacks(tx, rollout.id, { state: "waiting" });
  await saveRolloutRacks(
    tx,
    rollout.id,
    rows.map((row) => ({ ...row, ...skipped })),
  );
}

async function deal({ tx, rollout }: Pass, counts: RackCount[]): Promise<void> {
  rollout.wave = Math.max(1, rollout.wave);
  const rows = await findRolloutRacks(tx, rollout.id, { state: "waiting" });
  const total = countOf(counts, {}) - countOf(counts, { state: "skipped" });
  const waves = dealWaves(rollout.waves, rows.length, total, rollout.wave);
  const moved = rows.flatMap((row, index) =>
    row.wave === waves[index] ? [] : { ...row, wave: waves[index] as number },
  );
  await saveRolloutRacks(tx, rollout.id, moved);
}

function windowWait({ rollout: { window, waitingFor }, now }: Pass): Rest {
  const known = waitingFor?.code === "window" && new Date(waitingFor.until ?? 0) > now;
  const until = known ? waitingFor.until : nextOpening(window as Window, now)?.toISOString();
  return { wait: { code: "window", message: `its window, ${describeWindow(window as Window)}`, until } };
}

/** Undefined when the rollout can decide again at once. */
export async function takeStep(pass: Pass, step: Step, counts: RackCount[]): Promise<Rest | undefined> {
  const { rollout, now } = pass;
  switch (step.kind) {
    case "end":
    case "finishRacks":
      return {};
    case "pause":
      return { wait: { code: "pause", message: "a person to resume it" } };
    case "window":
      return windowWait(pass);
    case "soak":
      return {
        wait: { code: "soak", message: `the soak of wave ${rollout.wave}`, until: rollout.soakEndsAt?.toISOString() },
      };
    case "take":
      return takeRacks(pass, step.room, failuresLeft(rollout, counts));
    case "check":
      return checkWave(pass);
    case "skipRest":
      await skipRest(pass);
      break;
    case "deal":
      await deal(pass, counts);
      break;
    case "stop":
      rollout.stop = { ...step.stop, at: now.toISOString() };
      break;
    case "beginSoak":
      rollout.soakEndsAt = new Date(now.getTime() + (rollout.soakMs ?? 0));
      break;
    case "nextWave":
      rollout.wave++;
  }
  return undefined;
}
