// Removes switches' records, whichever API the request comes through. No hardware is contacted.

import {
  describePause,
  isSwitchEdge,
  nextVersion,
  type SwitchRecord,
  type SwitchState,
  switchStateEvent,
  switchStateLabel,
} from "@signalbox/model";
import type { Expected } from "@signalbox/proto/api";
import {
  appendHistory,
  deleteSuppressionsOf,
  editSwitches,
  enqueue,
  inTransaction,
  later,
  lockSwitches,
  nowMicros,
  type Queryable,
  readSwitches,
  removeSwitches,
  siteOutbox,
  switchEvent,
} from "@signalbox/store";
import type { ApiContext } from "../context.ts";
import { readSwitchId } from "../fields.ts";
import type { ForgeHandlers } from "../forge/component-maintenance.ts";
import { editInventory } from "../inventory/edit.ts";
import { failedPrecondition, notFound, requireKnownState } from "../refusals.ts";
import { requesterOf } from "../requester.ts";
import { requireSeenOperations } from "../requests/expected.ts";
import { deleteInterfacesOf } from "../storage/interfaces.ts";
import { lockExplorations } from "../storage/inventory.ts";
import type { SwitchHandlers } from "./reads.ts";
import { switchIdOf } from "./selection.ts";

const DELETING: SwitchState = { state: "deleting" };

async function lockSwitch(tx: Queryable, id: string, expected?: Expected): Promise<SwitchRecord> {
  const [record] = await lockSwitches(tx, [id]);
  if (!record) throw notFound(`no switch has the id ${id}`);
  await requireSeenOperations(tx, expected, record.rackId ? [id, record.rackId] : [id]);
  return record;
}

async function markForDeletion(tx: Queryable, record: SwitchRecord): Promise<void> {
  requireKnownState(record, "the switch");
  if (!record.deleted) await editSwitches(tx, [{ id: record.id, deleted: later(await nowMicros(tx), 0) }]);
}

function requireUnpaused({ id, pause }: SwitchRecord): void {
  if (!pause) return;
  throw failedPrecondition("paused", `the switch is ${describePause(pause)}`, { kind: "unpause", switchId: id });
}

/** Takes the edge that the controller would take for a switch that is marked, so that subscribers see the same events. */
async function enterDeleting(tx: Queryable, record: SwitchRecord): Promise<SwitchRecord> {
  const { id, state } = record;
  if (state.state === "deleting") return record;
  requireKnownState(record, "the switch");
  if (!isSwitchEdge(state, DELETING)) {
    const message = `the switch is in ${switchStateLabel(state)}, and cannot be deleted until that work has ended`;
    throw failedPrecondition("notReady", message, { kind: "force-delete", switchId: id });
  }
  const deleting = { ...record, state: DELETING, stateVersion: nextVersion(record.stateVersion, await nowMicros(tx)) };
  await appendHistory(tx, [deleting]);
  await enqueue(tx, siteOutbox, [switchEvent(switchStateEvent(deleting, state))]);
  return deleting;
}

async function deleteAlone(tx: Queryable, id: string, force: boolean, expected?: Expected): Promise<void> {
  const record = await lockSwitch(tx, id, expected);
  if (!force) {
    requireUnpaused(record);
    return markForDeletion(tx, record);
  }
  await removeSwitches(tx, [record]);
  if (record.bmcMac) await deleteInterfacesOf(tx, record.bmcMac);
}

/** The switch and its expected record go together or not at all, so the explorer never finds one without the other. */
async function deleteWithExpected(context: ApiContext, id: string, force: boolean, expected?: Expected): Promise<void> {
  await editInventory(context, async (tx) => {
    const bmcMac = (await readSwitches(tx, [id])).get(id)?.bmcMac;
    const removedBmcMacs = bmcMac ? [bmcMac] : [];
    await lockExplorations(tx, removedBmcMacs);
    const record = await lockSwitch(tx, id, expected);
    if (!force) requireUnpaused(record);
    await removeSwitches(tx, [force ? record : await enterDeleting(tx, record)]);
    return { removedBmcMacs };
  });
}

export function deleteHandlers(context: ApiContext): SwitchHandlers {
  const { db, log } = context;
  return {
    async deleteSwitch({ switch: name, force, deleteExpected, expected }, call) {
      const id = await switchIdOf(db, name);
      if (deleteExpected) await deleteWithExpected(context, id, force, expected);
      else await inTransaction(db, (tx) => deleteAlone(tx, id, force, expected));
      const fields = { audit: true, id, deleteExpected, requester: requesterOf(call) };
      if (force) log.warn(fields, "a switch was removed by force");
      else log.info(fields, deleteExpected ? "a switch was deleted" : "a switch was marked for deletion");
      return { removed: force || deleteExpected };
    },
  };
}

export function forgeDeleteHandlers({ db, log }: ApiContext): ForgeHandlers {
  return {
    async deleteSwitch(request, call) {
      const id = readSwitchId("id", request.id?.id);
      await inTransaction(db, async (tx) => markForDeletion(tx, await lockSwitch(tx, id)));
      log.info({ audit: true, id, requester: requesterOf(call) }, "a switch was marked for deletion");
      return {};
    },

    async adminForceDeleteSwitch({ switchId, deleteInterfaces, deleteBmcSuppressions }, call) {
      const id = readSwitchId("switch_id", switchId?.id);
      const interfacesDeleted = await inTransaction(db, async (tx) => {
        const record = await lockSwitch(tx, id);
        await removeSwitches(tx, [record]);
        if (deleteBmcSuppressions && record.bmcMac) await deleteSuppressionsOf(tx, record.bmcMac);
        return deleteInterfaces && record.bmcMac ? deleteInterfacesOf(tx, record.bmcMac) : 0;
      });
      log.warn({ audit: true, id, requester: requesterOf(call) }, "a switch was removed by force");
      return { switchId: id, interfacesDeleted };
    },
  };
}
