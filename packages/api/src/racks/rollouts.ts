import type { Rollout, RolloutServiceService } from "@signalbox/proto/api";
import type { RpcHandlers } from "@signalbox/proto/grpc";
import { findRollouts, inTransaction, type Queryable, type RolloutRecord } from "@signalbox/store";
import type { ApiContext } from "../context.ts";
import { readText, readUuid } from "../fields.ts";
import { pageOf, pageSize, readPageToken } from "../paging.ts";
import { requesterOf } from "../requester.ts";
import { cancel, lockKnown, pause, resume } from "../rollouts/control.ts";
import { readRollout, rolloutMessages } from "../rollouts/messages.ts";
import { rollBack } from "../rollouts/rollback.ts";
import { startRollout } from "../rollouts/start.ts";

const MAX_REASON_BYTES = 1024;

export function rolloutHandlers(context: ApiContext): RpcHandlers<typeof RolloutServiceService> {
  const { db } = context;

  async function edit(
    given: string,
    change: (tx: Queryable, rollout: RolloutRecord) => Promise<void>,
  ): Promise<{ rollout: Rollout }> {
    const id = readUuid("id", given);
    await inTransaction(db, async (tx) => change(tx, await lockKnown(tx, id)));
    return readRollout(db, id);
  }

  return {
    startRollout: (request, call) => startRollout(context, request, requesterOf(call)),

    getRollout: ({ id, withUpdate }) => readRollout(db, readUuid("id", id), withUpdate),

    async listRollouts(request) {
      const size = pageSize(request.pageSize);
      const before = readPageToken(request.pageToken, (key) => /^\d{1,15}$/.test(key));
      const found = await findRollouts(db, { beforeSequence: Number(before ?? 0), rackId: request.rackId }, size + 1);
      const { page, nextPageToken } = pageOf(found, size, ({ sequence }) => String(sequence));
      return { rollouts: await rolloutMessages(db, page), nextPageToken };
    },

    cancelRollout: ({ id }, call) => edit(id, (tx, rollout) => cancel(tx, rollout, requesterOf(call))),

    pauseRollout: ({ id, reason = "" }, call) =>
      edit(id, (tx, rollout) =>
        pause(tx, rollout, requesterOf(call), readText("reason", reason.trim(), MAX_REASON_BYTES)),
      ),

    resumeRollout: (request) => edit(request.id, (tx, rollout) => resume(context, tx, rollout, request)),

    rollBackRollout: (request, call) => rollBack(context, request, requesterOf(call)),
  };
}
