// What the start of a rollout and of a rollback have in common.

import { status } from "@grpc/grpc-js";
import {
  type RolloutStrategy,
  resumingCommands,
  rolloutTokenPath,
  type StrategyText,
  strategySchema,
} from "@signalbox/model";
import type { Expected, Rollout } from "@signalbox/proto/api";
import { RpcError } from "@signalbox/proto/grpc";
import { createRollout, type NewRollout, type PlannedRack, planRollout, type RackToPlan } from "@signalbox/rollouts";
import type { Queryable } from "@signalbox/store";
import { noteTargets } from "../audit/notes.ts";
import type { ApiContext } from "../context.ts";
import { invalid, quoted, readRefusal, refusalError } from "../refusals.ts";
import { changedError, requireSeenManifest } from "../requests/expected.ts";
import { recordWork } from "../requests/work.ts";
import { rolloutReport } from "../versions/rollouts.ts";
import { countsOf, rolloutMessage } from "./messages.ts";
import { findTwins, lockRolloutStarts } from "./twins.ts";

const OBSTACLES_SHOWN = 3;

export function readStrategy(text: StrategyText): RolloutStrategy {
  const { data, error } = strategySchema.safeParse(text);
  if (data) return data;
  const { path = [], message = "" } = error.issues[0] ?? {};
  const field = path.join(".");
  throw invalid(field.startsWith("max_") ? field : `strategy.${field}`, message);
}

/** A rack for which no plan can be made is kept, with the refusal. */
export async function orRefusal(rackId: string, plan: () => Promise<RackToPlan>): Promise<RackToPlan> {
  try {
    return await plan();
  } catch (error) {
    if (!(error instanceof RpcError) || error.code !== status.FAILED_PRECONDITION) throw error;
    return { rackId, refusal: readRefusal(error) };
  }
}

function requireSeenPlan(expected: Expected, planned: PlannedRack[]): void {
  const taken = planned.filter(({ state }) => state === "waiting");
  const seen = new Set(expected.rackIds);
  const unseen = taken.filter(({ rackId }) => !seen.has(rackId)).map(({ rackId }) => quoted(rackId));
  if (unseen.length > 0) throw changedError(`it would now also take ${unseen.join(", ")}`);
  // One that seems to be at its manifest is in no report, so nobody has seen that manifest's digest.
  for (const { plan } of taken.filter(({ reason }) => reason !== "current"))
    for (const part of [plan.firmware, plan.nvos]) requireSeenManifest(expected, part?.manifest);
}

/** Refuses a rollout that has no rack to work on, or that would leave one out unasked. */
export async function planOrRefuse(
  db: Queryable,
  rollout: NewRollout,
  mayLeaveOut: boolean,
  expected: Expected | undefined,
): Promise<PlannedRack[]> {
  const twins = await findTwins(db, rollout.racks, rollout);
  const racks = rollout.racks.map((rack): RackToPlan => {
    const refusal = twins.get(rack.rackId);
    return refusal ? { rackId: rack.rackId, refusal } : rack;
  });
  const planned = await planRollout(db, { ...rollout, racks });
  if (expected) requireSeenPlan(expected, planned);
  const unfit = planned.filter(({ state }) => state === "skipped");
  const first = unfit[0]?.refusal;
  if (!first || (mayLeaveOut && unfit.length < planned.length)) return planned;
  const shown = unfit.slice(0, OBSTACLES_SHOWN).map(({ rackId, message }) => `${quoted(rackId)}: ${message}`);
  const stuck = unfit.flatMap(({ rackId, refusal }) => (refusal?.nextAction?.kind === "resume-switches" ? rackId : []));
  if (stuck.length > 0) shown.push(`first run: ${resumingCommands(stuck)}`);
  throw refusalError({
    ...first,
    message: `${unfit.length} of ${planned.length} racks cannot take part: ${shown.join("; ")}`,
  });
}

export async function dryRun(
  db: Queryable,
  rollout: NewRollout,
  planned: PlannedRack[],
): Promise<{ rollout: Rollout }> {
  const { requester, strategy, rollbackOf = null } = rollout;
  const unsaved = { id: "", state: "running", message: "", wave: 1, requestedAt: new Date() } as const;
  const unset = { endedAt: null, cancelledBy: null, pause: null, stop: null, waitingFor: null };
  const message = rolloutMessage(
    { requester, rollbackOf, ...strategy, ...unsaved, ...unset },
    countsOf(planned),
    planned,
  );
  return { rollout: { ...message, update: await rolloutReport(db, planned) } };
}

export async function storeToken({ vault }: ApiContext, id: string, token: string | undefined): Promise<void> {
  if (token) await vault.write(rolloutTokenPath(id), { username: "access_token", password: token });
}

export async function openRollout(
  context: ApiContext,
  tx: Queryable,
  rollout: NewRollout,
  planned: PlannedRack[],
  token?: string,
): Promise<void> {
  const { id, requester, strategy, rollbackOf } = rollout;
  await lockRolloutStarts(tx);
  const [twin] = await findTwins(
    tx,
    planned.filter(({ state }) => state === "waiting"),
    rollout,
  );
  if (twin) throw refusalError({ ...twin[1], message: `${quoted(twin[0])}: ${twin[1].message}` });
  await createRollout(tx, rollout, planned);
  await recordWork(tx, [[id, id]]);
  await storeToken(context, id, token);
  noteTargets({ rollouts: [id] });
  context.log.info(
    { audit: true, id, requester, ...strategy, rollbackOf, racks: planned.length },
    "a rollout was started",
  );
}
