import { deadlineAfterPause, formatMicros, type Pause, type SwitchRecord } from "@signalbox/model";
import {
  announceConditions,
  editSwitches,
  enqueue,
  findOperations,
  inTransaction,
  later,
  lockSwitches,
  nowMicros,
  siteOutbox,
  wakeUp,
} from "@signalbox/store";
import type { ApiContext } from "../context.ts";
import type { DirectPlan } from "../hardware.ts";
import { invalid } from "../refusals.ts";
import { requesterOf } from "../requester.ts";
import { switchMessage } from "./messages.ts";
import type { SwitchHandlers } from "./reads.ts";
import { switchIdOf, viewOf } from "./selection.ts";

const MAX_REASON_BYTES = 1024;

export function checkedReason(given: string): string {
  const reason = given.trim();
  if (reason === "") throw invalid("reason", "is required");
  if (Buffer.byteLength(reason) > MAX_REASON_BYTES) throw invalid("reason", `is longer than ${MAX_REASON_BYTES} bytes`);
  return reason;
}

export function pauseHandlers({ db, log, hardware }: ApiContext): SwitchHandlers {
  function setPause(id: string, wanted: Omit<Pause, "at"> | null): Promise<void> {
    return inTransaction(db, async (tx) => {
      const [record] = await lockSwitches(tx, [id]);
      if (!record || (!wanted && !record.pause)) return;
      const now = await nowMicros(tx);
      const pause = wanted && { ...wanted, at: record.pause?.at ?? formatMicros(now) };
      const slaEndsAt = pause ? record.slaEndsAt : deadlineAfterPause(record, later(now, 0));
      await editSwitches(tx, [{ id, pause, slaEndsAt }]);
      await announceConditions(tx, [id], wanted && record.pause ? undefined : "paused");
      if (wanted) return;
      const held = (await findOperations(tx, { targets: [id], onlyOpen: true })).filter(
        ({ plan }) => (plan as DirectPlan | null)?.awaitsUnpause,
      );
      await enqueue(
        tx,
        siteOutbox,
        held.map((operation) => wakeUp("operation", operation.id)),
      );
    });
  }

  async function inFlight({ bmcMac, callKey }: SwitchRecord): Promise<string> {
    const holder = bmcMac && (await hardware.describeHolders(db, [bmcMac])).get(bmcMac);
    if (holder) return holder;
    return callKey === null ? "" : "a call that the controller had already decided on";
  }

  return {
    async pauseSwitch(request, call) {
      const pause = { by: requesterOf(call), reason: checkedReason(request.reason) };
      const id = await switchIdOf(db, request.switch);
      await setPause(id, pause);
      log.info({ audit: true, id, requester: pause.by }, "paused a switch");
      const view = await viewOf(db, id);
      return { switch: switchMessage(view), inFlight: await inFlight(view) };
    },

    async unpauseSwitch(request, call) {
      const id = await switchIdOf(db, request.switch);
      await setPause(id, null);
      log.info({ audit: true, id, requester: requesterOf(call) }, "unpaused a switch");
      return { switch: switchMessage(await viewOf(db, id)) };
    },
  };
}
