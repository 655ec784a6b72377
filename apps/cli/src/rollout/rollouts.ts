import { listRollouts } from "@signalbox/client";
import { Expected, type Rollout } from "@signalbox/proto/api";
import { CliError } from "../kit/errors.ts";
import type { WaitingOptions } from "../kit/options.ts";
import { type Columns, printList } from "../kit/output.ts";
import { confirm, readSecret } from "../kit/prompt.ts";
import type { Session } from "../kit/session.ts";
import { age } from "../kit/text.ts";
import { report, show } from "./report.ts";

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
    STATE: ({ state, phase }) => phase ?? state,
    REQUESTER: ({ requester }) => requester,
    AGE: ({ requestedAt }) => age(requestedAt),
    PROGRESS: ({ message }) => message,
  };
  printList(options.json, rollouts, columns, "There has been no rollout.");
}

export async function cancel({ args: [id = ""], options, api }: Session<WaitingOptions>): Promise<void> {
  const client = await api();
  // One that had stopped stays failed.
  await report(client, options, (await client.rollouts.cancelRollout({ id })).rollout as Rollout, [
    "cancelled",
    "failed",
  ]);
}

export async function pause({ args: [id = ""], options, api }: Session<{ reason?: string }>): Promise<void> {
  show(options.json, (await (await api()).rollouts.pauseRollout({ id, reason: options.reason })).rollout as Rollout);
}

interface ResumeOptions extends WaitingOptions {
  retryFailed?: boolean;
  expect?: string;
  tokenFile?: string;
}

export async function resume({ args: [id = ""], options, api }: Session<ResumeOptions>): Promise<void> {
  const { retryFailed, tokenFile } = options;
  const accessToken = tokenFile && (await readSecret("token", tokenFile));
  const client = await api();
  const seen = (await client.rollouts.getRollout({ id })).rollout as Rollout;
  if (seen.state === "failed") await confirm(options, `go on with a rollout that ended as follows: ${seen.message}`);
  await report(
    client,
    options,
    (
      await client.rollouts.resumeRollout({
        id,
        retryFailed,
        accessToken,
        expected: Expected.create({ haltId: options.expect ?? seen.haltId }),
      })
    ).rollout as Rollout,
  );
}
