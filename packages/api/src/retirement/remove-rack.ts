// Removes an expected rack with its record, and on request the switches that were retired in it.

import { isDecommissioned, isRetired, rackArgument, whyHeld } from "@signalbox/model";
import type { RemoveRackRequest, RemoveRackResponse } from "@signalbox/proto/api";
import {
  loadRackSnapshots,
  lockAddresses,
  lockRacks,
  lockSwitches,
  type Queryable,
  readHolds,
  removeRacks,
  removeSwitches,
} from "@signalbox/store";
import type { ApiContext } from "../context.ts";
import { readRackId } from "../fields.ts";
import { editInventory, type InventoryEdit } from "../inventory/edit.ts";
import { failedPrecondition, notFound, quoted, refusalError } from "../refusals.ts";
import { changedError, idOf } from "../requests/expected.ts";
import { findExpectedRacks, findExpectedSwitches, lockExplorations } from "../storage/inventory.ts";
import { findSwitchIds } from "../storage/switches.ts";

const MOST_NAMED = 9;

function some(names: string[]): string {
  const rest = names.length - MOST_NAMED;
  return `${names.slice(0, MOST_NAMED).join(", ")}${rest > 0 ? ` and ${rest} more` : ""}`;
}

export async function removeRack(
  context: ApiContext,
  { withSwitches, dryRun, ...request }: RemoveRackRequest,
  requester: string,
): Promise<RemoveRackResponse> {
  const rackId = readRackId("rack_id", request.rackId);
  let switchNames: string[] = [];
  let deletionId = "";

  async function edit(tx: Queryable): Promise<InventoryEdit> {
    const expected = await findExpectedSwitches(tx, { rackId });
    const removedBmcMacs = expected.map(({ bmcMac }) => bmcMac);
    await lockAddresses(tx);
    await lockExplorations(tx, removedBmcMacs);
    const records = await lockRacks(tx, [rackId]);
    const switches = await lockSwitches(tx, await findSwitchIds(tx, { rackId }));
    const isKnown = records.length + (await findExpectedRacks(tx, [rackId])).length > 0;
    if (!isKnown) throw notFound(`there is no rack ${quoted(rackId)}, and none is expected`);
    const held = whyHeld((await readHolds(tx, [rackId])).get(rackId) ?? []);
    if (held) throw refusalError(held);

    const unseen = expected.filter(({ bmcMac }) => !switches.some((one) => one.bmcMac === bmcMac));
    switchNames = [...switches, ...unseen].map(({ name, bmcMac }) => name || String(bmcMac)).sort();
    const living = switches.filter(({ state }) => !isDecommissioned(state)).map(({ name }) => name);
    if (living.length > 0) {
      const cure = `Wipe them with "signalbox rack decommission ${rackArgument(rackId)}", or delete or move them`;
      throw failedPrecondition("inUse", `switches are in the rack: ${some(living.sort())}. ${cure}`);
    }
    const [rack] = await loadRackSnapshots(tx, [rackId]);
    if (unseen.length > 0 && !(rack && isRetired(rack) && unseen.every(({ switchId }) => !switchId))) {
      const names = some(unseen.map(({ name, bmcMac }) => name || bmcMac));
      throw failedPrecondition(
        "inUse",
        `switches are expected in the rack: ${names}. Remove them with "signalbox expected delete"`,
      );
    }
    if (switchNames.length > 0 && !withSwitches) {
      const message = `retired switches are on record in the rack: ${some(switchNames)}. To remove them too, add --with-switches`;
      throw failedPrecondition("inUse", message);
    }
    deletionId = idOf(switchNames, removedBmcMacs.toSorted());
    if ((request.expected?.deletionId ?? deletionId) !== deletionId)
      throw changedError(`the records that would go with the rack are now: ${some(switchNames) || "none"}`);
    if (!dryRun) {
      await removeSwitches(tx, switches);
      await removeRacks(tx, records);
    }
    return { removedRackIds: [rackId], removedBmcMacs };
  }

  await editInventory(context, edit, { dryRun });
  if (!dryRun) context.log.warn({ audit: true, rackId, requester }, "a rack was removed from the inventory");
  return { switchNames, deletionId: dryRun ? deletionId : undefined };
}
