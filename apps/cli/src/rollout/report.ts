import { type Client, waitForRollout } from "@signalbox/client";
import type { Rollout } from "@signalbox/proto/api";
import { EXIT_FAILED, EXIT_UNFINISHED } from "../kit/errors.ts";
import type { WaitingOptions } from "../kit/options.ts";
import { note, print, printJson } from "../kit/output.ts";
import { rolloutLines, waitText } from "./describe.ts";

export function show(json: boolean, rollout: Rollout): void {
  if (json) printJson(rollout);
  else print(rolloutLines(rollout));
}

/** With `--wait`, the exit status is 0 only if the rollout ends in one of the `wanted` states, and is not partial. */
export async function report(
  client: Client,
  options: WaitingOptions & { json: boolean },
  first: Rollout,
  wanted = ["succeeded"],
): Promise<void> {
  if (!options.wait) return show(options.json, first);
  const last = await waitForRollout(client, first.id, {
    timeoutMs: options.timeout,
    onChange({ rackId, state, message }, { counts, racks }) {
      const ended = racks.length - (counts.waiting ?? 0) - (counts.running ?? 0);
      note(`[${ended}/${racks.length}] ${rackId}: ${state}${message ? `: ${message}` : ""}`);
    },
    onWait(rollout) {
      if (rollout.waitingFor?.code !== "readings") note(`Waiting for ${waitText(rollout)}`);
    },
  });
  if (last.state === "running") note("Stopped waiting. The rollout goes on.");
  const isPartial = last.phase === "partial";
  if (isPartial) note(`Not every rack was updated: ${last.message}.`);
  if (isPartial || !wanted.includes(last.state))
    process.exitCode = last.state === "running" ? EXIT_UNFINISHED : EXIT_FAILED;
  show(options.json, (await client.rollouts.getRollout({ id: last.id, withUpdate: true })).rollout as Rollout);
}
