// Pausing, resuming and cancelling a rollout. Each holds the rollout's lock, as its runner does.

import { describePause, describePlan, rolloutTokenPath } from "@signalbox/model";
import type { ResumeRolloutRequest } from "@signalbox/proto/api";
import { describeProgress, needsAttention, whyStopped } from "@signalbox/rollouts";
import {
  editRollout,
  findRolloutRacks,
  later,
  lockRollout,
  nowMicros,
  type Queryable,
  type RolloutRack,
  type RolloutRecord,
  saveRolloutRacks,
} from "@signalbox/store";
import type { ApiContext } from "../context.ts";
import { readToken } from "../racks/work.ts";
import { failedPrecondition, notFound } from "../refusals.ts";
import { changedError, haltId } from "../requests/expected.ts";
import { recordWork } from "../requests/work.ts";
import { countsOf } from "./messages.ts";
import { storeToken } from "./open.ts";

export async function lockKnown(tx: Queryable, id: string): Promise<RolloutRecord> {
  const rollout = await lockRollout(tx, id);
  if (!rollout) throw notFound(`there is no rollout ${id}`);
  return rollout;
}

function tooLate(rollout: RolloutRecord): Error {
  const why =
    rollout.state === "running" || rollout.cancelledBy !== null
      ? `was ${whyStopped(rollout)}`
      : `has already ${rollout.state}`;
  return failedPrecondition("tooLate", `the rollout ${why}`);
}

/** A second pause leaves the first as it is. */
export async function pause(tx: Queryable, rollout: RolloutRecord, by: string, reason: string): Promise<void> {
  if (rollout.state !== "running" || whyStopped(rollout)) throw tooLate(rollout);
  if (rollout.pause) return;
  const at = later(await nowMicros(tx), 0).toISOString();
  await editRollout(tx, rollout.id, { pause: { by, reason, at } });
}

export function canBeCancelled(rollout: RolloutRecord): boolean {
  return rollout.cancelledBy === null && (rollout.state === "running" || needsAttention(rollout));
}

/** One that has stopped is given up: it stays failed, and needs no more attention. */
export async function cancel(tx: Queryable, rollout: RolloutRecord, cancelledBy: string): Promise<void> {
  if (rollout.cancelledBy !== null) return;
  if (!canBeCancelled(rollout)) throw tooLate(rollout);
  const skipped = {
    state: "skipped",
    reason: "cancelled",
    message: `the rollout was cancelled by ${cancelledBy}`,
  } as const;
  const racks = await findRolloutRacks(tx, rollout.id);
  const changed = racks.filter(({ state }) => state === "waiting").map((rack) => Object.assign(rack, skipped));
  await saveRolloutRacks(tx, rollout.id, changed);
  const message =
    rollout.state === "running" ? describeProgress({ ...rollout, cancelledBy }, countsOf(racks)) : rollout.message;
  await editRollout(tx, rollout.id, { cancelledBy, message, waitingFor: null });
}

/** A rack that failed its wave's check is checked again. No failure so far stops the rollout a second time. */
function resumed(rack: RolloutRack, wave: number, retriesFailed: boolean): RolloutRack {
  const waiting = { ...rack, state: "waiting", reason: null, askedAt: null, message: describePlan(rack.plan) } as const;
  if (rack.reason === "stopped") return waiting;
  if (rack.state !== "failed") return rack;
  if (rack.reason === "checkFailed" && rack.wave === wave && !retriesFailed)
    return {
      ...rack,
      state: "succeeded",
      reason: null,
      isAccepted: true,
      message: `completed: ${describePlan(rack.plan)}`,
    };
  return retriesFailed ? { ...waiting, wave, operationId: null, isAccepted: false } : { ...rack, isAccepted: true };
}

async function reopen(
  context: ApiContext,
  tx: Queryable,
  rollout: RolloutRecord,
  request: ResumeRolloutRequest,
): Promise<void> {
  const { id, wave } = rollout;
  const before = await findRolloutRacks(tx, id);
  const racks = before.map((rack) => resumed(rack, wave, request.retryFailed ?? false));
  if (racks.every(({ state }, index) => state === before[index]?.state))
    throw failedPrecondition(
      "tooLate",
      "the rollout has no rack left; retry those that failed (--retry-failed), or cancel it",
    );
  const token = readToken("access_token", request.accessToken);
  if (racks.some(({ state, plan }) => state === "waiting" && plan.tokenPath === rolloutTokenPath(id))) {
    if (!token)
      throw failedPrecondition(
        "incomplete",
        "the rollout's token was deleted when it stopped; give it again (--token-file)",
      );
    await storeToken(context, id, token);
  }
  await saveRolloutRacks(tx, id, racks);
  const message = describeProgress({ cancelledBy: null, stop: null }, countsOf(racks));
  await editRollout(tx, id, { state: "running", endedAt: null, stop: null, pause: null, message });
}

export async function resume(
  context: ApiContext,
  tx: Queryable,
  rollout: RolloutRecord,
  request: ResumeRolloutRequest,
): Promise<void> {
  if (rollout.cancelledBy !== null || rollout.state === "succeeded") throw tooLate(rollout);
  const halt = haltId(rollout);
  if (request.expected && halt && halt !== request.expected.haltId) {
    const { pause, endedAt, message } = rollout;
    throw changedError(`the rollout ${pause && !endedAt ? `is ${describePause(pause)}` : `has stopped: ${message}`}`);
  }
  await recordWork(tx, [[rollout.id, rollout.id]]);
  if (rollout.state === "failed") return reopen(context, tx, rollout, request);
  if (rollout.stop)
    throw failedPrecondition("wrongState", "the rollout is stopping; resume it when its racks under way have ended");
  if (request.retryFailed)
    throw failedPrecondition("wrongState", "failed racks can be tried again only once the rollout has ended");
  if (!rollout.pause) throw failedPrecondition("wrongState", "the rollout is neither paused nor stopped");
  await editRollout(tx, rollout.id, { pause: null, waitingFor: null });
}
