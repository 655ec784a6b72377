import { type Client, listRollouts, waitForRollout } from "@signalbox/client";
import type { Rollout, RolloutRack } from "@signalbox/proto/api";
import { CliError, EXIT_FAILED, EXIT_UNFINISHED } from "../kit/errors.ts";
import { PROGRAM } from "../kit/invocation.ts";
import type { SelectionOptions, WaitingOptions } from "../kit/options.ts";
import { type Columns, details, note, print, printJson, printList, table } from "../kit/output.ts";
import { confirm } from "../kit/prompt.ts";
import type { Session } from "../kit/session.ts";
import { age, count, someOf, timeAndAge } from "../kit/text.ts";
import { rackFilterOf } from "../rack/views.ts";
import { type WorkOptions, workOf } from "../rack/work.ts";
import { updateLines } from "../versions/describe.ts";

interface StartOptions extends WorkOptions, SelectionOptions {
  maxConcurrent: number;
  maxFailures: number;
  skipUnavailable?: boolean;
}

const RACK_COLUMNS: Columns<RolloutRack> = {
  RACK: ({ rackId }) => rackId,
  STATE: ({ state }) => state,
  OPERATION: ({ operationId }) => operationId,
  DETAIL: ({ message }) => message,
};

function show(json: boolean, rollout: Rollout): void {
  if (json) {
    printJson(rollout);
    return;
  }
  const summary = details({
    Rollout: rollout.id,
    State: rollout.id ? rollout.state : "dry run",
    Progress: rollout.message,
    Limits: `${count(rollout.maxConcurrent, "rack")} at once, stopping at ${count(rollout.maxFailures, "failure")}`,
    Requested: rollout.id && `by ${rollout.requester} at ${timeAndAge(rollout.requestedAt)}`,
    Ended: timeAndAge(rollout.endedAt),
  });
  print([...summary, "", ...table(rollout.racks, RACK_COLUMNS), ...updateLines([rollout.update])]);
}

/** With `--wait`, the exit status is 0 only if the rollout ends as `wanted`. */
async function report(
  client: Client,
  options: WaitingOptions & { json: boolean },
  first: Rollout,
  wanted = "succeeded",
): Promise<void> {
  if (!options.wait) return show(options.json, first);
  const last = await waitForRollout(client, first.id, {
    timeoutMs: options.timeout,
    onChange({ rackId, state, message }, { counts, racks }) {
      const ended = racks.length - (counts.waiting ?? 0) - (counts.running ?? 0);
      note(`[${ended}/${racks.length}] ${rackId}: ${state}${message ? `: ${message}` : ""}`);
    },
  });
  if (last.state === "running") note("Stopped waiting. The rollout goes on.");
  if (last.state !== wanted) process.exitCode = last.state === "running" ? EXIT_UNFINISHED : EXIT_FAILED;
  show(options.json, (await client.rollouts.getRollout({ id: last.id, withUpdate: true })).rollout as Rollout);
}

export async function start(session: Session<StartOptions>): Promise<void> {
  const { args, options } = session;
  const { maxConcurrent, maxFailures, skipUnavailable = false } = options;
  if (options.all && args.length > 0) throw new CliError("give either --all or racks by id");
  if (!options.all && args.length === 0 && !options.selector)
    throw new CliError("name the racks, or choose them with --all or -l");
  const request = {
    filter: rackFilterOf(session),
    work: await workOf(options),
    maxConcurrent,
    maxFailures,
    skipUnavailable,
  };
  const client = await session.api();

  if (options.dryRun || !options.yes) {
    const planned = (await client.rollouts.startRollout({ ...request, dryRun: true })).rollout as Rollout;
    if (options.dryRun) return show(options.json, planned);
    note(updateLines([planned.update]).slice(1));
    const taken = planned.racks.filter(({ state }) => state === "waiting");
    const rackIds = taken.map(({ rackId }) => rackId);
    await confirm(
      options,
      `run ${taken[0]?.message} on ${count(taken.length, "rack")} (${someOf(rackIds)}), ${maxConcurrent} at a time`,
    );
    // The selection may match other racks by now, so the request names those that the user confirmed.
    request.filter = { rackIds, labelSelector: "", states: [] };
  }
  const rollout = (await client.rollouts.startRollout({ ...request, dryRun: false })).rollout as Rollout;
  await report(client, options, rollout);
  if (!options.wait && !options.json) note(`To follow it: ${PROGRAM} rollout status ${rollout.id} --wait`);
}

export async function status({ args, options, api }: Session<WaitingOptions>): Promise<void> {
  const client = await api();
  const id =
    args[0] ?? (await client.rollouts.listRollouts({ pageSize: 1, pageToken: "", rackId: "" })).rollouts[0]?.id;
  if (id === undefined) throw new CliError("there has been no rollout");
  await report(
    client,
    options,
    (await client.rollouts.getRollout({ id, withUpdate: !options.wait })).rollout as Rollout,
  );
}

export async function list({ options, api }: Session<{ limit: number }>): Promise<void> {
  const rollouts: Rollout[] = [];
  for await (const rollout of listRollouts(await api())) if (rollouts.push(rollout) === options.limit) break;
  const columns: Columns<Rollout> = {
    ID: ({ id }) => id,
    STATE: ({ state }) => state,
    REQUESTER: ({ requester }) => requester,
    AGE: ({ requestedAt }) => age(requestedAt),
    PROGRESS: ({ message }) => message,
  };
  printList(options.json, rollouts, columns, "There has been no rollout.");
}

export async function cancel({ args: [id = ""], options, api }: Session<WaitingOptions>): Promise<void> {
  const client = await api();
  await report(client, options, (await client.rollouts.cancelRollout({ id })).rollout as Rollout, "cancelled");
}
