// Cancels a replacement, or the decommissioning of a rack.
import { type Replacement, type Retirement, replacementTokenPath } from "@signalbox/model";
import {
  findOperations,
  inTransaction,
  lockOpenOperation,
  lockSwitches,
  type OperationRecord,
  type Queryable,
  requestDrain,
  saveFollowed,
} from "@signalbox/store";
import type { ApiContext } from "../context.ts";
import { failedPrecondition } from "../refusals.ts";

/** Undefined when it has been cancelled already. */
async function lockToCancel(tx: Queryable, id: string): Promise<OperationRecord | undefined> {
  const open = await lockOpenOperation(tx, id);
  const [ended] = open ? [] : await findOperations(tx, { ids: [id] });
  if (ended && ended.state !== "cancelled")
    throw failedPrecondition("tooLate", `the operation has already ${ended.state}`);
  return open;
}

/** The old tray's records stay gone, and a cycle that has been requested runs on. */
export async function cancelReplacement({ db, vault, log }: ApiContext, id: string, by: string): Promise<void> {
  await inTransaction(db, async (tx) => {
    const operation = await lockToCancel(tx, id);
    if (!operation) return;
    const [cycle] = await findOperations(tx, {
      ids: Object.values((operation.plan as Replacement).cycleIds),
      onlyOpen: true,
    });
    const left = cycle ? `the rack's cycle ${cycle.id} runs on` : "the new tray stays in the inventory";
    await saveFollowed(tx, id, { state: "cancelled", message: `cancelled by ${by}; ${left}` });
    await requestDrain(tx, { kind: "replacement", id, requester: operation.requester }, []);
  });
  await vault
    .delete(replacementTokenPath(id))
    .catch((error: unknown) => log.warn({ err: error, operation: id }, "cannot delete an access token"));
}

/** All of its switches' operations are withdrawn, or none: `cancelOne` rejects for one that has begun. */
export async function cancelRetirement(
  tx: Queryable,
  id: string,
  by: string,
  cancelOne: (operation: OperationRecord) => Promise<void>,
): Promise<void> {
  const operation = await lockToCancel(tx, id);
  if (!operation) return;
  const { switches } = operation.plan as Retirement;
  await lockSwitches(
    tx,
    switches.map((one) => one.id),
  );
  const ids = switches.flatMap(({ operationId }) => operationId ?? []);
  for (const own of await findOperations(tx, { ids })) await cancelOne(own);
  await saveFollowed(tx, id, { state: "cancelled", message: `cancelled by ${by}` });
}
