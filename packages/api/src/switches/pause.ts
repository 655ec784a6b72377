import { awaitedJobId, deadlineAfterPause, formatMicros, type Pause, type SwitchRecord } from "@signalbox/model";
import type { Expected } from "@signalbox/proto/api";
import {
  editSwitches,
  enqueue,
  findOperations,
  inTransaction,
  later,
  lockClaims,
  lockSwitches,
  nowMicros,
  publishConditions,
  readClaims,
  siteOutbox,
  wakeUp,
} from "@signalbox/store";
import type { ApiContext } from "../context.ts";
import { readProse } from "../fields.ts";
import { invalid } from "../refusals.ts";
import { requesterOf } from "../requester.ts";
import { keptEarlier, pauseAfter, requireSeenPause } from "../requests/expected.ts";
import { callUnderWay } from "../under-way.ts";
import { switchMessage } from "./messages.ts";
import type { SwitchHandlers } from "./reads.ts";
import { switchIdOf, viewOf } from "./selection.ts";

const MAX_REASON_BYTES = 1024;

export function checkedReason(given: string): string {
  const reason = given.trim();
  if (reason === "") throw invalid("reason", "is required");
  if (Buffer.byteLength(reason) > MAX_REASON_BYTES) throw invalid("reason", `is longer than ${MAX_REASON_BYTES} bytes`);
  return readProse("reason", reason);
}

export function pauseHandlers({ db, log }: ApiContext): SwitchHandlers {
  function setPause(
    id: string,
    wanted: Omit<Pause, "at"> | null,
    expected?: Expected,
  ): Promise<Pause | null | undefined> {
    return inTransaction(db, async (tx) => {
      const [record] = await lockSwitches(tx, [id]);
      if (!record || (!wanted && !record.pause)) return undefined;
      if (!wanted) requireSeenPause(expected, "the switch", record.pause);
      // Admitting a call locks the same claim. So a call is either recorded on it by now, or will see the pause.
      await lockClaims(tx, [record.bmcMac]);
      const now = await nowMicros(tx);
      const pause = wanted && pauseAfter(expected, "the switch", record.pause, { ...wanted, at: formatMicros(now) });
      if (pause === record.pause) return pause;
      const slaEndsAt = pause ? record.slaEndsAt : deadlineAfterPause(record, later(now, 0));
      await editSwitches(tx, [{ id, pause, slaEndsAt }]);
      await publishConditions(tx, [id], wanted && record.pause ? undefined : "paused");
      if (wanted) return pause;
      const held = (await findOperations(tx, { targets: [id], onlyOpen: true })).filter(
        ({ slot }) => slot === "direct",
      );
      await enqueue(
        tx,
        siteOutbox,
        held.map((operation) => wakeUp("operation", operation.id)),
      );
      return pause;
    });
  }

  async function inFlight(record: SwitchRecord): Promise<string> {
    const call = callUnderWay(await readClaims(db, [record.bmcMac]), record);
    // The resets of decommissioning go through the gateway, which has a ledger of its own.
    const mayReset = record.state.state === "decommissioning" && record.callKey !== null && !awaitedJobId(record.state);
    return call ?? (mayReset ? "a call that the controller had already decided on" : "");
  }

  return {
    async pauseSwitch(request, call) {
      const pause = { by: requesterOf(call), reason: checkedReason(request.reason) };
      const id = await switchIdOf(db, request.switch);
      const stored = await setPause(id, pause, request.expected);
      if (!keptEarlier(stored, pause)) log.info({ audit: true, id, requester: pause.by }, "paused a switch");
      const view = await viewOf(db, id);
      return { switch: switchMessage(view), inFlight: await inFlight(view), keptEarlier: keptEarlier(stored, pause) };
    },

    async unpauseSwitch(request, call) {
      const id = await switchIdOf(db, request.switch);
      await setPause(id, null, request.expected);
      log.info({ audit: true, id, requester: requesterOf(call) }, "unpaused a switch");
      return { switch: switchMessage(await viewOf(db, id)) };
    },
  };
}
