import { deadlineAfterPause, formatMicros, type Pause } from "@signalbox/model";
import type { RackServiceService } from "@signalbox/proto/api";
import type { RpcHandlers } from "@signalbox/proto/grpc";
import { editRacks, inTransaction, later, lockCycleMembers, lockRacks, nowMicros } from "@signalbox/store";
import type { ApiContext } from "../context.ts";
import { readRackId } from "../fields.ts";
import { requesterOf } from "../requester.ts";
import { checkedReason } from "../switches/pause.ts";
import { callsUnderWay } from "../under-way.ts";
import { rackMessages } from "./messages.ts";
import { readRack } from "./requests.ts";

type Handlers = Pick<RpcHandlers<typeof RackServiceService>, "pauseRack" | "unpauseRack">;

export function rackPauseHandlers(context: ApiContext): Handlers {
  const { db, log } = context;

  function setPause(id: string, wanted: Omit<Pause, "at"> | null): Promise<void> {
    return inTransaction(db, async (tx) => {
      const [record] = await lockRacks(tx, [id]);
      if (!record) return;
      // Admitting a call locks the same claims. So a call is either recorded on them by now, or will see the pause.
      await lockCycleMembers(tx, [id]);
      const now = await nowMicros(tx);
      if (wanted) await editRacks(tx, [{ id, pause: { ...wanted, at: record.pause?.at ?? formatMicros(now) } }]);
      else if (record.pause)
        await editRacks(tx, [{ id, pause: null, slaEndsAt: deadlineAfterPause(record, later(now, 0)) }]);
    });
  }

  return {
    async pauseRack(request, call) {
      const id = readRackId("rack_id", request.rackId);
      const pause = { by: requesterOf(call), reason: checkedReason(request.reason) };
      await setPause(id, pause);
      const rack = await readRack(db, id);
      log.info({ audit: true, id, requester: pause.by }, "paused a rack");
      return { rack: (await rackMessages(context, [rack]))[0], inFlight: await callsUnderWay(db, rack.members) };
    },

    async unpauseRack(request, call) {
      const id = readRackId("rack_id", request.rackId);
      await setPause(id, null);
      const rack = await readRack(db, id);
      log.info({ audit: true, id, requester: requesterOf(call) }, "unpaused a rack");
      return { rack: (await rackMessages(context, [rack]))[0] };
    },
  };
}
