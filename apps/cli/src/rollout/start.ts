// The two commands that open a rollout.

import type { Client } from "@signalbox/client";
import { Expected, type Rollout, type StartRolloutRequest } from "@signalbox/proto/api";
import { CliError } from "../kit/errors.ts";
import { digestsOf } from "../kit/expected.ts";
import { PROGRAM } from "../kit/invocation.ts";
import type { GlobalOptions, SelectionOptions } from "../kit/options.ts";
import { note } from "../kit/output.ts";
import { confirm, readSecret } from "../kit/prompt.ts";
import { plannedFirst } from "../kit/repeating.ts";
import type { Session } from "../kit/session.ts";
import { count, someOf } from "../kit/text.ts";
import { rackFilterOf } from "../rack/views.ts";
import { manifestFields, type WorkOptions, workOf } from "../rack/work.ts";
import { updateLines } from "../versions/describe.ts";
import { rollbackLines, summaryLines } from "./describe.ts";
import { report, show } from "./report.ts";

interface PaceOptions extends WorkOptions {
  waves?: string;
  soak?: string;
  window?: string;
  maxConcurrent?: number;
  maxFailures?: number;
  skipUnavailable?: boolean;
}

type Pace = Pick<StartRolloutRequest, "strategy" | "maxConcurrent" | "maxFailures" | "skipUnavailable">;

function paceOf({
  waves,
  soak,
  window,
  maxConcurrent = 0,
  maxFailures = 0,
  skipUnavailable = false,
}: PaceOptions): Pace {
  return { strategy: { waves, soak, window }, maxConcurrent, maxFailures, skipUnavailable };
}

const idsOf = (racks: Rollout["racks"]): string[] => racks.map(({ rackId }) => rackId);

/** `ask` gets the plan that the user confirmed, if there was one, since the site may have changed by then. */
async function open(
  client: Client,
  options: PaceOptions & GlobalOptions,
  verb: string,
  ask: (extra: Pick<StartRolloutRequest, "dryRun" | "leftOut" | "expected">) => Promise<{ rollout?: Rollout }>,
): Promise<void> {
  const planned = (await plannedFirst(options, () => ask({ dryRun: true })))?.rollout;
  if (planned) {
    if (options.dryRun) return show(options.json, planned);
    note([...summaryLines(planned).slice(1), ...updateLines([planned.update]).slice(1), ...rollbackLines(planned)]);
    const taken = idsOf(planned.racks.filter(({ state }) => state === "waiting"));
    const current = planned.racks.filter(({ reason }) => reason === "current").length;
    const spared = current > 0 ? `, except ${current} if still at the manifest` : "";
    await confirm(
      options,
      `${verb} ${count(taken.length, "rack")} (${someOf(taken)}), ${planned.maxConcurrent} at a time${spared}`,
    );
  }
  const leftOut = planned && { rackIds: idsOf(planned.racks.filter(({ state }) => state === "skipped")) };
  const expected =
    planned && Expected.create({ rackIds: idsOf(planned.racks), manifestDigests: digestsOf([planned.update]) });
  const rollout = (await ask({ dryRun: false, leftOut, expected })).rollout as Rollout;
  await report(client, options, rollout);
  if (!options.wait && !options.json) note(`To follow it: ${PROGRAM} rollout status ${rollout.id} --wait`);
}

export async function start(session: Session<PaceOptions & SelectionOptions>): Promise<void> {
  const { args, options } = session;
  if (options.all && args.length > 0) throw new CliError("give either --all or racks by id");
  if (!options.all && args.length === 0 && !options.selector)
    throw new CliError("name the racks, or choose them with --all or -l");
  const request = { ...paceOf(options), work: await workOf(options) };
  const client = await session.api();
  await open(client, options, `run ${options.activity?.join(", ") ?? "firmware, nvos, fabric"} on`, (extra) =>
    client.rollouts.startRollout({ ...request, ...extra, filter: rackFilterOf(session) }),
  );
}

export async function rollback({ args: [id = ""], options, api }: Session<PaceOptions>): Promise<void> {
  const accessToken = options.tokenFile && (await readSecret("token", options.tokenFile));
  const request = { id, accessToken, ...paceOf(options), ...(await manifestFields(options.manifest)) };
  const client = await api();
  await open(client, options, "flash the earlier versions on", (extra) =>
    client.rollouts.rollBackRollout({ ...request, ...extra }),
  );
}
