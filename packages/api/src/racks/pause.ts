import { deadlineAfterPause, formatMicros, type Pause } from "@signalbox/model";
import type { Expected, RackServiceService } from "@signalbox/proto/api";
import type { RpcHandlers } from "@signalbox/proto/grpc";
import { editRacks, inTransaction, later, lockCycleMembers, lockRacks, nowMicros } from "@signalbox/store";
import type { ApiContext } from "../context.ts";
import { readRackId } from "../fields.ts";
import { requesterOf } from "../requester.ts";
import { keptEarlier, pauseAfter, requireSeenPause } from "../requests/expected.ts";
import { checkedReason } from "../switches/pause.ts";
import { callsUnderWay } from "../under-way.ts";
import { rackMessages } from "./messages.ts";
import { readRack } from "./requests.ts";

type Handlers = Pick<RpcHandlers<typeof RackServiceService>, "pauseRack" | "unpauseRack">;

export function rackPauseHandlers(context: ApiContext): Handlers {
  const { db, log } = context;

  function setPause(
    id: string,
    wanted: Omit<Pause, "at"> | null,
    expected?: Expected,
  ): Promise<Pause | null | undefined> {
    return inTransaction(db, async (tx) => {
      const [record] = await lockRacks(tx, [id]);
      if (!record) return undefined;
      // Admitting a call locks the same claims. So a call is either recorded on them by now, or will see the pause.
      await lockCycleMembers(tx, [id]);
      const now = await nowMicros(tx);
      if (!wanted) requireSeenPause(expected, "the rack", record.pause);
      const pause = wanted && pauseAfter(expected, "the rack", record.pause, { ...wanted, at: formatMicros(now) });
      if (pause === record.pause) return pause;
      await editRacks(tx, [
        pause ? { id, pause } : { id, pause, slaEndsAt: deadlineAfterPause(record, later(now, 0)) },
      ]);
      return pause;
    });
  }

  return {
    async pauseRack(request, call) {
      const id = readRackId("rack_id", request.rackId);
      const pause = { by: requesterOf(call), reason: checkedReason(request.reason) };
      const kept = keptEarlier(await setPause(id, pause, request.expected), pause);
      const rack = await readRack(db, id);
      if (!kept) log.info({ audit: true, id, requester: pause.by }, "paused a rack");
      return {
        rack: (await rackMessages(context, [rack]))[0],
        inFlight: await callsUnderWay(db, rack.members),
        keptEarlier: kept,
      };
    },

    async unpauseRack(request, call) {
      const id = readRackId("rack_id", request.rackId);
      await setPause(id, null, request.expected);
      const rack = await readRack(db, id);
      log.info({ audit: true, id, requester: requesterOf(call) }, "unpaused a rack");
      return { rack: (await rackMessages(context, [rack]))[0] };
    },
  };
}
